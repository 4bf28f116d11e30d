"""Noticing where double comes from, while a trace runs."""

import functools
import sys
import threading
import weakref
from collections.abc import Iterable, Iterator
from itertools import islice
from types import BuiltinFunctionType, FrameType, FunctionType, MethodType
from typing import Any, Protocol

from numpy import generic, ndarray

from npcompat._code_tag import is_instrumented
from npcompat._narrow import SINGLE_OF
from npcompat._ownership import is_installed
from npcompat._policy import current
from npcompat._types import NUMPY_VALUES

# So many items of a list, tuple or dict are searched for doubles.
_ITEMS_SEARCHED = 32
_MOST_WATCHES = 1 << 16


class Record(Protocol):
    replaced_numpy: bool

    def add(self, frame: FrameType, operands: list[str], doubles: list[Any]) -> None: ...


#: The traces that are running. Instrumented operators and methods do not narrow during one.
TRACES: list[Record] = []

# The double arrays that are accounted for, by the id of the array that owns their memory.
_known: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
_lock = threading.RLock()
_latest = threading.local()


def _doubles(values: Iterable[Any], depth: int = 2) -> Iterator[Any]:
    for value in values:
        kind = type(value)  # not isinstance, which would wake lazy proxies
        if issubclass(kind, NUMPY_VALUES):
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
    return str(value.dtype) if issubclass(type(value), NUMPY_VALUES) else type(value).__name__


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
    _latest.scalar = result if isinstance(result, generic) else None
    made = [value for value in _doubles([result]) if _is_new(value)]
    if made:
        given = list(_doubles(operands))
        unexplained = [x for x in given if isinstance(x, ndarray) and _is_new(x)]
        _account(made, [*map(_describe, operands)] if unexplained or not given else None)
        _account(unexplained, None)
    return result


def accounted(result: Any) -> Any:
    """Return the result of a marked expression, which is meant to be double and is no origin."""
    _account(list(_doubles([result])), None)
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


@functools.lru_cache(maxsize=_MOST_WATCHES)
def watch(place: str) -> Watch:
    return Watch()


def _module_of(value: Any) -> object:
    if issubclass(type(value), FunctionType | MethodType | BuiltinFunctionType | type):
        return getattr(value, "__module__", None)
    return type(value).__module__
