"""The recording that goes on inside a program's process."""

import math
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import numpy

from npcompat._compare.record import History, Part, Place, Role, Sample, Site
from npcompat._compare.summaries import FEW, FLOATS, MANY, summary
from npcompat._instrument.originals import is_instrumented
from npcompat._narrow import DOUBLE_OF

_HASH_MODULUS = 2**29 - 3  # keeps the arithmetic within Python's small integers
_MOST_INPUTS, _MOST_CALLERS = 16, 8


class Recorder:
    def __init__(self) -> None:
        self.tick = self.path = 0
        self.probes: dict[Place, Probe] = {}
        self._on_line: dict[tuple[str, int], list[Probe]] = {}
        #: Executions to sample thoroughly besides the usual ones, in order.
        self.close_ups: dict[Place, list[int]] = {}
        #: A loop that is still running past both of these is reported to `give_up`.
        self.deadline, self.tick_limit = math.inf, 0
        self.give_up: Callable[[Place], object] = id

    def probe(self, site: Site) -> "Probe":
        if site.place not in self.probes:
            probe = self.probes[site.place] = Probe(site)
            for line in range(site.place.line, site.place.last_line + 1):
                self._on_line.setdefault((site.place.file, line), []).append(probe)
        return self.probes[site.place]

    def watch_errors(self) -> None:
        numpy.seterrcall(self._note_error)
        numpy.seterr(all="call")

    def _note_error(self, error: str, flags: int) -> None:
        for line in _users_lines(sys._getframe()):
            for probe in self._on_line.get(line, ()):
                probe.history.errors.setdefault(error, probe.count + 1)
            break
        if error != "underflow":  # as NumPy would have, for a program that acts on warnings
            warnings.warn(f"{error} encountered", RuntimeWarning, stacklevel=2)

    def histories(self) -> dict[Place, History]:
        return {place: probe.finished() for place, probe in list(self.probes.items())}


RECORDER = Recorder()


def _users_lines(frame: FrameType | None) -> Iterator[tuple[str, int]]:
    while frame:
        if is_instrumented(frame.f_code):
            yield frame.f_code.co_filename, frame.f_lineno
        frame = frame.f_back


class Probe:
    """Counts the executions of one site, and samples ever fewer of them as they go on."""

    def __init__(self, site: Site) -> None:
        self.history = History(site)
        self.count = self.taken = self.outcomes = 0
        self._due = self._next_usual = 1
        self._usual_samples = 0
        self._close_ups = RECORDER.close_ups.get(site.place, [])[::-1]
        self._last: tuple[int, int, Any] = (0, 0, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Probe, (self.history.site,)  # a worker's copy, which nobody reads

    def value(self, value: Any, container: Any = None) -> Any:
        """Record what a line assigns; `container` is the array or list that it goes into."""
        self.count += 1
        RECORDER.tick += 1
        if self.count >= self._due:
            single = type(container) is numpy.ndarray and type(container.dtype) in DOUBLE_OF
            self.history.stored_in_single = single
            self._sample(value)
        else:
            last = value if type(value) in FLOATS else summary(value)
            self._last = RECORDER.tick, RECORDER.path, last
        return value

    def test(self, outcome: bool) -> bool:
        """Record the outcome of a test, or with True the start of a pass of a loop."""
        self.count += 1
        self.taken += outcome
        self.outcomes = (3 * self.outcomes + outcome + 1) % _HASH_MODULUS
        RECORDER.tick += 1
        RECORDER.path = (3 * RECORDER.path + outcome + 1) % _HASH_MODULUS
        if self.count >= self._due:
            self._sample(None)
        else:
            self._last = RECORDER.tick, RECORDER.path, self.outcomes
        return outcome

    def loop_test(self, outcome: bool) -> bool:
        if RECORDER.tick > RECORDER.tick_limit and time.monotonic() > RECORDER.deadline:
            RECORDER.give_up(self.history.site.place)
        return self.test(outcome)

    def _sample(self, value: Any) -> None:
        count, elements, thorough = self.count, FEW, False
        while self._close_ups and self._close_ups[-1] <= count:
            thorough = bool(self._close_ups.pop())
        if count >= self._next_usual:
            # Sixteen samples each time the count doubles, at gaps that follow no period.
            self._next_usual = count + 1 + count // 23
            taken, self._usual_samples = self._usual_samples, self._usual_samples + 1
            thorough = thorough or taken < 4 or taken % 4 == 0
            elements = MANY if taken < 2 or taken % 32 == 0 else FEW
        self._due = min([self._next_usual, *self._close_ups[-1:]])
        history, frame = self.history, sys._getframe(2)
        if count == 1:
            callers = _users_lines(frame.f_back)
            history.callers = tuple(
                line for line, _ in zip(callers, range(_MOST_CALLERS), strict=False)
            )
        if history.site.place.role is Role.VALUE:
            value = summary(value, elements, thorough)
            inputs = _inputs(history.site, frame) if value else {}
        else:
            value, inputs = self.outcomes, {}
        history.samples.append(Sample(count, RECORDER.tick, RECORDER.path, value, inputs))

    def finished(self) -> History:
        history, (tick, path, value) = self.history, self._last
        history.count, history.taken = self.count, self.taken
        if history.samples and history.samples[-1].number < self.count and value is not None:
            value = summary(value) if type(value) in FLOATS else value
            history.samples.append(
                Sample(self.count, tick, path, value, history.samples[-1].inputs)
            )
        return history


def _inputs(site: Site, frame: FrameType) -> dict[tuple[str, int], Part]:
    """Summarise the variables that a site reads, without running any of the program's code."""
    inputs: dict[tuple[str, int], Part] = {}
    own = frame.f_locals
    for dotted in site.reads:
        name, *attributes = dotted.split(".")
        value = own[name] if name in own else frame.f_globals.get(name)
        for attribute in attributes:
            if issubclass(type(value), numpy.ndarray):
                break  # as in `x.T` or `x.sum`
            try:
                value = object.__getattribute__(value, "__dict__").get(attribute)
            except AttributeError:
                value = None
        for position, part in summary(value).items():
            if len(inputs) < _MOST_INPUTS:
                inputs[dotted, position] = part
    return inputs
