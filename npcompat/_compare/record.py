"""What one run of a program leaves behind for the comparison."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple


class Role(Enum):
    VALUE = "value"  # something that a line assigns, returns or hands on
    BRANCH = "branch"  # the test of an `if`
    EXIT = "exit"  # a test that ends a loop
    LOOP = "loop"  # the start of each pass of a `for` loop


class Place(NamedTuple):
    file: str
    line: int
    last_line: int
    column: int
    role: Role


@dataclass(frozen=True)
class Site:
    """What the source says about a recorded expression."""

    place: Place
    #: The tests and loops around it, in its own function.
    guards: tuple[Place, ...] = ()
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    subtracts: bool = False
    divides: bool = False
    #: It may call one of the program's own functions, whose operands are out of sight.
    delegates: bool = False
    #: The largest literal that it adds or subtracts.
    offset: float = 0.0
    #: It asks for the limits of a dtype, and so differs on purpose.
    adapts: bool = False
    #: It finds eigenvectors or singular vectors, whose signs are arbitrary.
    decomposes: bool = False
    #: For a branch: it counts or collects something.
    tallies: bool = False


class Part(NamedTuple):
    """A bounded summary of one floating-point array or number."""

    shape: tuple[int, ...]
    elements: Any
    #: Minima and maxima over the whole array, and how many NaNs it has.
    extremes: tuple[float, ...] | None = None
    nans: int = 0


class Sample(NamedTuple):
    #: Which execution of its site this is, from 1.
    number: int
    #: How many executions of any site there had been, and a hash of all branches taken.
    tick: int
    path: int
    #: The parts of a value by their position in it; for a test, a hash of its outcomes so far.
    value: Any
    inputs: dict[tuple[str, int], Part]


@dataclass
class History:
    """Samples of the executions of one site. The last execution is always among them."""

    site: Site
    count: int = 0
    taken: int = 0
    samples: list[Sample] = field(default_factory=list)
    #: The first execution that raised each of NumPy's floating-point errors.
    errors: dict[str, int] = field(default_factory=dict)
    #: The value is stored into a single array.
    stored_in_single: bool = False
    #: The user's lines that led to the first execution, innermost first.
    callers: tuple[tuple[str, int], ...] = ()


class Failure(NamedTuple):
    message: str
    file: str | None = None
    line: int | None = None
    #: The run was stopped because a loop would not end.
    endless: bool = False


@dataclass
class Record:
    histories: dict[Place, History] = field(default_factory=dict)
    failure: Failure | None = None
    seconds: float = 0.0
    peak_bytes: int | None = None
    ticks: int = 0
    instrumented: bool = True
    output: str = ""
