"""What instrumented calls do at run time: array methods, and NumPy's classes that hold double.

The results of all other calls may be views, and are never narrowed.
"""

import ast
import importlib
from collections.abc import Callable
from functools import cache, partial
from types import BuiltinMethodType, MethodDescriptorType, MethodType
from typing import Any

import numpy
from numpy import ndarray

from npcompat._instrument import imports, origins
from npcompat._narrow import SINGLE_OF, is_single, rounded, settle
from npcompat._policy import current
from npcompat._rules.general import single_for
from npcompat._wrap import wrapped

Call = Callable[..., Any]

#: Methods that take the arguments of NumPy's function, whose single-precision path is better.
AS_FUNCTIONS = frozenset(
    {"cumprod", "cumsum", "dot", "mean", "prod", "searchsorted", "std", "sum", "trace", "var"}
)
#: Methods whose new result has the dtype of their array.
SAME_DTYPE = frozenset(
    {"byteswap", "compress", "conj", "conjugate", "copy", "flatten", "max", "min", "repeat"}
    | {"round", "take"}
    | {"anom", "compressed", "filled", "ptp"}  # of masked arrays and matrices
)
#: Methods whose arguments can widen the result.
PROMOTING = frozenset({"astype", "choose", "clip"})
_METHODS = AS_FUNCTIONS | SAME_DTYPE | PROMOTING

_CLASS_NAMES = frozenset(
    {"cdouble", "complex128", "complex_", "double", "float64", "float_"}
    | {"MaskedArray", "masked_array", "matrix", "ndarray", "recarray"}
)
_IMPORTER_NAMES = frozenset({"__import__", "import_module", "importorskip"})
_NUMPY_VALUES = (ndarray, numpy.generic)


def may_need_substitute(function: ast.expr, meaning: str | None) -> bool:
    """Return whether a call of `function`, whose dotted name may be known, is worth a look."""
    package = (meaning or "").partition(".")[0]
    if meaning and package in ("numpy", "npcompat", "builtins", "math", "<defined>"):
        name = meaning.rpartition(".")[2]
        unbound_method = ".ndarray." in meaning
        is_attribute = package == "<defined>" and isinstance(function, ast.Attribute)
        if not is_attribute:
            return unbound_method or name in _CLASS_NAMES or name in _IMPORTER_NAMES
    if isinstance(function, ast.Attribute):
        name = function.attr
        # Attributes such as `self.dtype` and `x.dtype.type` often hold float64 itself.
        holds_type = any(word in name.lower() for word in ("type", "float", "real", "poly"))
        return holds_type or name in _METHODS or name in _CLASS_NAMES or name in _IMPORTER_NAMES
    return True


def substitute(function: Any) -> Any:
    """Return what to call in place of `function`, which is usually `function` itself."""
    kind = type(function)
    if kind is BuiltinMethodType or kind is MethodType:
        owner = function.__self__
        is_usual = type(owner) is ndarray and not current().allow and not origins.TRACES
        if is_usual and kind is BuiltinMethodType and function.__name__ in AS_FUNCTIONS:
            return MethodType(_single_path(function.__name__), owner)
        if isinstance(owner, _NUMPY_VALUES):
            return _for_method(function, owner)
        return partial(_imported, function) if function is __import__ else function
    if kind is MethodDescriptorType:
        return partial(_unbound, function) if function.__objclass__ is ndarray else function
    if function is importlib.import_module or _is_importorskip(function):
        return partial(_imported, function)
    if not _follows_policy():
        return function
    if kind is type:
        return _for_class(function)
    return _narrowing(function) if _is_polynomial(kind) else function


@cache
def _single_path(name: str) -> Call:
    off: Call = wrapped(getattr(numpy, name)).off
    return off


def _follows_policy() -> bool:
    return not current().allow or bool(origins.TRACES)


def _is_importorskip(function: Any) -> bool:
    return type(function).__module__ == "_pytest.outcomes" or (
        type(function) is type(substitute) and function.__name__ == "importorskip"
    )


def _imported(importer: Call, *args: Any, **kwargs: Any) -> Any:
    return imports.counterpart_module(importer(*args, **kwargs))


def _is_polynomial(kind: type) -> bool:
    return kind is numpy.poly1d or str(kind.__module__).startswith("numpy.polynomial.")


def _for_method(method: Any, array: Any) -> Any:
    name = getattr(method, "__name__", None)
    if name not in _METHODS or not _follows_policy():
        return method
    if type(array) is not ndarray:
        if type(method) is MethodType and not imports.is_numpy(method.__module__ or ""):
            return method  # a subclass's own method
        # NumPy's function would call an override, where `super().sum()` must not.
        if getattr(array, name) != method:
            return _narrowing(method, array)
    if name in SAME_DTYPE:
        return _narrowing(method, array) if type(array.dtype) in SINGLE_OF else method
    if origins.TRACES and not (name in AS_FUNCTIONS and is_single(array)):
        return _narrowing(method, array)
    if name in AS_FUNCTIONS and not current().allow and (type(array) is ndarray or name != "dot"):
        return MethodType(_single_path(name), array)
    return partial(_astype, method, array) if name == "astype" else _narrowing(method, array)


def _unbound(method: Any, array: Any, /, *args: Any, **kwargs: Any) -> Any:
    return substitute(method.__get__(array))(*args, **kwargs)


def _astype(method: Call, array: Any, /, *args: Any, **kwargs: Any) -> Any:
    if len(args) == 1 and not kwargs.keys() - {"order", "subok"}:
        if (single := single_for(args[0])) and array.dtype.kind in "biufc":
            return method(single, **kwargs)
    elif len(args) == 1 and kwargs.keys() == {"copy"} and is_single(array):
        return method(single_for(args[0]) or args[0], **kwargs)
    return _settled(method, (array,), *args, **kwargs)


def _for_class(kind: type) -> Any:
    if kind is numpy.float64 or kind is numpy.complex128:
        return _narrowing(kind)
    if kind is ndarray or kind is numpy.recarray:
        return _narrowing(kind) if origins.TRACES else partial(_allocated, kind)
    is_numpy_array = issubclass(kind, ndarray) and kind.__name__ in _CLASS_NAMES
    return _narrowing(kind) if is_numpy_array and imports.is_numpy(kind.__module__) else kind


def _allocated(kind: Call, shape: Any, dtype: Any = None, *args: Any, **kwargs: Any) -> Any:
    """Make an uninitialised array; one over a buffer is as it is described."""
    if not args and kwargs.keys() <= {"order"}:
        dtype = single_for(float if dtype is None else dtype) or dtype
    return kind(shape, dtype, *args, **kwargs)


def _narrowing(function: Call, *owner: Any) -> Call:
    return partial(_observed if origins.TRACES else _settled, function, owner)


def _settled(function: Call, owner: tuple[Any, ...], /, *args: Any, **kwargs: Any) -> Any:
    result = function(*args, **kwargs)
    if not isinstance(result, _NUMPY_VALUES):
        return result
    if function is numpy.float64 or function is numpy.complex128:
        return rounded(result)  # a request to convert, even of an array that is double already
    return settle(result, owner + args, kwargs)


def _observed(function: Call, owner: tuple[Any, ...], /, *args: Any, **kwargs: Any) -> Any:
    return origins.observe((*owner, *args, *kwargs.values()), function(*args, **kwargs))
