"""What instrumented operators do at run time.

Each `prepare` function returns a plan: a C function and its arguments, for the caller to run. The
parameter `_` receives the caller's assignment of None to its hidden variables.
"""

import builtins
import math
import operator
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import starmap
from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.thresholds import LARGE, SMALL
from npcompat._instrument import origins
from npcompat._narrow import DOUBLE_OF, SINGLE_OF, is_single, rounded, settle
from npcompat._policy import current
from npcompat._rules.literals import as_single
from npcompat._single.exact import beside_float32
from npcompat._single.products import LONG
from npcompat._wrap import wrapped

Plan = tuple[Any, ...]
Call = Callable[..., Any]

PLAIN = frozenset({bool, int, float, complex, numpy.float32, numpy.complex64})

#: From this many elements, NumPy writes a result over a temporary float32 operand.
REUSED = 1 << 16

_REAL = frozenset({int, float, numpy.float32})
_NUMPY_VALUES = (ndarray, numpy.generic)
_SEQUENCES = frozenset({list, tuple, range})
_BUILTINS = _SEQUENCES | {bool, int, float, complex, str, bytes, set, frozenset, dict}
_NUMBERS = PLAIN | {numpy.dtype(code).type for code in "?" + numpy.typecodes["AllInteger"] + "edD"}
_first = operator.itemgetter(0)


def _then(finish: Call, native: Call, operands: tuple[Any, ...]) -> Plan:
    """Plan `finish(native(*operands))`, with no frame of ours around `native`."""
    return next, map(finish, starmap(native, (operands,)))


def settled(result: Any, operands: tuple[Any, ...] = ()) -> Any:
    """Apply the policy to an operator's result, unless that is a container or a foreign array."""
    if current().allow or not isinstance(result, _NUMPY_VALUES):
        return result
    return settle(result, operands, {})


def _kind(value: Any) -> type:
    return type(value.dtype) if type(value) is ndarray else type(value)


def _gives_double(ufunc: numpy.ufunc, operands: tuple[Any, ...]) -> bool:
    """Return whether NumPy would answer plain arrays and numbers in double."""
    dtypes = [
        getattr(x, "dtype", None) or (numpy.dtype(bool) if type(x) is bool else type(x))
        for x in operands
    ]
    try:
        resolved = ufunc.resolve_dtypes((*dtypes, *[None] * ufunc.nout))
    except TypeError:  # NumPy's to refuse
        return False
    return any(type(dtype) in SINGLE_OF for dtype in resolved[ufunc.nin :])


def _is_numeric(value: Any) -> bool:
    return value.dtype.kind in "biufc" if type(value) is ndarray else type(value) in _NUMBERS


def _result_size(operands: tuple[Any, ...]) -> int:
    """Return the most elements that the result can have."""
    return math.prod({x.shape: x.size for x in operands if type(x) is ndarray}.values())


def _reusable(number: Any, array: Any) -> Any:
    """Return a number as NumPy would cast it. Beside a Python number, it reuses only doubles."""
    if type(number) in _REAL and type(array.dtype) in DOUBLE_OF and 1e-30 < abs(number) < 1e15:
        return numpy.array(number, array.dtype.type)
    return number


def _by_ufunc(ufunc: numpy.ufunc, operands: tuple[Any, ...]) -> Any:
    """Return the single-precision path's result, or None if NumPy has anything to report.

    An error or a warning should come from the operator itself, at the user's line.
    """
    modes: dict[str, Any] = {
        error: "ignore" if mode == "ignore" else "raise" for error, mode in numpy.geterr().items()
    }
    try:
        with numpy.errstate(**modes):
            return wrapped(ufunc).off(*operands)
    except (ArithmeticError, TypeError, ValueError):
        return None


class _Operator:
    """One operator, and what it has learnt about the kinds of operand that it has met."""

    def __init__(self, native: Call, ufunc: numpy.ufunc, in_place: bool = False) -> None:
        self.native, self.ufunc, self.in_place = native, ufunc, in_place
        # Both are keyed by built-in types and numeric dtypes alone, so they stay small.
        self.harmless: dict[type, set[type]] = {kind: set(_BUILTINS) for kind in _BUILTINS}
        self._doubling: set[tuple[type, type]] = set()

    def plan(self, *operands: Any) -> Plan:
        left, right = operands[0], operands[-1]
        if self.in_place and isinstance(left, ndarray):
            return self.native, *operands
        kinds = _kind(left), _kind(right)
        if kinds not in self._doubling:
            if not (_is_numeric(left) and _is_numeric(right)):
                return self._plan_for_others(operands)
            python_only = type(left) in _BUILTINS and type(right) in _BUILTINS
            if python_only or not _gives_double(self.ufunc, operands):
                self.harmless.setdefault(kinds[0], set()).add(kinds[1])
                return self.native, *operands
            self._doubling.add(kinds)
        return self._narrowing(operands, rounded)

    def _plan_for_others(self, operands: tuple[Any, ...]) -> Plan:
        if not any(isinstance(x, _NUMPY_VALUES) for x in operands) or not all(
            isinstance(x, (*_NUMPY_VALUES, *_SEQUENCES, int, float, complex)) for x in operands
        ):
            return self.native, *operands  # another library's operator, or the user's own
        if self.ufunc.nout > 1:
            return self._narrowing(operands, lambda result: settle(result, operands, {}))
        return self._narrowing(operands, lambda result: settled(result, operands))

    def _narrowing(self, operands: tuple[Any, ...], finish: Call) -> Plan:
        if origins.TRACES:
            return _then(partial(origins.observe, operands), self.native, operands)
        if current().allow:
            return self.native, *operands
        size = _result_size(operands)
        if (
            size > SMALL
            and not self.in_place
            and (singles := beside_float32(self.ufunc, *operands))
        ):
            return self.native, *singles
        if (
            size > LARGE
            and all(_is_numeric(x) or type(x) in _SEQUENCES for x in operands)
            and not (self.in_place and type(operands[0]) is list)
            and (result := _by_ufunc(self.ufunc, operands)) is not None
        ):
            return _first, (result,)
        return _then(finish, self.native, operands)


def _published(prepare: Call, name: str) -> Call:
    """Let pickle find `prepare`, as it must for a function that goes to a worker by value."""
    prepare.__name__ = prepare.__qualname__ = f"prepare_{name}"
    globals()[prepare.__name__] = prepare
    return prepare


def _binary(native: Call, ufunc: numpy.ufunc, in_place: bool = False) -> Call:
    state = _Operator(native, ufunc, in_place)
    harmless, plan = state.harmless, state.plan
    reuses = native in (operator.add, operator.sub, operator.mul, operator.truediv)

    def prepare(left: Any, right: Any, _: None = None) -> Plan:
        a, b = type(left), type(right)
        if a is ndarray:
            if in_place:
                return native, left, right
            if b is not ndarray and reuses and left.size >= REUSED:
                right = _reusable(right, left)
                b = type(right)
            a = type(left.dtype)
        elif b is ndarray and reuses and right.size >= REUSED:
            left = _reusable(left, right)
            a = _kind(left)
        if a in harmless and (type(right.dtype) if b is ndarray else b) in harmless[a]:
            return native, left, right
        return plan(left, right)

    return _published(prepare, native.__name__)


def _unary(native: Call, ufunc: numpy.ufunc) -> Call:
    state = _Operator(native, ufunc)
    harmless, plan = state.harmless, state.plan

    def prepare(operand: Any, _: None = None) -> Plan:
        kind = type(operand.dtype) if type(operand) is ndarray else type(operand)
        return (native, operand) if kind in harmless else plan(operand)

    return _published(prepare, native.__name__)


def _matrix_product() -> Call:
    short = _binary(operator.matmul, numpy.matmul)

    def prepare(left: Any, right: Any, _: None = None) -> Plan:
        if (
            type(left) is ndarray
            and left.size > LONG
            and type(right) is ndarray
            and is_single(left)
            and is_single(right)
            and left.shape[-1] > LONG
            and not current().allow
            and (result := _by_ufunc(numpy.matmul, (left, right))) is not None
        ):
            return _first, (result,)  # a sum long enough to drift
        plan: Plan = short(left, right)
        return plan

    return _published(prepare, "matrix_product")


def _comparison(native: Call) -> Call:
    def prepare(left: Any, right: Any, _: None = None) -> Plan:
        if type(left) is type(right) or current().allow:
            return native, left, right
        return native, _matched(left, right), _matched(right, left)

    return _published(prepare, native.__name__)


def _matched(value: Any, other: Any) -> Any:
    """Round `value` if `other` is single and was once rounded from what `value` holds."""
    if type(value) in _SEQUENCES:
        return as_single(value) if isinstance(other, _NUMPY_VALUES) and is_single(other) else value
    # In `x == x.max()` the maximum is single, even if `x` came from elsewhere in double.
    beside_scalar = type(other) is numpy.float32 and isinstance(value, _NUMPY_VALUES)
    if beside_scalar and type(value.dtype) in SINGLE_OF:
        with numpy.errstate(all="ignore"):
            return rounded(value)
    return value


_ARITHMETIC = {
    "Add": (operator.add, operator.iadd, numpy.add),
    "Sub": (operator.sub, operator.isub, numpy.subtract),
    "Mult": (operator.mul, operator.imul, numpy.multiply),
    "Div": (operator.truediv, operator.itruediv, numpy.divide),
    "FloorDiv": (operator.floordiv, operator.ifloordiv, numpy.floor_divide),
    "Mod": (operator.mod, operator.imod, numpy.remainder),
    "Pow": (operator.pow, operator.ipow, numpy.power),
}

#: By the name of the operator's node in a syntax tree.
PREPARERS: dict[str, Call] = {
    **{name: _binary(native, ufunc) for name, (native, _, ufunc) in _ARITHMETIC.items()},
    "MatMult": _matrix_product(),
    "USub": _unary(operator.neg, numpy.negative),
    "UAdd": _unary(operator.pos, numpy.positive),
    "Eq": _comparison(operator.eq),
    "NotEq": _comparison(operator.ne),
    "Lt": _comparison(operator.lt),
    "LtE": _comparison(operator.le),
    "Gt": _comparison(operator.gt),
    "GtE": _comparison(operator.ge),
}
IN_PLACE: dict[str, Call] = {
    **{name: _binary(native, ufunc, True) for name, (_, native, ufunc) in _ARITHMETIC.items()},
    "MatMult": _binary(operator.imatmul, numpy.matmul, True),
}
_NATIVE_IN_PLACE: dict[Call, Call] = {
    **{IN_PLACE[name]: native for name, (_, native, _) in _ARITHMETIC.items()},
    IN_PLACE["MatMult"]: operator.imatmul,
}
_BUILTIN_PREPARERS = {
    id(builtins.abs): _unary(builtins.abs, numpy.absolute),
    id(builtins.pow): PREPARERS["Pow"],
    id(builtins.divmod): _binary(builtins.divmod, numpy.divmod),
}


def prepare_builtin(function: Call, count: int, *operands: Any) -> Plan:
    """Prepare `abs`, `pow` or `divmod`, or whatever has since taken its name."""
    prepare = _BUILTIN_PREPARERS.get(id(function))
    return prepare(*operands) if prepare else (function, *operands[:count])


def prepare_item(prepare: Call, container: Any, item: Any, value: Any, _: None = None) -> Plan:
    """Prepare `container[key] += value`. An array rounds to its own dtype, which may be double."""
    if isinstance(container, (list, dict, deque)):
        plan: Plan = prepare(item, value)
        return plan
    return _NATIVE_IN_PLACE[prepare], item, value
