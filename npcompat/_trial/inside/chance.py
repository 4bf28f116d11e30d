"""Making random numbers the same in every run, and clocks different in one."""

import datetime
import itertools
import os
import random
import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy

from npcompat._instrument import is_instrumented
from npcompat._trial import thresholds
from npcompat._types import Call

_shared: Any = numpy.random  # its stubs leave out the functions for its shared generator
_CLOCKS = ("time", "perf_counter", "monotonic", "process_time", "thread_time")


def _is_standard_library(depth: int) -> bool:
    """Return whether a caller is in the standard library, `random` and `timeit` aside."""
    frame = sys._getframe(depth + 1)
    while frame.f_back and frame.f_globals.get("__name__") in ("random", "timeit"):
        frame = frame.f_back
    return str(frame.f_globals.get("__name__")).partition(".")[0] in sys.stdlib_module_names


class Seeds:
    """Gives each source of random numbers that would seed itself the same seed in every run."""

    def __init__(self, seed: int) -> None:
        self._entropy, self._was_drawn, self._forks = random.Random(seed), False, 0
        self._for_imports, self._has_own_seed = random.Random(0), False
        shared, plain_seed = random.seed.__self__, random.Random.seed  # type: ignore[attr-defined]

        def seeded(source: random.Random, a: Any = None, version: int = 2) -> None:
            self._has_own_seed |= source is shared and a is not None
            # The names of temporary files must differ between trials that run together.
            if a is None and not _is_standard_library(1):
                a = self._draw(128)
            plain_seed(source, a, version)

        def after_fork() -> None:
            self._entropy.seed(self._entropy.getrandbits(128) + self._forks)
            shared.seed(self._entropy.getrandbits(128))

        random.seed(self._entropy.getrandbits(128))
        _shared.set_bit_generator(numpy.random.MT19937(self._entropy.getrandbits(128)))
        self._first = random.getstate(), _numpy_state()
        random.Random.seed = seeded  # type: ignore[method-assign, assignment]
        random.seed = seeded.__get__(shared)
        # Every unseeded NumPy generator takes its entropy from this one function.
        vars(numpy.random.bit_generator)["randbits"] = self._draw
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=self._count_fork, after_in_child=after_fork)

    def _count_fork(self) -> None:
        self._forks += 1

    def _draw(self, bits: int) -> int:
        # Libraries draw as they are imported, and one policy may import more of them.
        frame: FrameType | None = sys._getframe()
        while frame and not is_instrumented(frame.f_code):
            if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__":
                return self._for_imports.getrandbits(bits)
            frame = frame.f_back
        self._was_drawn = True
        return self._entropy.getrandbits(bits)

    def were_used(self) -> bool:
        # `numpy.random.seed(n)` leaves the shared generator without a seed sequence.
        numpy_is_ours = _shared.get_bit_generator().seed_seq is not None
        return (
            self._was_drawn
            or (not self._has_own_seed and random.getstate() != self._first[0])
            or (numpy_is_ours and _numpy_state() != self._first[1])
        )


def _numpy_state() -> str:
    return repr(_shared.get_bit_generator().state)


class Skew:
    """How far the program's clocks are ahead. The standard library's timeouts keep true time."""

    def __init__(self) -> None:
        self.is_on = False
        self._clock = time.perf_counter
        self._start, self._jumped, self._readings = self._clock(), 0.0, itertools.count(1)

    def seconds(self) -> float:
        self._jumped += thresholds.CLOCK_JUMP_SECONDS / next(self._readings)
        return self._jumped + (thresholds.CLOCK_SPEED - 1) * (self._clock() - self._start)

    def _skewed(self, clock: Callable[[], float], unit: int) -> Callable[[], float]:
        def read() -> float:
            now = clock()
            return now if _is_standard_library(1) else now + type(now)(self.seconds() * unit)

        return _Clock(read)

    def begin(self) -> None:
        self.is_on = True
        for name in _CLOCKS:
            setattr(time, name, self._skewed(getattr(time, name), 1))
            setattr(time, f"{name}_ns", self._skewed(getattr(time, f"{name}_ns"), 10**9))


class _Clock(staticmethod):  # type: ignore[type-arg]
    """Like a built-in function, it does not become a method when a class holds it."""


SKEW = Skew()


def skewing(function: Call) -> Call:
    """Return what to call for `datetime.now`, which cannot be patched."""
    if not SKEW.is_on:
        return function

    def now(*args: Any, **kwargs: Any) -> Any:
        moment = function(*args, **kwargs)
        is_date = isinstance(moment, datetime.datetime)
        return moment + datetime.timedelta(seconds=SKEW.seconds()) if is_date else moment

    return now
