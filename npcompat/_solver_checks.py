"""Checks for where float32 would make one of SciPy's solvers succeed with a wrong answer.

An objective made of operators alone never calls npcompat, so the checks sit on SciPy's own
routines. They change no number, and they do nothing while float64 is on.
"""

import contextlib
import functools
import sys
import warnings
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any

import numpy

from npcompat._solvers import is_solver_module
from npcompat._types import Array, Call

#: Returns whether float64 is off around the solver, and how often callbacks have switched it off.
State = Callable[[], tuple[bool, int]]

# A step that float32 can see, relative to the parameter.
_VISIBLE_STEP = 1e-3
# A change that is more than float32's noise, relative to the value.
_VISIBLE_CHANGE = 2e-6
_SEEN_BY_DOUBLE = 1e-13
# A step below this share of the visible one was chosen for double.
_FINE = 0.1
# How far from a straight line a slope may be.
_BEND = 0.1
# A solver that moves less than this is nearly done, or misled.
_CRAWL = 1e-5
# Slopes below this share of the value may be those of a small double part of the function.
_FLAT = 1e-2
# How many parameters of a double function are examined at a time.
_MOST_PROBES = 8
# The place of `epsfcn`, the square of the relative step, after MINPACK's function, start and args.
_EPSFCN = 5

_SINGLE_START = (
    "the solver's start is float32, which is too coarse for the finite differences that SciPy "
    "takes. Pass a float64 start, such as a list of Python floats or x0.tolist()"
)
_SINGLE_FUNCTION = (
    "the function given to the solver computes in float32, which cannot see the steps of SciPy's "
    "finite differences. Give it float64 data, as float32 times a Python float is float32, or pass "
    "jac= or a step of about 1e-3 (eps=, diff_step=, or epsfcn=1e-6)"
)
_LOST_TIME = (
    "float32 has rounded the last time in t_eval past the end of t_span, so solve_ivp leaves it "
    "out. Pass t_span=(t_eval[0], t_eval[-1])"
)


def _refuse_if_blind(function: Call, x: Array, steps: Array, columns: Iterable[int]) -> None:
    """Raise if the function has a plain slope along a parameter and its step shows another."""

    def value(column: int, step: float) -> Array:
        moved = x.astype(float)
        moved[column] += step
        return numpy.array(function(moved), float)

    is_blind = False
    # These points are not the solver's own, so the function may well refuse them.
    with contextlib.suppress(Exception), numpy.errstate(all="ignore"):
        base = value(0, 0)
        for column in columns:
            far = numpy.copysign(_VISIBLE_STEP * max(1, abs(x[column])), steps[column])
            near, half, full = (value(column, h) - base for h in (steps[column], far / 2, far))
            is_straight = abs(full - 2 * half) < _BEND * abs(full)
            expected = full * steps[column] / far
            # Double would have seen this change, and a wide step that single misses is no fault.
            is_fine = (abs(expected) > _SEEN_BY_DOUBLE * abs(base)) & (steps[column] / far < _FINE)
            is_plain = is_straight & is_fine & (abs(full) > _VISIBLE_CHANGE * abs(base))
            is_missed = is_plain & (abs(near - expected) > abs(expected) / 2)
            if is_missed.any():
                # A kink has another slope on its other side, and noise has none at all.
                back, twice = (value(column, h) - base for h in (-far, 2 * steps[column]))
                is_kink = abs(full + back) > abs(full) / 2
                is_even = (near == 0) | (abs(twice - 2 * near) < _BEND * abs(near))
                is_even |= (abs(twice) < _BEND * abs(expected)) | _fits_single(base)
                if is_blind := bool((is_missed & is_even & ~is_kink).any()):
                    break
    if is_blind:
        raise ValueError(_SINGLE_FUNCTION)


def _is_stuck(x: Array, slopes: Array, last_x: Array, last_slopes: Array) -> bool:
    """Return whether a solver has hardly moved, and its slopes have not fallen."""
    if slopes.shape != last_slopes.shape or not 0 < abs(x - last_x).max() < _CRAWL:
        return False
    return bool(abs(slopes - last_slopes).max() < _BEND * abs(slopes).max())


def _may_stop_at_once(is_flat: bool) -> bool:
    """Return whether these are a minimiser's first slopes, and may be the last that it takes.

    Any minimiser can stop where they are nearly flat, and SLSQP wherever they mislead it.
    """
    frame: FrameType | None = sys._getframe(2)
    while frame is not None and is_solver_module(frame.f_globals.get("__name__")):
        if (name := frame.f_code.co_name).startswith("_minimize_"):
            # A flag that ends with the frame, and matters only to a debugger inside SciPy.
            is_first, frame.f_trace_lines = frame.f_trace_lines, False
            return is_first and (is_flat or name == "_minimize_slsqp")
        frame = frame.f_back
    return False


def _checked_differences(original: Call, state: State) -> Call:
    last = [numpy.empty(0), numpy.empty(0)]

    def call(function: Call, x: Array, value: Array, steps: Array, *rest: Any, **more: Any) -> Any:
        is_off, before = state()
        if is_off and x.dtype == numpy.float32:
            raise ValueError(_SINGLE_START)
        result = original(function, x, value, steps, *rest, **more)
        opted_out = state()[1] != before
        if (is_off or opted_out) and type(x) is numpy.ndarray:
            slopes = result[0] if type(result) is tuple else result
            slopes = numpy.reshape(slopes, (value.size, x.size))
            is_zero, totals = slopes == 0, slopes.sum(axis=0)
            if is_zero.any() and (opted_out or _fits_single(value)):
                suspects = numpy.flatnonzero(is_zero.any(axis=0))
            else:
                # A double function can have a float32 part, as in `math.exp(p[0]) * data`.
                with numpy.errstate(all="ignore"):
                    is_stuck = _is_stuck(x, totals, *last)
                    is_flat = (abs(slopes) * numpy.maximum(1, abs(x))).max() < _FLAT * abs(
                        value
                    ).max()
                may_stop = _may_stop_at_once(is_flat)
                suspects = numpy.flatnonzero(is_stuck | may_stop | is_zero.all(axis=0))
                suspects = suspects[:_MOST_PROBES]
            last[:] = x.copy(), totals
            if suspects.size:
                _refuse_if_blind(function, x, numpy.broadcast_to(steps, x.shape), suspects)
        return result

    return call


def _checked_start(original: Call, state: State) -> Call:
    """For the differences of the gradient that Newton-CG takes."""

    def call(x: Array, *args: Any, **kwargs: Any) -> Any:
        if x.dtype == numpy.float32 and state()[0]:
            raise ValueError(_SINGLE_START)
        return original(x, *args, **kwargs)

    return call


def _fits_single(value: Array) -> bool:
    with numpy.errstate(all="ignore"):
        return bool(value.any() and (value.real.astype(numpy.float32) == value).all())


def _checked_minpack(original: Call, state: State) -> Call:
    def call(function: Call, start: Any, args: tuple[Any, ...], *rest: Any) -> Any:
        (is_off, before), x = state(), numpy.array(start, float).ravel()
        result = original(function, start, args, *rest)
        opted_out = state()[1] != before
        suspects = numpy.flatnonzero(opted_out | (is_off & (numpy.ravel(result[0]) == x)))
        details = result[1] if type(result[1]) is dict else {}
        if is_off and "ipvt" in details and not details["fjac"].diagonal().all():
            x, suspects = numpy.ravel(result[0]), numpy.arange(x.size)  # a slope ended as zero
        if suspects.size:
            step = max(rest[_EPSFCN], sys.float_info.epsilon) ** 0.5
            steps = step * numpy.where(x == 0, 1, abs(x))
            _refuse_if_blind(lambda point: function(point, *args), x, steps, suspects)
        return result

    return call


def _checked_times(original: Call, state: State) -> Call:
    """For a routine that `solve_ivp` reaches through the constructors of its method."""

    def call(*args: Any, **kwargs: Any) -> Any:
        frame, level = sys._getframe(1), 2
        while frame.f_back and frame.f_code.co_name == "__init__":
            frame, level = frame.f_back, level + 1
        given: Any = frame.f_locals if state()[0] else {}
        times, ends = given.get("t_eval"), (given.get("t0"), given.get("tf"))
        if getattr(times, "dtype", None) == numpy.float32 and None not in ends:
            exact = numpy.asarray(times, float)
            if ((exact > max(ends)) if ends[0] < ends[1] else (exact < min(ends))).any():
                warnings.warn(_LOST_TIME, RuntimeWarning, stacklevel=level + 1)
        return original(*args, **kwargs)

    return call


_unchecked = {
    ("scipy.integrate._ivp.base", "check_arguments"): _checked_times,
    ("scipy.optimize._numdiff", "_dense_difference"): _checked_differences,
    ("scipy.optimize._optimize", "approx_fhess_p"): _checked_start,
    ("scipy.optimize._minpack", "_lmdif"): _checked_minpack,
    ("scipy.optimize._minpack", "_hybrd"): _checked_minpack,
}


def install(state: State) -> None:
    """Put the check on those of the routines that have been imported since the last call."""
    for module, name in list(_unchecked):
        original = getattr(sys.modules.get(module), name, None)
        if original is not None and (checked := _unchecked.pop((module, name), None)):
            setattr(sys.modules[module], name, functools.wraps(original)(checked(original, state)))
