"""The description of one run, which the parent hands to the process that makes it."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from npcompat._compare.record import Place
from npcompat._instrument.runner import Program


@dataclass(frozen=True)
class Job:
    program: Program
    packages: tuple[str, ...]
    #: The file for the record.
    result: Path
    allow_float64: bool = True
    records: bool = True
    close_ups: dict[Place, list[int]] = field(default_factory=dict)
    mend: tuple[str, int, int] | None = None
    aligns_vectors: bool = False
    #: A loop is taken to be endless once the run has passed both these seconds and these ticks.
    patience: float = math.inf
    tick_limit: int = 0
