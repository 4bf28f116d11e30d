"""What instrumented calls do at run time. They go by the called object, never by its spelling.

Array methods and NumPy's classes follow the policy, and `adapters` lists more. The results of all
other calls may be views, and are never narrowed.
"""

import operator
import sys
from functools import cache, partial
from types import BuiltinMethodType, FunctionType, MethodDescriptorType, MethodType
from typing import Any

import numpy
from numpy import ndarray

from npcompat._instrument.runtime import adapters, imports, operators, origins
from npcompat._narrow import SINGLE_OF, is_single, rounded, settle
from npcompat._policy import current
from npcompat._rules.general import single_for
from npcompat._types import NUMPY_VALUES, Arguments, Call, Rule
from npcompat._wrap import wrapped
from npcompat._wrap.function import Function

#: Methods that take the arguments of NumPy's function, and so can go by its rule.
AS_FUNCTIONS = frozenset(
    {"clip", "cumprod", "cumsum", "dot", "max", "mean", "min", "prod", "round", "searchsorted"}
    | {"std", "sum", "trace", "var"}
)
#: Methods whose new result has the dtype of their array.
SAME_DTYPE = frozenset(
    {"byteswap", "compress", "conj", "conjugate", "copy", "flatten", "repeat", "take"}
    | {"anom", "compressed", "filled", "ptp"}  # of masked arrays and matrices
)
METHODS = AS_FUNCTIONS | SAME_DTYPE | {"astype", "choose"}

_MOST_CLASSES = 4096


def callee(function: Any) -> Any:
    """Return what to call in place of `function`, which is usually `function` itself."""
    kind = type(function)
    if kind is BuiltinMethodType:
        name = function.__name__
        if name not in _NAMES:
            return function
        if name in _BY_RULE and type(function.__self__) is ndarray and not origins.TRACES:
            return function if current().allow else MethodType(_rule(name), function.__self__)
    elif kind is MethodType:
        inner = function.__func__
        if type(inner) is not FunctionType or inner.__name__ not in _NAMES:
            return function
    elif kind in _named:
        if function.__name__ not in _FUNCTION_NAMES:
            return function
    elif kind in _ordinary:
        return function
    return _substitute(function)


def _substitute(function: Any) -> Any:
    if (adapted := adapt(function, callee)) is not function:
        return adapted
    if is_array_method(function):
        return _for_method(function, function.__self__) if _follows_policy() else function
    rule = _NUMPY_CALLS.rule_for(function)
    return rule(function) if rule and _follows_policy() else function


def adapt(function: Any, substitute: Rule) -> Any:
    """Return what both marked and unmarked code call in place of `function`."""
    if rule := _IMPORTERS.rule_for(function):
        return rule(function)
    if _is_unbound_method(function):
        return partial(_bound_first, function, substitute)
    rule = _ADAPTERS.rule_for(function)
    return rule(function) if rule and not current().allow else function


def is_instance(function: Call, value: Any, kinds: Any) -> Any:
    """Call `isinstance`, which is too common to look up unless `value` is NumPy's."""
    return (callee(function) if issubclass(type(value), NUMPY_VALUES) else function)(value, kinds)


def attribute(owner: Any, name: str) -> Any:
    value = getattr(owner, name)
    return value if current().allow else adapters.ATTRIBUTES[name](owner, value)


def _follows_policy() -> bool:
    return not current().allow or bool(origins.TRACES)


# Finding the rule for an object

# Classes whose instances are known by a `__name__`, and those whose instances need nothing.
_named: set[type] = {FunctionType, type}
_ordinary: set[type] = set()


def _own_name(function: Any) -> str:
    kind = type(function)
    if kind in (FunctionType, BuiltinMethodType, MethodDescriptorType):
        return str(function.__name__)
    if kind is MethodType:
        return _own_name(function.__func__)
    if issubclass(kind, (type, Function)):
        if len(_named) < _MOST_CLASSES:
            _named.add(kind)
        return str(function.__name__)
    if len(_ordinary) < _MOST_CLASSES and not any(
        base.__name__ in _CALLABLE_CLASSES for base in kind.__mro__
    ):
        _ordinary.add(kind)
    return "__call__"


class _Table:
    """Rules for objects that are named by where they can be found, once that has been imported."""

    def __init__(self, rules: dict[str, Rule]) -> None:
        self.places: dict[str, list[tuple[str, Rule]]] = {}
        for path, rule in rules.items():
            place, _, name = path.rpartition(".")
            self.places.setdefault(name, []).append((place, rule))

    def rule_for(self, function: Any) -> Rule | None:
        name = _own_name(function)
        for place, rule in self.places.get(name, ()):
            if place in sys.modules:
                found = vars(sys.modules[place]).get(name)
                if found is (function.original if isinstance(function, Function) else function):
                    return rule
            elif (owner := _class_at(place)) and _belongs_to(function, owner, name):
                return rule
        return None


def _class_at(place: str) -> Any:
    module, _, name = place.rpartition(".")
    return vars(sys.modules[module]).get(name) if sys.modules.get(module) else None


def _belongs_to(function: Any, owner: type, name: str) -> bool:
    if name == "__call__":
        return issubclass(type(function), owner)
    if type(function) is MethodType:
        return function.__func__ is getattr(owner, name, None)
    if type(function) is not BuiltinMethodType:
        return False
    bound_to: Any = function.__self__  # a class, for a class method or a method of its metaclass
    return issubclass(type(bound_to), owner) or (
        issubclass(type(bound_to), type) and issubclass(bound_to, owner)
    )


def _is_unbound_method(function: Any) -> bool:
    """Return whether this is a method taken from its class, as in `ndarray.sum(x)`."""
    if type(function) is MethodDescriptorType:
        return function.__name__ in _NAMES
    if type(function) is not FunctionType:
        return False
    name = function.__name__
    owners = [_class_at(place) for place, _ in _ADAPTERS.places.get(name, ())]
    return any(isinstance(x, type) and getattr(x, name, None) is function for x in owners)


def _bound_first(method: Any, substitute: Rule, /, *args: Any, **kwargs: Any) -> Any:
    if not args or args[0] is None:
        return method(*args, **kwargs)
    return substitute(method.__get__(args[0]))(*args[1:], **kwargs)


# Array methods


def is_array_method(function: Any) -> bool:
    """Return whether this is one of NumPy's own methods that make new data, bound to a value."""
    kind = type(function)
    return (
        (kind is BuiltinMethodType or kind is MethodType)
        and issubclass(type(function.__self__), NUMPY_VALUES)
        and _own_name(function) in METHODS
        and (kind is BuiltinMethodType or imports.is_numpy(function.__module__ or ""))
    )


@cache
def _rule(name: str) -> Call:
    off: Call = wrapped(getattr(numpy, name)).off
    if name != "clip":
        return off

    def clip(array: Any, min: Any = None, max: Any = None, *args: Any, **kwargs: Any) -> Any:
        return off(array, min, max, *args, **kwargs)  # the function needs both bounds

    return clip


def _for_method(method: Any, array: Any) -> Any:
    name = method.__name__
    # NumPy's function would call an override, where `super().sum()` must not.
    if type(array) is not ndarray and (name == "dot" or getattr(array, name) != method):
        return _narrowing(method, array)
    if name in SAME_DTYPE:
        return _narrowing(method, array) if type(array.dtype) in SINGLE_OF else method
    if origins.TRACES and not (name in AS_FUNCTIONS and is_single(array)):
        return _narrowing(method, array)
    if name in AS_FUNCTIONS and not current().allow and not _has_own_arguments(array, name):
        return MethodType(_rule(name), array)
    return partial(_astype, method, array) if name == "astype" else _narrowing(method, array)


def _has_own_arguments(array: Any, name: str) -> bool:
    return type(array) is not ndarray and name in ("max", "min")  # a masked array's `fill_value`


def _astype(method: Call, array: Any, /, *args: Any, **kwargs: Any) -> Any:
    if len(args) == 1 and not kwargs.keys() - {"order", "subok"}:
        if (single := single_for(args[0])) and array.dtype.kind in "biufc":
            return method(single, **kwargs)
    elif len(args) == 1 and kwargs.keys() == {"copy"} and is_single(array):
        return method(single_for(args[0]) or args[0], **kwargs)
    return _settled(method, (array,), *args, **kwargs)


# Other callables


def _narrowing(function: Call, *owner: Any) -> Call:
    return partial(_observed if origins.TRACES else _settled, function, owner)


def _settled(function: Call, owner: Arguments, /, *args: Any, **kwargs: Any) -> Any:
    result = function(*args, **kwargs)
    if not isinstance(result, NUMPY_VALUES):
        return result
    if function is numpy.float64 or function is numpy.complex128:
        return rounded(result)  # a request to convert, even of an array that is double already
    return settle(result, owner + args, kwargs)


def _observed(function: Call, owner: Arguments, /, *args: Any, **kwargs: Any) -> Any:
    return origins.observe((*owner, *args, *kwargs.values()), function(*args, **kwargs))


def _allocating(kind: Call) -> Call:
    def allocate(shape: Any, dtype: Any = None, *args: Any, **kwargs: Any) -> Any:
        if not args and kwargs.keys() <= {"order"}:  # an array over a buffer is as it is described
            dtype = single_for(float if dtype is None else dtype) or dtype
        return kind(shape, dtype, *args, **kwargs)

    return _narrowing(kind) if origins.TRACES else allocate


def _as_operator(function: Call) -> Call:
    count = 1 if function is abs else 2

    def call(*args: Any, **kwargs: Any) -> Any:
        if kwargs or len(args) != count:
            return function(*args, **kwargs)
        return operator.call(*operators.builtin(function, count)(*args))

    return call


def _importing(importer: Call) -> Call:
    return lambda *args, **kwargs: imports.counterpart_module(importer(*args, **kwargs))


_ADAPTERS = _Table(adapters.CALLS)
_IMPORTERS = _Table(
    dict.fromkeys(
        ["builtins.__import__", "importlib.import_module", "pytest.importorskip"], _importing
    )
)
_NUMPY_CALLS = _Table(
    dict.fromkeys(["builtins.abs", "builtins.divmod", "builtins.pow"], _as_operator)
    | dict.fromkeys(["numpy.ndarray", "numpy.recarray"], _allocating)
    | dict.fromkeys(["numpy.float64", "numpy.complex128", "numpy.matrix"], _narrowing)
    | dict.fromkeys(["numpy.ma.MaskedArray", "numpy.poly1d.__call__"], _narrowing)
    | {"numpy.polynomial._polybase.ABCPolyBase.__call__": _narrowing}
)
_TABLES = (_ADAPTERS, _IMPORTERS, _NUMPY_CALLS)
_FUNCTION_NAMES = frozenset(name for table in _TABLES for name in table.places)
_NAMES = _FUNCTION_NAMES | METHODS
_BY_RULE = AS_FUNCTIONS - _ADAPTERS.places.keys()
_CALLABLE_CLASSES = frozenset(
    # The class that ctypes offers as `_CFuncPtr` calls itself `CFuncPtr`.
    spelling
    for table in _TABLES
    for place, _ in table.places.get("__call__", ())
    for spelling in (place.rpartition(".")[2], place.rpartition(".")[2].lstrip("_"))
)


def may_be_replaced(path: str) -> bool:
    """Return whether `callee` may replace the function that is found at `path`."""
    place, _, name = path.rpartition(".")
    if place == "numpy":
        found = vars(numpy).get(name)
        is_function = callable(found) and not isinstance(found, type)
        return not is_function or getattr(found, "__name__", None) in _FUNCTION_NAMES
    return any(place == each for table in _TABLES for each, _ in table.places.get(name, ()))
