"""Where the records of two runs first part, statement by statement."""

import bisect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy

from npcompat._trial import thresholds
from npcompat._trial.answers.arrays import gaps, magnitudes
from npcompat._trial.records import History, Part, Sample, Site

SINGLE_MAX = float(numpy.finfo(numpy.float32).max)
SINGLE_TINY = float(numpy.finfo(numpy.float32).tiny)


@dataclass(frozen=True)
class Finding:
    #: Which sample of the run it is.
    moment: float
    error: float
    #: The values where the error is largest; for a block, how often it ran.
    double: complex
    single: complex
    is_block: bool = False
    #: Integers, booleans or a shape differ.
    is_discrete: bool = False
    #: The value had shrunk to a trace of what it once was, as a residual does.
    is_faint: bool = False
    #: Which execution it is, the error at the sample before, and the worst of all.
    number: int = 1
    previous_error: float = 0.0
    worst_error: float = 0.0


def fork(
    double: History, single: History, is_complete: bool, when: Callable[[Sample], float]
) -> Finding | None:
    """Return the moment at which a block is entered in one run and not in the other.

    `when` gives the moment of the float64 run that a sample of the float32 one stands for.
    """
    pairs = zip(double.samples, single.samples, strict=False)
    moment = next((min(a.moment, when(b)) for a, b in pairs if a.passes != b.passes), None)
    is_cut_short = not is_complete and single.count < double.count and moment is None
    if double.count == single.count or is_cut_short:
        return None
    shorter, longer = sorted([double, single], key=lambda history: history.count)
    if moment is None:
        sample = longer.samples[min(len(shorter.samples), len(longer.samples) - 1)]
        moment = sample.moment if longer is double else when(sample)
    error = 1 - shorter.count / longer.count
    return Finding(moment, error, double.count, single.count, is_block=True, worst_error=error)


def timeline(
    double: Mapping[Site, History], single: Mapping[Site, History]
) -> Callable[[Sample], float]:
    """Return a `when` for `fork`: just after the last sample before that both runs have."""
    shared = sorted(
        (b.moment, a.moment)
        for site in double.keys() & single.keys()
        for a, b in zip(double[site].samples, single[site].samples, strict=False)
    )
    shared.insert(0, (-1, -1))
    return lambda sample: shared[bisect.bisect(shared, (sample.moment,)) - 1][1] + 0.5


def _gap(double: Part, single: Part) -> tuple[float, float, complex, complex]:
    """Return the largest error, the scale, and the two values at that error."""
    if double.shape != single.shape:
        a, b = math.prod(double.shape), math.prod(single.shape)
        return math.inf, 1, a, b
    both = len(double.totals) == len(single.totals)
    ours, theirs = (numpy.append(x.elements, x.totals if both else ()) for x in (double, single))
    if not (errors := gaps(ours, theirs)).size:
        return 0, 0, 0, 0
    worst = errors.argmax()
    return errors[worst], magnitudes(ours).max(), ours[worst].item(), theirs[worst].item()


def drift(double: History, single: History, rtol: float) -> Finding | None:
    """Return the first sample that is beyond `rtol`; a faint one only if there is no other."""
    found: list[Finding] = []
    peaks: dict[int, float] = {}
    previous: dict[int, float] = {}
    for ours, theirs in zip(double.samples, single.samples, strict=False):
        for position, (a, b) in enumerate(zip(ours.parts, theirs.parts, strict=False)):
            gap, scale, *values = _gap(a, b)
            peak = peaks[position] = max(peaks.get(position, 0), scale)
            error = float(gap / scale) if gap and scale else math.inf if gap else 0.0
            is_discrete = a.shape != b.shape or a.elements.dtype.kind in "biu"
            if error > (0 if is_discrete else rtol):
                is_noise = (
                    peak < thresholds.CANCELLED and thresholds.NOISE_GROWTH * scale < gap < rtol
                )
                is_faint = (gap <= rtol * peak and not 0 < scale < SINGLE_TINY) or is_noise
                found.append(
                    Finding(
                        *(ours.moment, error, values[0], values[1], False, is_discrete),
                        *(
                            bool(is_faint and not is_discrete),
                            ours.number,
                            previous.get(position, 0),
                        ),
                    )
                )
            previous[position] = error
    found = [x for x in found if not x.is_faint] or found
    return replace(found[0], worst_error=max(x.error for x in found)) if found else None
