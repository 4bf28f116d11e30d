"""Which differences between recorded values are departures, and which are only noise."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy

from npcompat._compare.differences import (
    SINGLE_TINY,
    Difference,
    difference,
    sizes_differ,
)
from npcompat._compare.record import History, Part, Sample, Site

_DOUBLE_EPS = 2.0**-52
# Noise is 5e8 times larger in float32, give or take the luck of two roundings.
_NOISE_RATIO = 1e6
# A value is measured against its last few samples too, so that crossing zero is no departure.
_RECENT = 8


@dataclass(frozen=True)
class Event:
    """One execution of a site at which the runs are further apart than the tolerance."""

    site: Site
    double: Sample
    single: Sample
    difference: Difference
    #: The error as a share of the value's scale, now and at the sample before.
    error: float
    previous_error: float
    #: The last execution before this one that was looked at in full.
    last_checked: Sample | None
    sizes: tuple[int, int] | None = None

    @cached_property
    def inputs(self) -> list[tuple[Part, Difference]]:
        return _inputs(self.double, self.single)

    @property
    def input_scale(self) -> float:
        return max([self.site.offset, *(found.double_scale for _, found in self.inputs)])

    def is_noise(self) -> bool:
        """Return whether the value is rounding error under both policies, as a residual is."""
        double, single = self.difference.double_scale, self.difference.single_scale
        if self.sizes or (self.difference.error == math.inf and not self.site.adapts):
            return False
        if self.site.adapts and not self.inputs:
            return True
        if single >= _NOISE_RATIO * double:
            return single <= (1e-2 if double else 1e-3) * max(self.input_scale, 1)
        # float32 may come out exact by luck. Then float64 must be within a few of its roundings.
        summed = [x.double_scale * math.sqrt(math.prod(part.shape)) for part, x in self.inputs]
        scale = max([self.input_scale, *(summed if not self._is_array() else ())])
        if (self.site.subtracts and self.site.divides) or self.site.delegates:
            scale = max(scale, 1)  # a relative error, or one of unknown operands
        floor = SINGLE_TINY if self.site.subtracts else 1e-4 * _DOUBLE_EPS * scale
        return floor <= double <= 16 * _DOUBLE_EPS * scale and single <= 1e-4 * scale

    def _is_array(self) -> bool:
        return any(part.shape for part in self.double.value.values())

    def _decays(self) -> bool:
        """Return whether a running product has left float32's range with sound factors."""
        if not 0 < self.difference.double_scale < SINGLE_TINY or self.site.subtracts:
            return False
        factors = {k: x for k, x in self.single.inputs.items() if k[0] not in self.site.writes}
        others = _inputs(self.double, self.single._replace(inputs=factors))
        return len(others) < len(self.inputs) and not any(x.exceeds(0.01) for _, x in others)

    def is_inherited(self, rtol: float) -> bool:
        """Return whether the line only hands on, or reports, a difference in its inputs."""
        differing = [found.exceeds(rtol / 4) for _, found in self.inputs]
        if not any(differing) or self._decays():
            return False
        largest = max(self.difference.double_scale, self.difference.single_scale)
        is_small = self.difference.error < math.inf and largest <= 1e-2 * max(self.input_scale, 1)
        inputs_are_small = all(
            max(found.double_scale, found.single_scale) <= 1e-2 for _, found in self.inputs
        )
        # NaN from 0/0 spreads; the -inf of a vanished residual's logarithm is only its report.
        is_nan = self.difference.single != self.difference.single
        return is_small or (all(differing) and inputs_are_small and not is_nan)


def _inputs(double: Sample, single: Sample) -> list[tuple[Part, Difference]]:
    return [
        (part, difference(part, single.inputs[name]))
        for name, part in double.inputs.items()
        if name in single.inputs
    ]


def _pairs(
    double: History, single: History, in_step: bool, complete: bool
) -> Iterator[tuple[Sample, Sample]]:
    """Pair the samples that stand for the same moment of the program."""
    theirs = {sample.number: sample for sample in single.samples}
    paired = None
    for sample in double.samples:
        other = theirs.get(sample.number)
        if other and (in_step or (sample.tick, sample.path) == (other.tick, other.path)):
            yield (paired := (sample, other))
    if complete and double.samples and single.samples:
        last = double.samples[-1], single.samples[-1]
        if paired is None or paired[0] is not last[0] or paired[1] is not last[1]:
            yield last


def events(
    double: History, single: History, rtol: float, in_step: bool, complete: bool
) -> Iterator[Event]:
    """Yield the executions of one site at which the runs differ by more than rounding explains.

    `in_step` says that the site ran equally often, under the same outcomes of its own tests.
    """
    recent: dict[int, deque[float]] = {}
    peaks: dict[int, float] = {}
    errors: dict[int, float] = {}
    checked = None
    for ours, theirs in _pairs(double, single, in_step, complete):
        for position in ours.value.keys() & theirs.value.keys():
            a, b = ours.value[position], theirs.value[position]
            found = difference(a, b, single.stored_in_single)
            window = recent.setdefault(position, deque(maxlen=_RECENT))
            window.append(found.double_scale)
            peak = peaks[position] = max(peaks.get(position, 0), found.double_scale)
            scale = max(window)
            if 0 < found.double_scale < SINGLE_TINY:
                scale = peak = found.double_scale  # the value has left float32's range
            error = found.error / scale if scale else math.inf if found.error else 0.0
            sizes = None
            if in_step and sizes_differ(a, b, rtol):
                sizes = math.prod(a.shape), math.prod(b.shape)
                error = abs(sizes[0] - sizes[1]) / max(sizes)
            event = Event(
                double.site, ours, theirs, found, error, errors.get(position, 0), checked, sizes
            )
            errors[position] = error
            if (
                error > rtol
                and (sizes or not _has_died_away(event, peak, rtol))
                and not event.is_noise()
            ):
                yield event
        if is_thorough(ours):
            checked = ours


def is_thorough(sample: Sample) -> bool:
    """Return whether every element of the value has had a part in the sample."""
    return all(
        part.extremes or math.prod(part.shape) == numpy.size(part.elements)
        for part in sample.value.values()
    )


def _has_died_away(event: Event, peak: float, rtol: float) -> bool:
    """Return whether a correction or residual has shrunk to the rounding of what it came from."""
    error = event.difference.error
    return error <= rtol * peak and error <= rtol / 100 * max(peak, event.input_scale)


def repeats(first: History, second: History) -> bool:
    """Return whether two runs under one policy gave a site the same values."""
    theirs = {sample.number: sample.value for sample in second.samples}
    return first.count == second.count and not any(
        difference(part, theirs[sample.number][position]).exceeds(1e-11)
        for sample in first.samples
        for position, part in sample.value.items()
        if position in theirs.get(sample.number, ())
    )
