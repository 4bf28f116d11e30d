"""What marked statements do at run time: compute as with float64 on, reading single as double."""

import functools
import itertools
import operator
from collections import deque
from collections.abc import Iterable
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any, NamedTuple

import numpy
from numpy import ndarray

from npcompat._instrument.runtime import calls
from npcompat._instrument.runtime.imports import is_numpy
from npcompat._instrument.runtime.operands import PYTHON_SCALARS, Plan
from npcompat._narrow import DOUBLE_OF, is_single, widened
from npcompat._policy import allow_float64, bind_policy, current
from npcompat._rules.parameters import Parameter, parameters
from npcompat._types import NUMPY_VALUES, Arguments, Call

#: Functions and methods that can return a view of an argument, so that a copy would lose writes.
_VIEWS = """array_split as_strided asanyarray asarray asarray_chkfinite ascontiguousarray
asfortranarray asmatrix atleast_1d atleast_2d atleast_3d broadcast_arrays broadcast_to compressed
diag diagonal dsplit expand_dims filled flip fliplr flipud from_dlpack getdata harden_mask hsplit
imag ix_ masked_array matrix_transpose moveaxis permute_dims ravel real real_if_close require
reshape rollaxis rot90 sliding_window_view soften_mask split squeeze structured_to_unstructured
swapaxes transpose trim_zeros unstack vsplit"""
VIEWS = frozenset(_VIEWS.split())
# The same for methods alone, and those that read bytes.
_NEVER_WIDENED_METHODS = frozenset({"byteswap", "conj", "conjugate"})
# Functions that store values in their first argument. Their rules round each value once.
_WRITERS = frozenset({"at", "place", "putmask"})
# Functions that fill all of `out`, and refuse one of another dtype than their result's.
_EXACT_OUT = frozenset({"dot", "einsum", "multi_dot"})
# Functions that hand views of an argument to another function, which may write to them.
_APPLIERS = frozenset({"apply_along_axis", "apply_over_axes"})
# Values of `casting` under which a double operand could be refused.
_STRICT_CASTS = ("no", "equiv", "safe", "same_value")
_PROTOCOLS = ("__array__", "__array_function__", "__array_ufunc__")
_DEEPEST_LIST = 64  # NumPy's limit on dimensions; a list can contain itself
# The parts of npcompat that do not compute, and must see the policy as it is.
_TOOLS = ("_compare", "_fix", "_instrument", "_policy", "_pytest", "_trial")
_ON = allow_float64(True)


def operand(value: Any) -> Any:
    """Return an operator's operand, in double if it is single and float64 is off."""
    if type(value) in PYTHON_SCALARS or not issubclass(type(value), NUMPY_VALUES):
        return value
    return widened(value) if type(value.dtype) in DOUBLE_OF and not current().allow else value


def marked_update(name: str, target: Any, value: Any) -> Plan:
    """Prepare `target += value`. A scalar is replaced and not written to, so it is an operand."""
    is_scalar = not issubclass(type(target), ndarray)
    return getattr(operator, name), operand(target) if is_scalar else target, operand(value)


def _argument(value: Any, depth: int = _DEEPEST_LIST) -> Any:
    """Widen an argument, which may be a list of arrays."""
    kind = type(value)
    if not issubclass(kind, (list, tuple, deque)) or any(hasattr(kind, x) for x in _PROTOCOLS):
        return widened(value)
    if not depth or PYTHON_SCALARS.issuperset(map(type, value)):
        return value
    items = [_argument(item, depth - 1) for item in value]
    if all(map(operator.is_, items, value)):
        return value
    return tuple(items) if issubclass(kind, tuple) else items


def _as_value(function: Any) -> Any:
    """Return what to pass on for an argument, which may be one of NumPy's functions."""
    is_data = not callable(function) or issubclass(type(function), (type, Iterable))
    return function if is_data else marked_callee(function)


class _Signature(NamedTuple):
    outputs: range  # the positions of arguments that are written to
    out: Parameter
    needs_exact_out: bool
    copy: Parameter
    copies: bool  # by default


@functools.lru_cache(maxsize=1024)
def _signature(function: Any) -> _Signature:
    name = getattr(function, "__name__", "")
    out, copy = parameters(function, "out", "copy")
    if isinstance(function, numpy.ufunc):
        outputs = range(function.nin, function.nargs)
    else:
        outputs = range(out.position, out.position + 1)
    is_masked_array = name == "array" and function is not numpy.array
    return _Signature(outputs, out, name in _EXACT_OUT, copy, not is_masked_array)


def _in_double(function: Call, signature: _Signature, /, *args: Any, **kwargs: Any) -> Any:
    is_strict = kwargs.get("casting") in _STRICT_CASTS
    if is_strict or not signature.copy.get(args, kwargs, signature.copies):
        return function(*args, **kwargs)
    if signature.needs_exact_out and is_single(out := signature.out.get(args, kwargs)):
        args = signature.out.put(args, kwargs, numpy.empty_like(out, DOUBLE_OF[type(out.dtype)]))
        out[...] = _in_double(function, signature, *args, **kwargs)
        return out
    wide: Arguments = tuple(
        x if position in signature.outputs else _argument(x) for position, x in enumerate(args)
    )
    options = {key: x if key == "out" else _argument(x) for key, x in kwargs.items()}
    result = function(*wide, **options)
    # Some functions return their argument, or a view of it, if they find nothing to compute.
    if isinstance(result, ndarray):
        for new, old in zip((*wide, *options.values()), (*args, *kwargs.values()), strict=True):
            if new is not old and isinstance(new, ndarray) and numpy.may_share_memory(result, new):
                return function(*args, **kwargs)
    return result


def _widening(function: Call, like: Any) -> Call:
    """Return `function`, which takes the arguments of `like`, reading single as double."""
    name = getattr(like, "__name__", "")
    if name in VIEWS:
        return function
    if name in _APPLIERS:
        return functools.partial(_of_functions, function)
    return functools.partial(_in_double, function, _signature(like))


def _with_float64(function: Call, /, *args: Any, **kwargs: Any) -> Any:
    with _ON:
        return function(*args, **kwargs)


def _drawn(method: Call, /, *args: Any, **kwargs: Any) -> Any:
    """Call a generator's method, which can fill a single `out` only with float64 off."""
    if is_single(kwargs.get("out")):
        return method(*args, **kwargs)
    return _with_float64(method, *map(_argument, args[:1]), *args[1:], **kwargs)


def _of_operands(function: Call, /, *args: Any, **kwargs: Any) -> Any:
    """Call a built-in that is an operator in all but syntax."""
    return function(*map(operand, args), **{key: operand(x) for key, x in kwargs.items()})


def _of_arrays(function: Call, /, *args: Any, **kwargs: Any) -> Any:
    """Call a polynomial or a vectorised function, which takes every argument for an array."""
    return function(*map(_argument, args), **{key: _argument(x) for key, x in kwargs.items()})


def _of_items(function: Call, /, *args: Any, **kwargs: Any) -> Any:
    """Call `sum`, whose operands are the items of any iterable."""
    items = [x if type(x) is ndarray and x.dtype != object else map(operand, x) for x in args[:1]]
    return _of_operands(function, *items, *args[1:], **kwargs)


def _of_functions(function: Call, /, *args: Any, **kwargs: Any) -> Any:
    """Call the likes of `map`, so that `map(np.exp, rows)` is as `np.exp(row)` would be."""
    return function(*map(_as_value, args), **{key: _as_value(x) for key, x in kwargs.items()})


def _choosing(function: Call, /, *args: Any, **kwargs: Any) -> Any:
    """Call `max` or `min`. An array that is chosen stays itself, as it may be written to."""
    chosen = calls.callee(function)(*args, **kwargs)
    return operand(chosen) if issubclass(type(chosen), numpy.generic) else chosen


# Python's own functions that compute, or that call what they are given.
_STANDARD: dict[Any, Call] = (
    dict.fromkeys([abs, divmod, pow, round], _of_operands)
    | dict.fromkeys([map, functools.reduce, itertools.accumulate, itertools.starmap], _of_functions)
    | {sum: _of_items, max: _choosing, min: _choosing}
)
_STANDARD_BY_ID = {id(function): rule for function, rule in _STANDARD.items()}


def may_be_replaced(path: str) -> bool:
    """Return whether marks have a rule of their own for the function that is found at `path`."""
    place, _, name = path.rpartition(".")
    return place == "numpy" or any(function.__name__ == name for function in _STANDARD)


def marked_callee(function: Any) -> Any:
    """Return what a marked statement calls in place of `function`."""
    kind = type(function)
    inner = function.__func__ if kind is MethodType else function
    if type(inner) is FunctionType and inner.__name__ not in calls.ALWAYS.places:
        if not str(inner.__module__).startswith(("numpy", "npcompat")):
            return function
    elif kind is BuiltinMethodType and type(function.__self__) in calls.CONTAINERS:
        return function
    if (rule := _STANDARD_BY_ID.get(id(function))) and not current().allow:
        return functools.partial(rule, function)
    if kind is functools.partial and (inner := marked_callee(function.func)) is not function.func:
        return functools.partial(inner, *function.args, **function.keywords)
    adapted = calls.ALWAYS.replacement(function, marked_callee)
    if adapted is not function or current().allow:
        return adapted
    if calls.is_wrapper(kind):
        if function.on is function.off or function.__name__ in _WRITERS:
            return function
        if _is_generator(getattr(function.original, "__self__", None)):
            return functools.partial(_drawn, function)
        return _widening(function.on, function.original)
    if kind is numpy.ufunc:
        return _widening(function, function)
    if calls.is_array_method(function):
        return _for_method(function)
    return _for_other(function)


def _for_method(method: Any) -> Call:
    name, owner = method.__name__, method.__self__
    if name in VIEWS or name in _NEVER_WIDENED_METHODS or name == "astype":
        return method  # type: ignore[no-any-return]
    like = getattr(numpy, name, numpy.copy)

    def unbound(array: Any, /, *args: Any, **kwargs: Any) -> Any:
        if type(method) is MethodType:
            return method.__func__(array, *args, **kwargs)
        # Through `ndarray`, so that `super().sum()` does not come back to the override.
        home = ndarray if isinstance(array, ndarray) else type(array)
        return getattr(home, name)(array, *args, **kwargs)

    return functools.partial(_widening(unbound, like), owner)


def _is_generator(value: object) -> bool:
    return any(base.__module__ == "npcompat.random" for base in type(value).__mro__)


def _for_other(function: Any) -> Any:
    """Look at a callable that is neither a wrapper nor a method of an array."""
    kind = type(function)
    is_bound = kind is MethodType or kind is BuiltinMethodType
    if issubclass(kind, numpy.vectorize):
        return functools.partial(_of_arrays, MethodType(numpy.vectorize.__call__, function))
    home = function if issubclass(kind, type) else kind
    module = str(home.__module__)
    if module in ("builtins", "numpy"):
        module = str(getattr(function, "__module__", None) or module)
    if is_numpy(module):
        from npcompat._wrap import wrapped

        if is_bound and _is_generator(function.__self__):
            return functools.partial(_with_float64, function)  # `rand` calls `random_sample`
        # NumPy's own function, in a module that is rewritten only where it is kept in double.
        if not is_bound and calls.is_wrapper(type(ours := wrapped(function, "numpy.typing"))):
            return marked_callee(ours)
        is_polynomial = "poly" in module or kind is numpy.poly1d
        return functools.partial(_of_arrays, function) if is_polynomial else function
    package, _, part = module.partition(".")
    if package != "npcompat" or part.startswith(_TOOLS) or home is bind_policy:
        return function
    with_float64 = functools.partial(_with_float64, function)
    is_standard = module.startswith("npcompat.array_api") and not is_bound
    return _widening(with_float64, function) if is_standard else with_float64


class _WideIndexer:
    def __init__(self, indexer: Any) -> None:
        with _ON:
            self._get = indexer.__getitem__

    def __getitem__(self, key: Any) -> Any:
        return self._get(_argument(key))


def marked_container(value: Any) -> Any:
    """Return what a marked statement subscripts: `r_` and `mgrid` are calls in all but syntax."""
    is_ours = type(value).__module__ == "npcompat._wrap.function"
    return _WideIndexer(value) if is_ours and not current().allow else value
