"""What instrumented calls do at run time. They go by the called object, never by its spelling.

Array methods and NumPy's classes follow the policy, and `adapters` lists more. The results of all
other calls may be views, and are never narrowed.
"""

import operator
import sys
from collections import deque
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

#: Their methods are always called as they are.
CONTAINERS = frozenset({str, list, dict, set, tuple, deque})

_SINGLE_SCALARS = frozenset({numpy.float32, numpy.complex64})
_FLOATS = frozenset({float, numpy.float32})
_FEW_ITEMS = 8  # no fewer than the adapter of `max` and `min` looks through
_MOST_CLASSES = 4096


def callee(function: Any) -> Any:
    """Return what to call in place of `function`, which is usually `function` itself."""
    kind = type(function)
    if kind is BuiltinMethodType:
        owner = function.__self__
        if type(owner) in CONTAINERS or (name := function.__name__) not in _NAMES:
            return function
        if type(owner) is ndarray and name in _UNADAPTED_METHODS:
            if name in AS_FUNCTIONS and not origins.TRACES:
                return function if current().allow else MethodType(_rule(name), owner)
            if name in SAME_DTYPE and type(owner.dtype) not in SINGLE_OF:
                return function
            return _for_method(function, owner) if _follows_policy() else function
    elif kind is MethodType:
        inner = function.__func__
        if type(inner) is FunctionType:
            if inner.__name__ not in _NAMES:
                return function
        elif type(inner) in _ordinary:  # a compiled method, such as a random generator's
            return function
    elif kind in _named:
        if function.__name__ not in _FUNCTION_NAMES:
            return function
    elif kind in _ordinary:
        return function
    if known := _UNMARKED.found.get(id(function)):
        return known[1](function)
    if (replaced := _UNMARKED.replacement(function, callee)) is not function:
        return replaced
    is_method = is_array_method(function) and _follows_policy()
    return _for_method(function, function.__self__) if is_method else function


def builtin(function: Call, count: int) -> Call:
    """Return the preparer for a built-in such as `abs`, or for whatever has taken its name."""
    prepare = operators.BUILTIN_PREPARERS.get(id(function))
    return prepare or (lambda *given: (callee(function), *given[:count]))


def is_instance(function: Call, value: Any, kinds: Any) -> Any:
    """Call `isinstance`, which is too common to look up unless `value` is single."""
    if type(value) in _SINGLE_SCALARS:
        function = callee(function)
    return function(value, kinds)


def of_value(function: Call, value: Any, *rest: Any) -> Any:
    """Call `round` or `sum`, which are too common to look up unless `value` is NumPy's."""
    if type(value) is ndarray or type(value) in _SINGLE_SCALARS:
        function = callee(function)
    return function(value, *rest) if rest else function(value)


def extreme(function: Call, *args: Any) -> Any:
    """Call `max` or `min`, and look it up only for a few items of which one is a float32."""
    items = args[0] if len(args) == 1 else args
    if type(items) in (list, tuple) and len(items) <= _FEW_ITEMS:
        for item in items:
            if type(item) in _SINGLE_SCALARS:
                return (callee(function) if float in map(type, items) else function)(*args)
    return function(*args)


def extreme_of_pair(function: Call, left: Any, right: Any) -> Any:
    """Call `max` or `min` for two arguments. A float meets a float32 exactly."""
    a, b = type(left), type(right)
    if a is not b and a in _FLOATS and b in _FLOATS and not current().allow:
        exact = float(left)
        return left if function(exact, float(right)) is exact else right
    return function(left, right)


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
    if issubclass(kind, (FunctionType, BuiltinMethodType, MethodDescriptorType)):
        return str(function.__name__)
    if kind is MethodType:
        return _own_name(function.__func__)
    if issubclass(kind, type) or is_wrapper(kind):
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
        #: By id, the functions and classes that have been met, with their rules.
        self.found: dict[int, tuple[Any, Rule]] = {}
        for path, rule in rules.items():
            place, _, name = path.rpartition(".")
            self.places.setdefault(name, []).append((place, rule))

    def replacement(self, function: Any, substitute: Rule) -> Any:
        """Return what to call in place of `function`. `substitute` does that for a bound method."""
        name = _own_name(function)
        if type(function) is MethodDescriptorType and name in _NAMES:
            return partial(_bound_first, function, substitute)
        for place, rule in self.places.get(name, ()):
            if place in sys.modules:
                if vars(sys.modules[place]).get(name) is original_of(function):
                    self.found[id(function)] = function, rule
                    return rule(function)
            elif owner := _class_at(place):
                if _belongs_to(function, owner, name):
                    return rule(function)
                if type(function) is FunctionType and getattr(owner, name, None) is function:
                    return partial(_bound_first, function, substitute)
        return function


def is_wrapper(kind: type) -> bool:
    """Return whether instances of this class stand for NumPy's functions."""
    return hasattr(kind, "original") and str(kind.__module__).startswith("npcompat.")


def original_of(function: Any) -> Any:
    return function.original if is_wrapper(type(function)) else function


def _class_at(place: str) -> Any:
    module, _, name = place.rpartition(".")
    return vars(sys.modules[module]).get(name) if sys.modules.get(module) else None


def _belongs_to(function: Any, owner: type, name: str) -> bool:
    if name == "__call__":
        return issubclass(type(function), owner)
    if type(function) is MethodType:
        return function.__func__ is getattr(owner, name, None)
    if not issubclass(type(function), BuiltinMethodType):
        return False
    bound_to: Any = function.__self__  # a class, for a class method or a method of its metaclass
    return issubclass(type(bound_to), owner) or (
        issubclass(type(bound_to), type) and issubclass(bound_to, owner)
    )


def _bound_first(method: Any, substitute: Rule, /, *args: Any, **kwargs: Any) -> Any:
    """Call a method that was taken from its class, as in `ndarray.sum(x)`."""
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
    off = operators.rule(getattr(numpy, name))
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
        prepare, operands = builtin(function, count), list(args)
        del args  # so that a temporary can be reused
        return operator.call(*(prepare(operands.pop()) if count == 1 else prepare(*operands)))

    return call


def _importing(importer: Call) -> Call:
    return lambda *args, **kwargs: imports.counterpart_module(importer(*args, **kwargs))


def _when_off(rule: Rule, or_tracing: bool = False) -> Rule:
    def chosen(function: Call) -> Call:
        applies = not current().allow or (or_tracing and origins.TRACES)
        return rule(function) if applies else function

    return chosen


_IMPORTERS = ("builtins.__import__", "importlib.import_module", "pytest.importorskip")
_SHARED: dict[str, Rule] = dict.fromkeys(_IMPORTERS, _importing) | {
    path: _when_off(rule) for path, rule in adapters.CALLS.items()
}
_NARROWED: dict[str, Rule] = (
    dict.fromkeys(["builtins.abs", "builtins.divmod", "builtins.pow"], _as_operator)
    | dict.fromkeys(["numpy.ndarray", "numpy.recarray"], _allocating)
    | dict.fromkeys(["numpy.float64", "numpy.complex128", "numpy.matrix"], _narrowing)
    | dict.fromkeys(["numpy.ma.MaskedArray", "numpy.poly1d.__call__"], _narrowing)
    | {"numpy.polynomial._polybase.ABCPolyBase.__call__": _narrowing}
)
#: What is replaced in marked statements too.
ALWAYS = _Table(_SHARED)
_UNMARKED = _Table({path: _when_off(x, True) for path, x in _NARROWED.items()} | _SHARED)
_FUNCTION_NAMES = frozenset(_UNMARKED.places)
_NAMES = _FUNCTION_NAMES | METHODS
_UNADAPTED_METHODS = frozenset(name for name in METHODS if f"numpy.ndarray.{name}" not in _SHARED)
_CALLABLE_CLASSES = frozenset(
    # The class that ctypes offers as `_CFuncPtr` calls itself `CFuncPtr`.
    spelling
    for place, _ in _UNMARKED.places["__call__"]
    for spelling in (place.rpartition(".")[2], place.rpartition(".")[2].lstrip("_"))
)


def may_be_replaced(path: str) -> bool:
    """Return whether `callee` may replace the function that is found at `path`."""
    place, _, name = path.rpartition(".")
    if place == "numpy":
        found = vars(numpy).get(name)
        is_function = callable(found) and not isinstance(found, type)
        path = f"numpy.{getattr(found, '__name__', name)}"
        if not is_function:
            return True
    return path in _SHARED or path in _NARROWED
