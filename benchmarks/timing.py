"""Side-by-side timing and peak memory, shared by every benchmark."""

import platform
import sys
import time
import timeit
import tracemalloc
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy

from conformance.tables import print_table as print_table


@dataclass
class Contender:
    """A statement or callable to time, the names that it sees, and a scope to run it in."""

    code: str | Callable[[], object]
    names: dict[str, Any] = field(default_factory=dict)
    scope: AbstractContextManager[object] = field(default_factory=nullcontext)


def race(
    contenders: Mapping[str, Contender], *, rounds: int = 9, seconds: float = 0.01, pause: float = 0
) -> dict[str, float]:
    """Return each contender's best seconds per call.

    The rounds are interleaved, so that a busy moment on the machine hits all alike. A `pause`
    before each turn lets the last contender's threads stop spinning.
    """
    timers = {name: timeit.Timer(c.code, globals=c.names) for name, c in contenders.items()}
    calls = {}
    for name, timer in timers.items():
        with contenders[name].scope:
            timer.timeit(1)
            calls[name] = 1
            while timer.timeit(calls[name]) < seconds / 2:
                calls[name] *= 4
    best = dict.fromkeys(timers, float("inf"))
    for _ in range(rounds):
        for name, timer in timers.items():
            time.sleep(pause)
            with contenders[name].scope:
                best[name] = min(best[name], timer.timeit(calls[name]) / calls[name])
    return best


def peak_bytes(function: Callable[[], object]) -> int:
    """Return the most memory that Python and NumPy held at once for one call."""
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def duration(seconds: float) -> str:
    for unit, scale in [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)]:
        if seconds >= scale:
            return f"{seconds / scale:.3g} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def print_machine() -> None:
    print(
        f"Python {sys.version.split()[0]}, NumPy {numpy.__version__}, "
        f"{platform.system()} {platform.machine()}\n"
    )
