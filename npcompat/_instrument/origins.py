"""The record of where double comes from, kept while a trace runs."""

import json
import linecache
import os
import sys
import threading
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from types import BuiltinFunctionType, FrameType, FunctionType, MethodType
from typing import Any

import numpy
from numpy import ndarray

from npcompat._instrument.originals import file_of, is_instrumented
from npcompat._instrument.wording import counted, printable, short_path, size
from npcompat._narrow import SINGLE_OF
from npcompat._ownership import is_installed
from npcompat._policy import current

_NUMPY_VALUES = (ndarray, numpy.generic)
# So many items of a list, tuple or dict are searched for doubles.
_ITEMS_SEARCHED = 32


@dataclass
class Origin:
    """An expression that made double values from operands that were not double."""

    file: str
    line: int
    column: int
    expression: str
    operands: list[str]
    dtype: str
    count: int = 0
    bytes: int = 0


class Trace:
    """The origins of double that a trace has found so far."""

    def __init__(self, spool: Path | None = None) -> None:
        self._origins: dict[tuple[object, ...], Origin] = {}
        self._spool, self._reader = spool, os.getpid()
        self._process = self._reader

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_origins": {}}

    @property
    def origins(self) -> list[Origin]:
        """The origins, those that made the most bytes first."""
        merged: dict[tuple[object, ...], Origin] = {}
        rows = [asdict(origin) for origin in list(self._origins.values())]
        for file in self._spool.glob("*.json") if self._spool else ():
            rows += json.loads(file.read_bytes())
        for row in rows:
            found = Origin(**row)
            origin = merged.setdefault(
                (found.file, found.line, found.column, found.expression), found
            )
            if origin is not found:
                origin.count += found.count
                origin.bytes += found.bytes
        return sorted(merged.values(), key=lambda x: (-x.bytes, x.file, x.line, x.column))

    def __repr__(self) -> str:
        origins = self.origins
        if not origins:
            return "No origin of float64 was found."
        lines = [f"float64 comes from {counted(len(origins), 'place')}, the largest first:"]
        for origin in origins:
            lines += [
                "",
                f"{short_path(origin.file)}:{origin.line}: {printable(origin.expression)}",
                f"    ({', '.join(origin.operands)}) -> {origin.dtype}, "
                f"{counted(origin.count, 'time')}, {size(origin.bytes)}",
            ]
        return "\n".join(lines)

    def add(self, frame: FrameType, operands: list[str], doubles: list[Any]) -> None:
        if self._process != os.getpid():
            self._process, self._origins = os.getpid(), {}
        code = frame.f_code
        key = (
            file_of(code),
            code.co_firstlineno,
            code.co_qualname,
            frame.f_lineno,
            frame.f_lasti,
        )
        if key not in self._origins:
            self._origins[key] = Origin(*_position(frame), operands, doubles[0].dtype.name)
        self._origins[key].count += 1
        self._origins[key].bytes += sum(value.nbytes for value in doubles)
        if self._spool and self._process != self._reader:
            # A pool kills its workers without notice, so each keeps its file up to date.
            draft = self._spool / str(self._process)
            draft.write_text(json.dumps([asdict(origin) for origin in self._origins.values()]))
            draft.replace(draft.with_suffix(".json"))


#: The traces that are running. Instrumented operators and methods do not narrow during one.
TRACES: list[Trace] = []

# The double arrays that are accounted for, by the id of the array that owns their memory.
_known: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
_lock = threading.RLock()
_latest = threading.local()


def _position(frame: FrameType) -> tuple[str, int, int, str]:
    """Return the file, line, column and text of the expression that `frame` is evaluating."""
    file = file_of(frame.f_code)
    first, last, start, end = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    first = first or frame.f_lineno
    lines = [
        linecache.getline(file, number, frame.f_globals).encode()
        for number in range(first, (last or first) + 1)
    ]
    lines[-1] = lines[-1][:end]  # columns count bytes of UTF-8
    lines[0] = lines[0][start:]
    return (
        file,
        first,
        start or 0,
        " ".join(line.decode(errors="replace").strip() for line in lines),
    )


def _doubles(values: Iterable[Any], depth: int = 2) -> Iterator[Any]:
    for value in values:
        kind = type(value)  # not isinstance, which would wake lazy proxies
        if issubclass(kind, _NUMPY_VALUES):
            if type(value.dtype) in SINGLE_OF:
                yield value
        elif depth and issubclass(kind, list | tuple | dict):
            base: Any = next(each for each in (list, tuple, dict) if issubclass(kind, each))
            items = dict.values(value) if base is dict else base.__iter__(value)
            yield from _doubles(list(islice(items, _ITEMS_SEARCHED)), depth - 1)


def _owner(array: Any) -> Any:
    while isinstance(array.base, ndarray):
        array = array.base
    return array


def _is_new(value: Any) -> bool:
    return not isinstance(value, ndarray) or id(_owner(value)) not in _known


def _describe(value: Any) -> str:
    return str(value.dtype) if issubclass(type(value), _NUMPY_VALUES) else type(value).__name__


def _account(doubles: list[Any], operands: list[str] | None) -> None:
    """Mark `doubles` as known, and with `operands` report the caller's expression as an origin."""
    frame: FrameType | None = sys._getframe()
    while frame and not is_instrumented(frame.f_code):
        frame = frame.f_back
    with _lock:
        if doubles and frame and operands is not None and not current().allow:
            for trace in TRACES:
                trace.add(frame, operands, doubles)
        for value in doubles:
            if isinstance(value, ndarray):
                _known[id(_owner(value))] = _owner(value)


def observe(operands: tuple[Any, ...], result: Any) -> Any:
    """Account for the result of an operator or an array method, and return it."""
    _latest.scalar = result if isinstance(result, numpy.generic) else None
    made = [value for value in _doubles([result]) if _is_new(value)]
    if made:
        given = list(_doubles(operands))
        unexplained = [x for x in given if isinstance(x, ndarray) and _is_new(x)]
        _account(made, [*map(_describe, operands)] if unexplained or not given else None)
        _account(unexplained, None)
    return result


class Watch:
    """Watches one call, attribute or subscript for double that enters from a library."""

    def __init__(self) -> None:
        self._operands: dict[int, tuple[str, bool]] = {}
        self._module: object = None

    def source(self, value: Any) -> Any:
        """Note the function that is called."""
        self._module = _module_of(value)
        return value

    def container(self, value: Any) -> Any:
        """Note the object whose attribute or item is read."""
        return self.source(self.operand(0, value))

    def operand(self, position: int, value: Any) -> Any:
        inherited = any(not isinstance(x, ndarray) or not _is_new(x) for x in _doubles([value]))
        self._operands[position] = _describe(value), inherited
        return value

    def result(self, value: Any) -> Any:
        made = [each for each in _doubles([value]) if _is_new(each)]
        if made and not self._is_library():
            made = [each for each in made if isinstance(each, ndarray)]  # scalars leave no trail
        if made and value is not getattr(_latest, "scalar", None):
            operands = list(self._operands.values())
            inherited = any(is_double for _, is_double in operands)
            _account(made, None if inherited else [description for description, _ in operands])
        return value

    def _is_library(self) -> bool:
        name = str(self._module)
        if name.partition(".")[0] in sys.stdlib_module_names:
            return False  # containers, copies and the like pass on what they were given
        file = getattr(sys.modules.get(name), "__file__", None)
        return isinstance(file, str) and is_installed(file)


def _module_of(value: Any) -> object:
    if issubclass(type(value), FunctionType | MethodType | BuiltinFunctionType | type):
        return getattr(value, "__module__", None)
    return type(value).__module__
