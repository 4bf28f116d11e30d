"""Judges how two values that a test found unequal differ."""

import math
import numbers
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import numpy
from numpy.typing import NDArray

from npcompat._pytest_plugin import thresholds
from npcompat._pytest_plugin.findings import DIGITS, Finding, gravest

_SINGLES = {"float32": "float64", "complex64": "complex128"}
_NUMBER = re.compile(r"((?<![\w.])[-+]?(?:\d+\.\d*|\.\d+|\d+(?=e))(?:e[-+]?\d+)?)")
# How NumPy's reprs and dtype strings spell single, and what double has there.
_SPELLINGS = {
    r",\s*dtype=(?:float32|complex64)": "",
    "float32": "float64",
    "complex64": "complex128",
    r"\bf4\b": "f8",
    r"\bc8\b": "c16",
}
_LIMITS = ("eps", "epsneg", "max", "min", "tiny", "smallest_subnormal", "resolution")


@dataclass(frozen=True)
class Tolerance:
    """What the test allowed, and the words in which it would allow more."""

    rtol: float = 0
    atol: float = 0
    relative_name: str | None = "rtol"
    absolute_name: str = "atol"
    equal_nan: bool = False
    broadcasts: bool = True
    #: Finds the size of the data, for an error that is compared with zero.
    scale: Callable[[], float] = lambda: 1


def wrong(message: str, error: float | None = None) -> Finding:
    return Finding("wrong", message, error)


def about_dtype(got: object, expected: object) -> Finding:
    return Finding("dtype", f"{got} where {expected} was expected")


def is_single(value: object) -> bool:
    return str(getattr(value, "dtype", "")) in _SINGLES


def dtype_name(value: object) -> str | None:
    """Return the name of the dtype that a dtype, a scalar type or a short string stands for."""
    if isinstance(value, numpy.dtype | type) or (isinstance(value, str) and value.isalnum()):
        try:
            return str(numpy.dtype(value).name)
        except (TypeError, ValueError):
            return None
    return None


def difference(got: Any, expected: Any, tolerance: Tolerance) -> Finding | None:
    """Return the gravest difference that the tolerance does not allow, or None if there is none."""
    if got is expected and not isinstance(got, numbers.Number | numpy.ndarray):
        return None
    got, tolerance = without_approx(got, tolerance)
    expected, tolerance = without_approx(expected, tolerance)
    if isinstance(got, str) and isinstance(expected, str) and {got, expected} != {"f", "d"}:
        return text_difference(got, expected)
    if (ours := dtype_name(got)) and (theirs := dtype_name(expected)):
        if _SINGLES.get(ours) == theirs or _SINGLES.get(theirs) == ours:
            return about_dtype(*sorted([ours, theirs], key=lambda name: name not in _SINGLES))
    elif (left := _numbers(got)) is not None and (right := _numbers(expected)) is not None:
        return _array_difference(left, right, tolerance)
    elif (pairs := _parts(got, expected)) is not None:
        inner = replace(tolerance, broadcasts=False)
        return gravest(difference(a, b, inner) for a, b in pairs)
    return None if (got == expected) is True else wrong(f"{got!r:.40} is not {expected!r:.40}")


def is_approx(value: object) -> bool:
    return type(value).__module__.startswith("_pytest.") and hasattr(value, "expected")


def without_approx(value: Any, tolerance: Tolerance) -> tuple[Any, Tolerance]:
    """Take `pytest.approx` apart, and leave anything else as it is."""
    if not is_approx(value):
        return value, tolerance
    rtol = value.rel if value.rel is not None else 1e-6 if value.abs is None else 0
    atol = 1e-12 if value.abs is None else value.abs
    return value.expected, Tolerance(rtol, atol, "rel", "abs", value.nan_ok, False, tolerance.scale)


def data_size(values: Iterable[Any]) -> float:
    """Return the size of the smallest array of floats, or else of the largest float; at most 1."""
    sizes, floats = [], []
    for value in values:
        # By type alone, so that no lazy object is woken.
        is_list = type(value) in (list, tuple) and all(type(x) is float for x in value)
        if type(value) is float:
            floats.append(abs(value))
        elif is_list or issubclass(type(value), numpy.ndarray):
            array = numpy.asarray(value)
            sizes.append(abs(array).max(initial=0) if array.dtype.kind in "fc" else 0)
    sizes = [x for x in sizes if x > 0] or [max((x for x in floats if x > 0), default=1)]
    return float(min(*sizes, 1))


def _numbers(value: Any) -> NDArray[Any] | None:
    if hasattr(value, "toarray"):  # SciPy's sparse arrays
        value = value.toarray()
    if not (isinstance(value, numbers.Number | list | tuple) or hasattr(value, "__array__")):
        return None
    try:
        array = numpy.asanyarray(value)
    except ValueError:  # ragged
        return None
    return array if array.dtype.kind in "biufc" else None


def _parts(got: Any, expected: Any) -> list[tuple[Any, Any]] | None:
    """Pair off the contents of two containers, or the attributes of two objects of one class."""
    if isinstance(got, Mapping) and isinstance(expected, Mapping):
        return [(got[key], expected[key]) for key in got] if got.keys() == expected.keys() else None
    if isinstance(got, list | tuple) and isinstance(expected, list | tuple):
        return list(zip(got, expected, strict=True)) if len(got) == len(expected) else None
    # Without an `__eq__` of their own, objects are unequal whatever they hold.
    if type(got) is type(expected) and any("__eq__" in vars(x) for x in type(got).__mro__[:-1]):
        return _parts(vars(got), vars(expected)) if hasattr(got, "__dict__") else None
    return None


def _array_difference(
    got: NDArray[Any], expected: NDArray[Any], tolerance: Tolerance
) -> Finding | None:
    if got.shape != expected.shape and got.ndim and expected.ndim and not tolerance.broadcasts:
        return wrong(f"shape {got.shape} where {expected.shape} was expected")
    if got.dtype == expected.dtype == bool and not got.ndim + expected.ndim:
        return None if got == expected else wrong(f"{got} where {expected} was expected")
    wide = complex if "c" in (got.dtype.kind, expected.dtype.kind) else float
    a, b, hidden, hidden_too = (
        array.ravel()
        for array in numpy.broadcast_arrays(
            *(numpy.asarray(x, dtype=wide) for x in (got, expected)),
            *map(numpy.ma.getmaskarray, (got, expected)),
        )
    )
    if (hidden != hidden_too).any():
        return wrong("the masks differ")
    a, b = a[~hidden], b[~hidden]
    gap, size = abs(a - b), abs(b)
    passes = (a == b) | (numpy.isfinite(b) & (gap <= tolerance.atol + tolerance.rtol * size))
    passes |= tolerance.equal_nan & numpy.isnan(a) & numpy.isnan(b)
    if passes.all():
        return None
    if (lost := ~passes & ~numpy.isfinite(gap)).any():
        return wrong(f"{a[lost][0]:.6g} where {b[lost][0]:.6g} was expected")
    if a.size == 1 and (name := _limit_name(a[0], b[0])):
        return about_dtype(f"float32's {name}", "float64's")
    finite = b[numpy.isfinite(b)]
    a, b, gap, size = a[~passes], b[~passes], gap[~passes], size[~passes]
    is_noise, errors = _noise(gap, size, abs(finite).max(), tolerance, is_single(expected))
    is_near = gap <= thresholds.RELATIVE_ERROR * size
    # Counts, indices and ids are right or wrong.
    is_exact = not (tolerance.rtol or tolerance.atol) and tolerance.relative_name is not None
    is_exact |= got.dtype.kind in "biu" and expected.dtype.kind in "biu"
    is_count = (a == a.round()) & (b == b.round())
    is_count &= size < (2.0**53 if is_exact else thresholds.LARGEST_COUNT)
    # Times and coordinates share a large offset, and mean what lies beyond it.
    spread = abs(finite - finite[0]).max() or numpy.inf
    is_blurred = gap > max(thresholds.LARGEST_NOISE, thresholds.LOST_DIGITS * spread)
    if (is_wrong := ~(is_near | is_noise) | is_count | is_blurred).any():
        # A small element that has lost its digits says less than one that is far off.
        worst = numpy.lexsort((errors, gap > thresholds.LARGEST_NOISE, is_wrong))[-1]
        error = float(errors[worst])
        digits = max(3, 2 - math.floor(math.log10(error))) if size[worst] else 3
        shown = f"{a[worst]:.{digits}g} where {b[worst]:.{digits}g} was expected"
        return wrong(f"error {error:.2g}, {shown}", error)
    is_relative = is_near & (tolerance.relative_name is not None)
    rtol, atol = (gap / size)[is_relative].max(initial=0), gap[~is_relative].max(initial=0)
    return Finding("rounding", "", float(errors.max())).passing_with(needed(tolerance, rtol, atol))


def _noise(
    gap: NDArray[Any], size: NDArray[Any], largest: float, tolerance: Tolerance, is_computed: bool
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return which gaps are the noise that large elements leave in small ones, and all errors."""
    is_remnant = (
        thresholds.LEAST_DOUBLE_ZERO < largest <= min(tolerance.atol, thresholds.DOUBLE_ZERO)
    )
    if largest and not is_remnant:
        noise = min(thresholds.RELATIVE_ERROR * largest, thresholds.LARGEST_NOISE)
        # Where the test itself asks for fewer than two digits, an element is as good as zero.
        zero = tolerance.atol / thresholds.LOST_DIGITS if tolerance.atol < noise else 0
        if is_computed and (tolerance.atol or not tolerance.rtol):
            zero = max(zero, thresholds.SINGLE_ZERO * min(largest, 1))
    else:
        # The test's own tolerance hints at the size of the data too.
        hint = tolerance.atol * thresholds.TOLERANCE_GROWTH or thresholds.SINGLE_ZERO
        noise, zero, largest = min(thresholds.RELATIVE_ERROR, hint), largest, tolerance.scale()
    keeps_digits = gap <= thresholds.LOST_DIGITS * numpy.where(size <= zero, largest, size)
    return (gap <= noise) & keeps_digits, gap / numpy.where(size <= zero, 1, size)


def _limit_name(got: complex, expected: complex) -> str | None:
    single, double = numpy.finfo(numpy.float32), numpy.finfo(numpy.float64)
    limits = {(float(getattr(single, x)), float(getattr(double, x))): x for x in _LIMITS}
    return limits.get((got, expected))  # type: ignore[arg-type]


def _rounded_up(value: float) -> float:
    """Return the next number of one digit, with a little room."""
    unit = 10.0 ** math.floor(math.log10(value))
    return float(f"{math.ceil(value * 1.05 / unit) * unit:.0e}")


def needed(tolerance: Tolerance, rtol: float, atol: float) -> dict[str, float]:
    """Say, in the assertion's own words, what would allow these errors."""
    if tolerance.absolute_name in DIGITS:
        allowed = 1.5 if tolerance.absolute_name == "decimal" else 0.5
        return {tolerance.absolute_name: math.floor(math.log10(allowed / atol))}
    # `approx` drops its default relative tolerance when it is given an absolute one.
    kept = {"rel": tolerance.rtol} if tolerance.relative_name == "rel" and tolerance.rtol else {}
    errors = (str(tolerance.relative_name), rtol), (tolerance.absolute_name, atol)
    return kept | {name: _rounded_up(error) for name, error in errors if error}


def as_double(text: str) -> str:
    for single, double in _SPELLINGS.items():
        text = re.sub(single, double, text)
    return text


def text_difference(got: str, expected: str) -> Finding | None:
    """Judge printed values: they may differ in the last digits of floats, and in a dtype's name."""
    if got == expected:
        return None
    differs = wrong(f"{got.strip()!r:.40} where {expected.strip()!r:.40} was expected")
    ours, theirs = _NUMBER.split(as_double(got)), _NUMBER.split(as_double(expected))
    words = zip_longest(ours[::2], theirs[::2], fillvalue="\0")
    # NumPy pads its columns to the widest number.
    if any("".join(a.split()) != "".join(b.split()) for a, b in words):
        return differs
    printed, wanted = (numpy.array(x[1::2], dtype=float) for x in (ours, theirs))
    found = _array_difference(printed, wanted, Tolerance())
    if found and found.kind == "wrong":
        return found
    if (as_double(got) == got) != (as_double(expected) == expected):
        return about_dtype("single", "double")
    return found or differs
