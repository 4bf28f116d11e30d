"""Taking any value apart into named arrays and pieces of text."""

import dataclasses
import enum
import numbers
import pickle
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import numpy

from npcompat._ownership import is_installed
from npcompat._trial import thresholds
from npcompat._trial.records import Line
from npcompat._types import Array


class Unread(str):
    """Stands for a value that cannot be compared, and says what it is."""


class Raw(bytes):
    """Bytes of no known format."""


@dataclasses.dataclass
class Pixels:
    """An image or a sound: whole numbers that were rounded from floats."""

    levels: Array


Leaf = Array | str | Raw | Pixels

_ANY_NUMBER = (numbers.Number, numpy.number, numpy.bool)
_SEQUENCES = (list, tuple, deque)
_LABELS = ("datetime", "uuid", "pathlib")
_DEEPEST = 40


def is_own_module(module: object) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    return isinstance(file, str) and (file == "<stdin>" or not is_installed(file))


def _is_array_like(value: object) -> bool:
    kind = type(value)
    is_lazy = kind.__module__.partition(".")[0] in ("h5py", "dask", "zarr")
    return not is_lazy and (hasattr(kind, "__array__") or hasattr(kind, "tocoo"))


def _is_record(value: object) -> bool:
    """Return whether an object is no more than its attributes, as the program's own are."""
    kind = type(value)
    return (
        isinstance(value, SimpleNamespace)
        or dataclasses.is_dataclass(kind)
        or is_own_module(sys.modules.get(kind.__module__))
    )


def is_data(value: object) -> bool:
    plain = (str, *_ANY_NUMBER, *_SEQUENCES, Mapping, set, frozenset)
    return isinstance(value, plain) or _is_array_like(value) or _is_record(value)


def _attributes(value: object) -> dict[str, object]:
    slots = [name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ())]
    found = {name: getattr(value, name, None) for name in slots if not name.startswith("__")}
    return found | getattr(value, "__dict__", {})


def leaves(
    name: str, value: Any, any_object: bool = False, within: tuple[int, ...] = ()
) -> Iterator[tuple[str, Leaf]]:
    """Yield the parts of `value`. Other libraries' objects count only with `any_object`."""
    if id(value) in within:
        return
    if len(within) > _DEEPEST:
        yield name, Unread("nested too deeply")
    elif isinstance(value, Unread | Raw | Pixels):
        yield name, value
    elif value is None or isinstance(value, str | bytes | enum.Enum | range):
        yield name, str(value)
    elif isinstance(value, _ANY_NUMBER) and not isinstance(value, numpy.timedelta64):
        array = numpy.asarray(value)
        yield name, str(value) if array.dtype == object else array
    elif type(value) is numpy.ndarray and value.dtype != object and not value.dtype.names:
        is_extended = value.dtype.kind == "V" and value.dtype.type is not numpy.void
        yield name, value.astype(numpy.float32) if is_extended else value
    elif type(value).__module__.partition(".")[0] in _LABELS:
        yield name, str(value)
    else:
        for suffix, part in _parts(value, any_object):
            yield from leaves(name + suffix, part, False, (*within, id(value)))


def _parts(value: Any, any_object: bool) -> Iterator[tuple[str, object]]:
    if isinstance(value, numpy.ma.MaskedArray):
        yield "", numpy.asarray(numpy.ma.filled(value, numpy.zeros(1, value.dtype)[0]))
        yield ".mask", numpy.ma.getmaskarray(value)
    elif isinstance(value, numpy.ndarray | numpy.generic):
        array: Array = numpy.asarray(value)
        if array.dtype.names:
            yield from ((f"[{field!r}]", array[field]) for field in array.dtype.names)
        else:
            yield "", array.tolist() if array.dtype == object else array
    elif isinstance(value, Mapping):
        if all(isinstance(key, str) for key in value):
            yield from ((f"[{str(key)!r}]", item) for key, item in value.items())
        else:  # floats as keys differ by their rounding
            yield from ((".keys()", list(value)), (".values()", list(value.values())))
    elif isinstance(value, set | frozenset):
        are_real = all(isinstance(x, numbers.Real) for x in value)
        yield "", sorted(value, key=None if are_real else repr)
    elif isinstance(value, _SEQUENCES):
        yield from _items(list(value))
    elif _is_array_like(value):
        yield from _columns(value)
    elif any_object or _is_record(value):
        yield from ((f".{key}", item) for key, item in _attributes(value).items())


def _items(items: list[Any]) -> Iterator[tuple[str, object]]:
    """Yield a long list of like things as one array, or one list for each field."""
    if len(items) >= thresholds.SERIES_LENGTH:
        first, kinds = items[0], set(map(type, items))
        if all(issubclass(kind, _ANY_NUMBER) for kind in kinds) or kinds == {str}:
            array = numpy.array(items) if kinds != {str} else None
            if array is None or array.dtype != object:
                yield "", "\n".join(items) if array is None else array
                return
        elif kinds == {dict} and all(x.keys() == first.keys() for x in items):
            yield from ((f"[:][{key!r}]", [x[key] for x in items]) for key in first)
            return
        elif kinds <= {list, tuple} and len(set(map(len, items))) == 1 and len(first) < len(items):
            yield from ((f"[:][{k}]", [x[k] for x in items]) for k in range(len(first)))
            return
        elif kinds == {numpy.ndarray} and len({(x.shape, x.dtype.kind) for x in items}) == 1:
            yield "", numpy.stack(items)
            return
    yield from ((f"[{position}]", item) for position, item in enumerate(items))


def _columns(value: Any) -> Iterator[tuple[str, object]]:
    """Yield the arrays of a data frame, a sparse matrix or a tensor."""
    try:
        if hasattr(value, "columns") and hasattr(value, "iloc"):
            # By position, as labels can repeat, and can be floats.
            parts = [(".columns", value.columns)]
            for position, (label, column) in enumerate(value.items()):
                is_name = isinstance(label, str) and value.columns.is_unique
                parts.append((f"[{label!r}]" if is_name else f".iloc[:, {position}]", column))
        elif hasattr(value, "data_vars"):
            parts = [(f"[{key!r}]", column) for key, column in value.variables.items()]
        elif hasattr(value, "tocoo"):
            entries = value.tocsr().sorted_indices().tocoo()
            parts = [(".data", entries.data), (".row", entries.row), (".col", entries.col)]
        else:
            parts = [("", value.detach().cpu() if hasattr(value, "detach") else value)]
        if hasattr(value, "iloc"):
            parts.append((".index", value.index))
        arrays = [(suffix, numpy.asarray(part)) for suffix, part in parts]
    except Exception:  # whatever another library's object may raise
        yield "", Unread(f"a {type(value).__name__}")
    else:
        yield from arrays


class Store:
    """A file to which a trial's process adds values as it goes."""

    def __init__(self, path: Path) -> None:
        self._path, self.count = path, 0
        self._file: IO[bytes] | None = None

    def add(self, name: str, value: object, line: Line | None, any_object: bool = False) -> None:
        self._file = self._file or self._path.open("ab")
        try:
            parts = list(leaves(name, value, any_object))
        except Exception:  # whatever another library's object may raise, as a closed file does
            parts = [(name, Unread(f"a {type(value).__name__}"))]
        for part, leaf in parts:
            pickle.dump((part, leaf, line), self._file, protocol=5)
            self.count += 1
        self._file.flush()  # or a fork would write it again

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None


def stored(path: Path) -> Iterator[tuple[str, Leaf, Line | None]]:
    with suppress(FileNotFoundError, EOFError, pickle.UnpicklingError), path.open("rb") as file:
        while True:
            yield pickle.load(file)
