"""`assert_no_float64`: a search of nested data for double precision."""

import array
import reprlib
from collections import UserString, deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from types import MemberDescriptorType, ModuleType, NoneType
from typing import Any

import numpy

from npcompat._interop import foreign_dtype, foreign_parts
from npcompat._narrow import SINGLE_OF
from npcompat._types import DType

_LISTED = 10
_NOT_DATA = (str, UserString, bytes, bytearray, int, range, type, ModuleType, numpy.dtype)

# The last step, and the path to it: shared, so that deep data costs no more than wide data.
Path = tuple[str, "Path | None"]


def assert_no_float64(data: object, *, name: str = "data") -> None:
    """Assert that nested data holds no float64 or complex128, whatever the policy.

    Looks into containers, objects' attributes, object arrays, structured dtypes, the columns of
    data frames, and ONNX's graphs and models. Of an array or tensor it reads only the dtype.
    Python's own floats pass, since they do not widen an array.

    Parameters
    ----------
    data : object
        Anything but an iterator, which looking would use up.
    name : str, optional
        What the message calls `data`.

    Raises
    ------
    AssertionError
        With the path to each offender.

    Examples
    --------
    >>> import npcompat as np
    >>> np.testing.assert_no_float64({"layers": [np.ones(2, "f4"), np.ones(2, "f8")]})
    Traceback (most recent call last):
    AssertionError: data['layers'][1] is float64
    """
    __tracebackhide__ = True
    if isinstance(data, Iterator):
        raise TypeError("assert_no_float64 would use up an iterator; pass list(...) of it")
    offenders = _offenders(data, name)
    lines = [f"{_text(path)} is {dtype}" for path, dtype in islice(offenders, _LISTED)]
    if more := sum(1 for _ in offenders):
        lines.append(f"and {more} more")
    if lines:
        raise AssertionError("\n".join(lines))


def _text(path: Path | None) -> str:
    steps = []
    while path is not None:
        step, path = path
        steps.append(step)
    return "".join(reversed(steps))


def _offenders(data: object, name: str) -> Iterator[tuple[Path, str]]:
    queue: deque[tuple[object, Path]] = deque([(data, (name, None))])
    seen: dict[int, object] = {}  # Holding each object keeps its id from being reused.
    while queue:
        value, path = queue.popleft()
        if (
            type(value) in (float, complex, NoneType)
            or isinstance(value, _NOT_DATA)
            or id(value) in seen
        ):
            continue
        seen[id(value)] = value
        dtype = _dtype(value)
        if type(dtype) in SINGLE_OF:
            yield path, str(dtype)
        else:
            queue.extend((part, (step, path)) for step, part in _parts(value, dtype))


def _is_table(value: object) -> bool:
    return hasattr(type(value), "columns") and hasattr(type(value), "__getitem__")


def _dtype(value: Any) -> DType | None:
    """Return the dtype of an array, and None for anything else."""
    if isinstance(value, array.array | memoryview):
        return numpy.asarray(value).dtype
    # A model may have a dtype, and still hold arrays of others.
    is_array = (
        hasattr(value, "shape") or hasattr(value, "get_shape") or hasattr(type(value), "type")
    )
    if _is_table(value) or not (is_array or foreign_parts(value) is not None):
        return None
    with suppress(TypeError):  # It has no NumPy equivalent, so it is not double.
        if (foreign := foreign_dtype(value)) is not None:
            return foreign
    dtype = getattr(value, "dtype", None)
    # pandas' nullable and sparse types.
    dtype = getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", dtype))
    return dtype if isinstance(dtype, numpy.dtype) else None


def _parts(value: Any, dtype: DType | None) -> Iterator[tuple[str, object]]:
    """Yield what `value` holds, each with the step that leads to it."""
    if dtype is not None:
        for field in dtype.names or ():
            yield f"[{field!r}]", value[field]
        if dtype.kind == "O" and hasattr(type(value), "iloc"):
            yield ".values", value.values
        elif dtype.kind == "O" and isinstance(value, numpy.ndarray):
            yield from (
                (str(list(index or [()])), item) for index, item in numpy.ndenumerate(value)
            )
    elif (parts := foreign_parts(value)) is not None:
        yield from parts
    elif _is_table(value):
        yield from ((f"[{name!r}]", column) for name, column in _columns(value))
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield f"[{reprlib.repr(key)}]", item
    elif isinstance(value, tuple) and hasattr(value, "_fields"):
        yield from ((f".{field}", getattr(value, field)) for field in value._fields)
    elif isinstance(value, Collection) and not hasattr(value, "shape"):
        yield from ((f"[{position}]", item) for position, item in enumerate(value))
        yield from _attributes(value)
    else:
        yield from _attributes(value)


def _columns(table: Any) -> Iterable[tuple[object, object]]:
    # Not by name where it can be helped: pandas answers a repeated name with another table.
    if hasattr(type(table), "items"):
        return table.items()  # type: ignore[no-any-return]
    if hasattr(type(table), "column_names"):
        return zip(table.column_names, table.columns, strict=True)
    return ((name, table[name]) for name in table.columns)


def _attributes(value: object) -> Iterator[tuple[str, object]]:
    yield from ((f".{key}", item) for key, item in getattr(value, "__dict__", {}).items())
    for cls in type(value).__mro__:
        for key, slot in vars(cls).items() if hasattr(cls, "__slots__") else ():
            if isinstance(slot, MemberDescriptorType):
                yield f".{key}", getattr(value, key, None)
