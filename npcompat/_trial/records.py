"""What a trial is asked to do, and what comes back from its process."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from npcompat._instrument import Options, Program
from npcompat._types import Array

#: A file and a line in it.
Line = tuple[str, int]
#: The environment variable that names the folder for what every process of a trial logs.
LOGS_VARIABLE = "NPCOMPAT_TRIAL_LOGS"


@dataclass(frozen=True)
class Setup:
    """All that can differ between two trials of one program."""

    allow_float64: bool = True
    #: None means the program's own.
    arguments: tuple[str, ...] | None = None
    #: For each source of random numbers that would seed itself.
    seed: int = 0
    #: Lines to treat as marked, by the real path of their file; and more names to keep in float64.
    marks: Mapping[str, Collection[int]] = field(default_factory=dict)
    mark_all: bool = False
    keep: tuple[str, ...] = ()
    #: The trial is killed after this many seconds.
    limit: float = math.inf
    #: It gives up in a loop that is past both these seconds and these passes.
    patience: float = math.inf
    most_passes: int = 0
    records: bool = True
    instrumented: bool = True
    #: Results move by a few units in float64's last place.
    jitter: bool = False
    #: Clocks go wrong, so that whatever depends on them shows.
    skews_clocks: bool = False
    #: Eigenvectors and singular vectors get standard signs and a standard order.
    aligns_vectors: bool = False
    #: Final variables are saved even if the program has emitted something.
    needs_variables: bool = False
    shows_output: bool = False


class Job(NamedTuple):
    """What the process of a trial is given. Its paths lead into the mirror."""

    program: Program
    options: Options
    setup: Setup
    checks: tuple[str, ...]
    #: The folder of the mirror, the folders that it stands for, and the folder for the results.
    workspace: str
    roots: list[str]
    results: str


class Failure(NamedTuple):
    message: str
    file: str | None = None
    line: int | None = None
    #: The run was stopped because it would not end.
    endless: bool = False


class NoVerdict(Exception):
    """The program cannot be judged, for a reason that has nothing to do with float32."""

    def __init__(self, heading: str, failure: Failure, output: str = "") -> None:
        super().__init__(f"{heading}: {failure.message}")
        self.heading, self.failure, self.output = heading, failure, output


class Part(NamedTuple):
    """A bounded summary of one array or number."""

    shape: tuple[int, ...]
    elements: Array
    #: The least and greatest of all its floats, or the sum of its integers; empty if not taken.
    totals: tuple[float, ...] = ()


class Sample(NamedTuple):
    #: Which execution of its site this is, from 1, and which sample of the whole run.
    number: int
    moment: int
    parts: list[Part]
    #: For the start of a block: how many passes the loop around it had begun.
    passes: int = 0


class Site(NamedTuple):
    """A place at which a run is sampled: a statement, an argument of a call, or a block's start."""

    file: str
    line: int
    column: int
    #: "statement", "block", "loop", or the position of an argument.
    role: str


@dataclass
class History:
    count: int = 0
    samples: list[Sample] = field(default_factory=list)
    #: The bytes of single and of double floats, with each sample standing for those it skipped.
    single: int = 0
    double: int = 0


@dataclass
class Outcome:
    failure: Failure | None = None
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    peak_bytes: int | None = None
    instrumented: bool = True
    used_default_seed: bool = False
    histories: dict[Site, History] = field(default_factory=dict)
    #: From other processes: a line, the bytes of single and double floats it made, and its runs.
    in_workers: list[tuple[Line, int, int, int]] = field(default_factory=list)
    #: For each line of text that the main thread printed, the statement that first did so.
    printers: dict[str, Line] = field(default_factory=dict)
    #: For each file that was opened for writing, the last statement that did so.
    writers: dict[str, Line] = field(default_factory=dict)
    #: Files that hold a figure, which is compared by its data instead.
    figures: set[str] = field(default_factory=set)
    #: The plotting calls whose axes are logarithmic.
    logarithmic: set[str] = field(default_factory=set)
    had_workers: bool = False
    has_variables: bool = False
    #: Its first call of a function whose vectors have arbitrary signs.
    decomposition: Line | None = None
    #: With jitter: the largest operand of a subtraction that left next to nothing.
    cancelled: float = 0.0
    #: What it did that is not among its answers, as phrases.
    unseen: list[str] = field(default_factory=list)
