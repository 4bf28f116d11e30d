"""A warning where rounding merges or changes dates, ids and timestamps.

They are told from large measurements, which lose nothing that matters, by how close together they
lie for their size, and by the look of a date or a Unix time.
"""

import functools
import itertools
import sys
import warnings
from collections.abc import Iterator
from typing import Any

import numpy
from numpy import ndarray

from npcompat._narrow import FLOAT32, FLOAT64
from npcompat._rules.general import as_dtype, first_item
from npcompat._rules.parameters import parameters
from npcompat._types import Arguments, Array, Call, Keywords, Rule

# From here float32 cannot hold every whole number.
_WHOLE = 2.0**24
# Julian dates lie between this and `_WHOLE`. Nothing smaller is looked at.
_LARGE = 2.0**21
# A typical gap of fewer float32 steps than this is visibly changed by rounding.
_CLOSE = 64
# Unix times in seconds, and the share of their size that a batch of them spans: about three weeks.
_EPOCH, _EPOCH_SPAN = (0.9e9, 2.2e9), 1e-3
# The share of their gaps that go one way, in values that count as ordered.
_ORDERED = 0.9
# How much is examined of a long column, of an iterator, and of a wide table.
_MOST_ROWS, _MOST_ITEMS, _MOST_COLUMNS = 1 << 16, 1 << 10, 256

# The byte of a float32 that holds its sign and most of its exponent, and its values below `_LARGE`.
_TOP_BYTES = slice(3 if sys.byteorder == "little" else 0, None, 4)
_SMALL_TOPS = bytes(top for top in range(256) if not 0x4A <= top < 0x80)
_PYTHON_DATA = frozenset({list, tuple, range})


class PrecisionWarning(RuntimeWarning):
    """Rounding to float32 has merged or changed values that identify something.

    Dates, ids and timestamps need more than float32's seven digits. Keep them as `int64` or
    `datetime64`, or make their array inside ``with allow_float64(True)``.

    Examples
    --------
    >>> import warnings, npcompat as np
    >>> with np.allow_float64(False), warnings.catch_warnings(record=True) as caught:
    ...     warnings.simplefilter("always")
    ...     times = np.array([1.7e9, 1.7e9 + 30])
    >>> caught[0].category
    <class 'npcompat.PrecisionWarning'>
    """

    __module__ = "npcompat"


def _are_dates(values: Array) -> bool:
    """Return whether whole numbers read as YYYYMMDD, with or without a time of day after it."""
    days = values // 100 ** ((len(str(int(values[0]))) - 8) // 2)
    year, month, day = days // 10_000, days // 100 % 100, days % 100
    is_day = (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    return bool((is_day & (year >= 1800) & (year <= 2200)).all())


def _typical(gaps: Array) -> float:
    gaps = abs(gaps[gaps != 0])
    return float(numpy.median(gaps)) if gaps.size else numpy.inf


def _are_identifiers(column: Array) -> bool:
    values = column[(column >= _LARGE) & (column < 2.0**64)][:_MOST_ROWS]
    if (values.astype(FLOAT32) == values).all():
        return False
    low, high, gaps = float(values.min()), float(values.max()), numpy.diff(values)
    step = float(numpy.spacing(numpy.float32(high)))
    is_whole = (numpy.floor(values) == values).all()
    if is_whole and (_are_dates(values) or _typical(numpy.diff(numpy.sort(values))) <= step):
        return True
    is_time = any(_EPOCH[0] < high / 1000**k < _EPOCH[1] for k in range(4))
    if is_time and 0 < high - low < _EPOCH_SPAN * high:
        return True
    ups, downs = numpy.count_nonzero(gaps > 0), numpy.count_nonzero(gaps < 0)
    is_ordered = max(ups, downs) >= _ORDERED * (ups + downs)
    is_close = _typical(gaps) < step * (_CLOSE if high >= _WHOLE else 1)
    return bool(is_close and low > high / 2 and (is_whole or is_ordered))


def _harmed_columns(table: Array) -> list[int]:
    large = numpy.flatnonzero((table >= _LARGE).any(axis=0))[:_MOST_COLUMNS]
    return [int(k) for k in large if _are_identifiers(table[:, k])]


def _warn(what: str) -> None:
    warnings.warn(
        f"float32 merges or changes {what}, which look like dates, ids or timestamps. Keep them "
        "as int64 or datetime64, or make this array inside `with np.allow_float64(True):`",
        PrecisionWarning,
        stacklevel=1,
    )


def _warn_of(kind: str, numbers: list[Any]) -> None:
    _warn(f"the values in {kind}{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}")


def _doubles(value: Any) -> Array | None:
    """Return the values of an array of float64, with zero for the masked ones."""
    if not isinstance(value, ndarray) or value.dtype != FLOAT64 or not value.size:
        return None
    return numpy.asarray(value.filled(0) if hasattr(value, "filled") else value)


def _examine(made: Any) -> None:
    if (exact := _doubles(made)) is None:
        return
    if exact.ndim < 2 or exact.size == max(exact.shape):
        if _are_identifiers(exact.ravel()):
            _warn("these values")
        return
    table = exact.reshape(-1, exact.shape[-1])
    columns = _harmed_columns(table)
    # As in array([times, values]), where each row is a series.
    rows = _harmed_columns(table.T) if len(table) < table.shape[1] else []
    if rows and not 0 < len(columns) <= len(rows):
        _warn_of("row", rows)
    elif columns:
        _warn_of("column", columns)


def _asks_for_single(dtype: Any) -> bool:
    return dtype is not None and as_dtype(dtype) == FLOAT32


def _joins_long_array(pieces: Any) -> bool:
    """Return whether these are few pieces, so that most of a long result was an array already."""
    return len(pieces) < _MOST_ITEMS and any(
        getattr(piece, "size", 0) > _MOST_ITEMS for piece in pieces
    )


def from_python(then: Rule) -> Rule:
    """For functions that make an array of Python's numbers, given as their first argument."""

    def rule(function: Call) -> Call:
        proceed = then(function)
        source, dtype = parameters(function, 0, "dtype")

        def call(*args: Any, **kwargs: Any) -> Any:
            data = args[0] if args else kwargs.get(source.name)
            if type(data) not in _PYTHON_DATA or (data and isinstance(data[0], ndarray)):
                return proceed(*args, **kwargs) if kwargs or len(args) != 1 else proceed(data)
            result = proceed(*args, **kwargs) if kwargs or len(args) != 1 else proceed(data)
            if (
                isinstance(result, ndarray)
                and result.dtype is FLOAT32
                and not (result.size > _MOST_ITEMS and _joins_long_array(data))
                and ndarray.tobytes(result)[_TOP_BYTES].strip(_SMALL_TOPS)
                and not _asks_for_single(dtype.get(args, kwargs))
                and not isinstance(first_item(data), ndarray)
                and "out" not in kwargs
            ):
                with numpy.errstate(all="ignore"):
                    _examine(function(*args, **kwargs))
            return result

        return call

    return rule


def from_iterator(then: Rule) -> Rule:
    """For `fromiter`, whose first items are examined."""

    def rule(function: Call) -> Call:
        proceed = then(function)
        source, dtype = parameters(function, 0, "dtype")

        def call(*args: Any, **kwargs: Any) -> Any:
            items, asked = source.get(args, kwargs), dtype.get(args, kwargs)
            if asked is None or as_dtype(asked) != FLOAT64 or not numpy.iterable(items):
                return proceed(*args, **kwargs)
            items, seen = iter(items), []

            def first() -> Iterator[Any]:
                for item in itertools.islice(items, _MOST_ITEMS):
                    seen.append(item)
                    yield item

            args = source.put(args, kwargs, itertools.chain(first(), items))
            result = proceed(*args, **kwargs)
            _examine(numpy.fromiter(seen, FLOAT64))
            return result

        return call

    return rule


def from_text(then: Rule) -> Rule:
    """For text readers, whose double result is examined before `then` rounds it."""

    def rule(function: Call) -> Call:
        used, unpack = parameters(function, "usecols", "unpack")

        def file_columns(args: Arguments, kwargs: Keywords, count: int) -> list[Any]:
            given = used.get(args, kwargs)
            names = [given] if hasattr(given, "__index__") and numpy.ndim(given) == 0 else given
            is_listed = isinstance(names, (list, tuple, range, ndarray)) and len(names) == count
            return list(names if is_listed else range(count))

        @functools.wraps(function)
        def read(*args: Any, **kwargs: Any) -> Any:
            result = function(*args, **kwargs)
            if (exact := _doubles(result)) is not None:
                exact = numpy.atleast_1d(exact.T if unpack.get(args, kwargs) else exact)
                table = exact.reshape(len(exact), -1)
                if harmed := _harmed_columns(table):
                    names = file_columns(args, kwargs, table.shape[1])
                    _warn_of("column", [names[k] for k in harmed])
            return result

        return then(read)

    return rule


def evenly_spaced(then: Rule) -> Rule:
    """For `arange` and `linspace`, whose neighbouring values should differ."""

    def rule(function: Call) -> Call:
        proceed = then(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            result = proceed(*args, **kwargs)
            start: Any = args[0] if args else kwargs.get("start")
            if type(start) in (int, float) and start >= _LARGE and type(result) is ndarray:
                stop = args[1] if len(args) > 1 else kwargs.get("stop", start)
                head = result[:_CLOSE]
                is_rounded = result.dtype is FLOAT32 and not _asks_for_single(kwargs.get("dtype"))
                if (
                    is_rounded
                    and head.ndim == 1
                    and stop != start
                    and (head[1:] == head[:-1]).any()
                ):
                    _warn("these values")
            return result

        return call

    return rule
