"""Counting each statement's executions, and sampling ever fewer of them as they go on."""

import functools
import inspect
import itertools
import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import MemberDescriptorType
from typing import Any, TypeVar

import numpy

from npcompat._instrument import file_of, is_instrumented
from npcompat._trial import thresholds
from npcompat._trial.isolation.storage import append
from npcompat._trial.records import LOGS_VARIABLE, History, Line, Part, Sample, Site
from npcompat._types import NUMBERS, Array

T = TypeVar("T")

INDEX = numpy.s_
_DUE = [1]
while _DUE[-1] < 1 << 40:
    _DUE.append(_DUE[-1] + 1 + _DUE[-1] // thresholds.SAMPLE_SPACING)
_is_due = frozenset(_DUE).__contains__

_GOLDEN = (5**0.5 - 1) / 2
# Bound now: the program's clocks may be made to go wrong.
_wall_clock, _cpu_clock = time.perf_counter, time.process_time


def key_of(site: Site) -> str:
    return ":".join(map(str, site))


def own_line() -> Line | None:
    """Return the line of the program's own that is running."""
    frame = inspect.currentframe()
    while frame and not is_instrumented(frame.f_code):
        frame = frame.f_back
    return (file_of(frame.f_code), frame.f_lineno) if frame else None


class _Probe:
    def __init__(self, key: str) -> None:
        file, line, column, role = key.rsplit(":", 3)
        self.site, self.history = Site(file, int(line), int(column), role), History()
        self._counter = itertools.count(1)
        #: Says of each execution whether to sample it, with no call of Python code.
        self.gate = map(_is_due, self._counter)

    def count(self) -> int:
        return int(repr(self._counter).removeprefix("count(")[:-1]) - 1

    def add(self, parts: list[Part], passes: int = 0, single: int = 0, double: int = 0) -> None:
        history = self.history
        number = _DUE[len(history.samples)]
        runs = number - history.samples[-1].number if history.samples else 1
        history.samples.append(Sample(number, next(RECORDER.moments), parts, passes))
        history.single += runs * single
        history.double += runs * double
        # A worker may be killed at any time, so it reports as it goes.
        if os.getpid() != RECORDER.main_process and (folder := os.environ.get(LOGS_VARIABLE)):
            append(
                os.path.join(folder, "workers"),
                [(self.site[:2], runs * single, runs * double, runs)],
            )


class Recorder(dict[str, _Probe]):
    def __init__(self) -> None:
        self.moments = itertools.count()
        self.main_process: int | None = None
        #: Wall and CPU seconds that went into rewriting and sampling.
        self.overhead = [0.0, 0.0]
        self.compiling_since: tuple[float, float] | None = None
        #: Is told, now and then, how many passes a loop has made.
        self.on_pass: Callable[[Site, int], object] = lambda site, passes: None

    def __missing__(self, key: str) -> _Probe:
        return self.setdefault(key, _Probe(key))

    def charge(self, wall: float, cpu: float) -> None:
        self.overhead[0] += _wall_clock() - wall
        self.overhead[1] += _cpu_clock() - cpu

    def end_compiling(self) -> None:
        if since := self.compiling_since:
            self.compiling_since = None
            self.charge(*since)

    def histories(self) -> dict[Site, History]:
        probes = list(self.values())
        for probe in probes:
            probe.history.count = probe.count()
        return {probe.site: probe.history for probe in probes}


class _Gates:
    """Reading a site's key from this object counts an execution, and says whether it is due."""

    def __reduce__(self) -> str:
        return "GATES"  # for a function that is pickled with its globals

    def __getattr__(self, key: str) -> bool:
        if ":" not in key:
            raise AttributeError(key)
        gate = RECORDER[key].gate
        setattr(_Gates, key, property(functools.partial(next, gate)))
        return next(gate)


RECORDER, GATES = Recorder(), _Gates()
#: The global by which a module knows the gates. Any other way there takes twice as long.
GATES_NAME = "__npcompat_gates__"


# What rewritten code calls


def enter(key: str, loop: str | None) -> None:
    probe = RECORDER[key]
    probe.add([], RECORDER[loop].count() if loop else 0)
    if probe.site.role == "loop":
        RECORDER.on_pass(probe.site, probe.count())


def passing(key: str, is_due: bool, value: T) -> T:
    if is_due:
        sample(key, value)
    return value


def sample(key: str, *values: object) -> None:
    start = _wall_clock(), _cpu_clock()
    probe = RECORDER[key]
    taken, parts, single, double = len(probe.history.samples), [], 0, 0
    with numpy.errstate(all="ignore"):
        for array, length in itertools.islice(_arrays(values, 3), thresholds.SAMPLE_PARTS):
            parts.append(_summary(array, length, is_thorough=taken < 2 or taken % 4 == 0))
            if array.dtype.kind in "fc":
                size = array.itemsize * (length or _stored_elements(array))
                is_double = array.real.itemsize > 4
                single, double = single + size * (not is_double), double + size * is_double
    probe.add(parts, 0, single, double)
    RECORDER.charge(*start)


def attribute(owner: object, name: str) -> object:
    """Return an attribute's value, without running any of the program's code."""
    value = inspect.getattr_static(owner, name, None)
    with suppress(AttributeError):
        return value.__get__(owner) if type(value) is MemberDescriptorType else value
    return None


def item(owner: Any, index: Any) -> object:
    is_plain = type(owner) in (numpy.ndarray, numpy.memmap, numpy.recarray, list, dict)
    with suppress(LookupError, TypeError, ValueError):
        if is_plain or _is_pandas(owner):
            return owner[index]
    return None


# Summaries


def _is_pandas(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return type(value) in (getattr(pandas, "Series", None), getattr(pandas, "DataFrame", None))


def _arrays(value: Any, depth: int) -> Iterator[tuple[Array, int]]:
    """Yield the numbers in a value as arrays; for picks from a list, with the list's length."""
    kind, most = type(value), thresholds.SAMPLE_PARTS
    if issubclass(kind, NUMBERS):
        if (array := numpy.asarray(value)).dtype.kind in "biufc":
            yield array, 0
    elif issubclass(kind, numpy.ndarray):
        array = numpy.ndarray.view(value, numpy.ndarray)
        if array.dtype.names:
            yield from _arrays([array[name] for name in array.dtype.names], depth)
        elif array.dtype.kind in "biufc":
            yield array, 0
    elif kind is list and len(value) > most and issubclass(type(value[-1]), NUMBERS):
        picks = [value[k] for k in _positions(len(value))]
        if all(issubclass(type(x), NUMBERS) for x in picks):
            yield from ((array, len(value)) for array, _ in _arrays(numpy.array(picks), 0))
    elif _is_pandas(value):
        columns = [value] if value.ndim == 1 else (column for _, column in value.items())
        yield from _arrays([x.values for x in itertools.islice(columns, most)], depth)
    elif depth and (kind is list or issubclass(kind, tuple | dict)):
        for inner in itertools.islice(
            dict.values(value) if issubclass(kind, dict) else value, most
        ):
            yield from _arrays(inner, depth - 1)


@functools.lru_cache(maxsize=256)
def _positions(size: int) -> Array:
    """Return both ends, and positions between them that line up with no row or column."""
    if size <= thresholds.SAMPLE_ELEMENTS:
        return numpy.arange(size)
    inner = numpy.arange(thresholds.SAMPLE_ELEMENTS - 1) * _GOLDEN % 1 * size
    return numpy.sort(numpy.append(inner.astype(numpy.intp), size - 1))


def _stored_elements(array: Array) -> int:
    """Return an array's size, but for broadcasts and windows no more than is behind them."""
    owner: Any = array
    while getattr(owner, "base", None) is not None:
        owner = owner.base
    if type(owner).__name__ == "mmap":
        return 0  # a file, which may never be read in full
    return min(array.size, math.ceil(getattr(owner, "nbytes", array.nbytes) / array.itemsize))


def _summary(array: Array, length: int, is_thorough: bool) -> Part:
    elements = array.flat[_positions(array.size)]
    totals: tuple[float, ...] = ()
    if is_thorough and elements.size < array.size == _stored_elements(array):
        real = array.real
        found = (real.min(), real.max()) if real.dtype.kind == "f" else (real.sum(),)
        totals = tuple(map(float, found))
    return Part((length,) if length else array.shape, elements, totals)
