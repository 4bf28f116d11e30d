"""Why a value that is far from float64's may be no difference: clocks, sizes and noise."""

from collections.abc import Callable
from typing import Protocol

import numpy

from npcompat._trial import sources, thresholds
from npcompat._trial.answers.arrays import MISSING, Numbers, gaps
from npcompat._trial.answers.text import Text
from npcompat._trial.trial import Answer, Trial
from npcompat._types import Array


class Float64Runs(Protocol):
    """The first float64 run, and the further ones, which are made when first asked for."""

    trial: Trial

    def repeat(self) -> Trial: ...
    def jittered(self) -> Trial: ...


class Gap:
    """The values of one answer that are too far from float64's, and what may excuse them."""

    def __init__(
        self,
        runs: Float64Runs,
        ours: Numbers | Text,
        theirs: Array,
        of: Callable[[Trial], Answer | None],
        positions: Array,
    ) -> None:
        self._runs, self._ours, self._theirs, self._of = runs, ours, theirs, of
        self._at = positions

    def excuses(self, exact: Array) -> tuple[Array, Array]:
        """Return which values float64 does not repeat, and which are noise."""
        unrepeatable, noise = self._readings(), numpy.zeros(self._at.size, bool)
        if unrepeatable.all():
            return unrepeatable, noise
        is_float = ~(exact[self._at] if exact.ndim else numpy.full(self._at.size, exact))
        maybe_noise = is_float & self._looks_like_noise() if is_float.any() else is_float
        # Each question costs a run, so the likelier goes first.
        jitter_first = (maybe_noise | unrepeatable).all()
        if jitter_first:
            noise = maybe_noise & self._is_noise()
        if not (unrepeatable | noise).all():
            unrepeatable |= ~noise & self._moves_by_itself(is_float)
        if not jitter_first and (maybe_noise & ~unrepeatable).any():
            noise = maybe_noise & self._is_noise()
        return unrepeatable, noise & ~unrepeatable

    def _readings(self) -> Array:
        """Return the numbers that the source shows to be readings of clocks or of sizes."""
        if not isinstance(self._ours, Text):
            return numpy.zeros(self._at.size, bool)
        printers = self._ours.printers(self._at)
        only = {x for x in set(printers) if x and sources.prints_only_readings(x)}
        some = {x for x in set(printers) if x and sources.prints_a_size(x)}
        ratios = self._ours.values[self._at] / self._theirs[self._at]
        is_halved = (thresholds.BYTE_RATIOS[0] < ratios) & (ratios < thresholds.BYTE_RATIOS[1])
        is_there = self._theirs[self._at] != MISSING
        found: Array = numpy.array([x in only for x in printers], bool) & is_there
        is_near = (ratios < thresholds.SIZE_FACTOR) & (ratios * thresholds.SIZE_FACTOR > 1)
        found |= self._ours.are_sizes(self._at) & is_near
        found |= numpy.array([x in some for x in printers], bool) & is_halved
        return found

    def _moves_by_itself(self, is_float: Array) -> Array:
        again = self._ours.align(self._of(self._runs.repeat()))
        if again is None:
            return numpy.ones(self._at.size, bool)
        ours, others = self._ours.values[self._at], again.values[self._at]
        moves: Array = ours != others
        if is_float.any():
            scales = self._ours.pooled(self._ours.values, self._at)
            stirs = gaps(ours, others) > thresholds.REPEATS_WITHIN * scales
            # No clock makes a NaN.
            is_lost = numpy.isfinite(others) & ~numpy.isfinite(self._theirs[self._at])
            moves = numpy.where(is_float, stirs & ~(is_lost & numpy.isfinite(ours)), moves)
        return moves

    def _sizes(self) -> tuple[Array, Array]:
        double, single = (self._ours.pooled(x, self._at) for x in (self._ours.values, self._theirs))
        return double, single

    def _has_scaled(self) -> Array:
        """Return the values that have changed as noise would with the precision."""
        double, single = self._sizes()
        is_tiny = numpy.maximum(double, single) < thresholds.TINY_NOISE
        found: Array = (single >= thresholds.NOISE_GROWTH * double) | (single == 0) | is_tiny
        return found

    def _is_trace_of(self, size: float) -> Array:
        found: Array = numpy.maximum(*self._sizes()) <= thresholds.CANCELLED * size
        return found

    def _looks_like_noise(self) -> Array:
        is_finite = gaps(self._ours.values[self._at], self._theirs[self._at]) < MISSING / 2
        return (self._has_scaled() | self._is_trace_of(self._runs.trial.largest)) & is_finite

    def _is_noise(self) -> Array:
        """Return the values that roundings decide in float64, and that stay small in float32."""
        trial = self._runs.jittered()
        jittered = None if trial.failure else self._ours.align(self._of(trial))
        if jittered is None:
            return numpy.zeros(self._at.size, bool)
        (double, single), cancelled = self._sizes(), trial.outcome.cancelled
        moved, gap = (
            self._ours.pooled(x - self._ours.values, self._at)
            for x in (jittered.values, self._theirs)
        )
        has_grown = single >= thresholds.FULL_NOISE_GROWTH * double
        share = numpy.where(has_grown, thresholds.NOISE_STIRS, thresholds.NOISE_MOVES)
        ceiling = max(cancelled, 1) * numpy.where(
            double + moved > 0, thresholds.NOISE_CEILING, thresholds.NOISE_CEILING_AT_ZERO
        )
        is_small = (single <= ceiling) & (double * thresholds.NOISE_GROWTH**2 <= ceiling)
        is_unsteady = moved >= share * double
        # A residual that was computed in double both times has other digits, and the same size.
        is_alike = self._is_trace_of(cancelled) & (is_unsteady | (gap * share <= moved))
        found: Array = (self._has_scaled() & is_unsteady & is_small) | is_alike
        return found
