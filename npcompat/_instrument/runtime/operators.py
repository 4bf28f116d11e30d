"""What instrumented arithmetic does at run time.

A preparer takes the operands and returns a plan: a function and its arguments, which the user's
own frame then calls. So warnings and tracebacks name the user's line. The parameter `_` receives
the caller's assignment of None to its hidden variables.
"""

import operator
from collections import deque
from functools import cache, partial
from itertools import starmap
from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.thresholds import PARALLEL, SMALL
from npcompat._instrument.runtime import origins
from npcompat._instrument.runtime.operands import (
    NUMBER_TYPES,
    PYTHON_SCALARS,
    SCALARS,
    SEQUENCES,
    Plan,
    is_numeric,
    is_numpys,
)
from npcompat._instrument.runtime.temporaries import (
    REUSED_BYTES,
    has_layout_of_result,
    has_shape_of_result,
    in_callers_place,
    is_temporary,
)
from npcompat._narrow import COMPLEX64, DOUBLE_OF, FLOAT32, SINGLE_OF, is_single, settle
from npcompat._policy import current
from npcompat._rules.thresholds import LONG_SUM
from npcompat._types import NUMPY_VALUES, Arguments, Call, DType

_BUILTINS = PYTHON_SCALARS | SEQUENCES | {set, frozenset, dict}
_KNOWN_OPERANDS = (*NUMPY_VALUES, *SEQUENCES, int, float, complex)
# From operands that float32 holds, these give in float32 just what double would round to.
_CORRECTLY_ROUNDED = (numpy.add, numpy.subtract, numpy.multiply, numpy.divide)
_FLOAT32_INTEGERS = 1 << 24
_Single = numpy.float32
_BESIDE_SINGLE = frozenset({int, float, _Single})
# Multiplying this by a Python float is the quickest way to a float32.
_ONE, _times = _Single(1), operator.mul


@cache
def rule(function: Call) -> Call:
    """Return what stands for one of NumPy's functions while float64 is off."""
    from npcompat._wrap import wrapped  # slow to import, and a program may never need it

    off: Call = wrapped(function).off
    return off


def _then(finish: Call, native: Call, operands: Arguments) -> Plan:
    """Plan `finish(native(*operands))`, with no frame of ours around `native`."""
    return next, map(finish, starmap(native, (operands,)))


def _round(native: Call, left: Any, right: Any, single: DType) -> Any:
    """Quicker than `_then`, for operands that `native` cannot refuse."""
    result = native(left, right)
    return result.astype(single) if type(result) is ndarray else single.type(result)


def settled(result: Any, operands: Arguments = ()) -> Any:
    """Apply the policy to an operator's result, unless that is a container or a foreign array."""
    if not is_numpys(result) or current().allow:
        return result
    return origins.observe(operands, result) if origins.TRACES else settle(result, operands, {})


def need_no_plan(*operands: Any) -> bool:
    """Return whether any arithmetic on these is right as it is, and leaves nothing to reuse."""
    shape, is_on = None, False
    for x in operands:
        kind = type(x)
        if kind is ndarray:
            if shape is None:
                shape = x.shape
                if x.nbytes >= REUSED_BYTES:
                    return False
            elif x.shape != shape:
                return False  # broadcasting could make a large one
            if x.dtype is FLOAT32 or x.dtype is COMPLEX64:
                continue
        elif kind in SCALARS:
            continue
        elif kind not in NUMBER_TYPES:
            return False
        if not (is_on := is_on or (current().allow and not origins.TRACES)):
            return False
    return True


def _kind(value: Any) -> type:
    return type(value.dtype) if type(value) is ndarray else type(value)


def _leaves_remainder_to_numpy(value: Any) -> bool:
    if not issubclass(type(value), ndarray):
        return type(value) in SEQUENCES or type(value) in NUMBER_TYPES
    kind = type(value)
    return kind.__mod__ is ndarray.__mod__ and kind.__rmod__ is ndarray.__rmod__


class _Operator:
    """One operator, and what it has learnt about the kinds of operand that it has met."""

    def __init__(self, native: Call, ufunc: numpy.ufunc, in_place: Call | None = None) -> None:
        self.native, self.ufunc, self.in_place = native, ufunc, in_place
        self.writes = native is in_place
        # Its rule does more than round: it keeps a remainder below the divisor.
        self.has_rule = ufunc in (numpy.remainder, numpy.divmod)
        # All are keyed by built-in types and numeric dtypes alone, so they stay small.
        self.harmless: dict[type, set[type]] = {kind: set() for kind in NUMBER_TYPES}
        self.harmless |= {kind: set(_BUILTINS) for kind in _BUILTINS}
        self.give_float64: dict[type, set[type]] = {kind: set() for kind in self.harmless}
        self.rounding: dict[tuple[type, type], DType] = {}
        self._results: dict[tuple[type, type], DType | None] = {}

    def _result(self, operands: Arguments) -> DType | None:
        """Return the dtype that NumPy would give plain arrays and numbers, or else None."""
        left, right = operands[0], operands[-1]
        kinds = _kind(left), _kind(right)
        if kinds not in self._results:
            if not (is_numeric(left) and is_numeric(right)) or _BUILTINS.issuperset(kinds):
                return None
            dtypes = [
                getattr(x, "dtype", None) or (numpy.dtype(bool) if type(x) is bool else type(x))
                for x in operands
            ]
            try:
                dtype = self.ufunc.resolve_dtypes((*dtypes, *[None] * self.ufunc.nout))[-1]
            except TypeError:  # NumPy's to refuse
                dtype = None
            self._results[kinds] = dtype
            if type(dtype) not in SINGLE_OF and not (self.has_rule and type(dtype) in DOUBLE_OF):
                self.harmless.setdefault(kinds[0], set()).add(kinds[1])
            elif not (self.has_rule or self.ufunc.signature or complex in kinds):
                if NUMBER_TYPES.issuperset(kinds) and dtype == numpy.float64:
                    self.give_float64[kinds[0]].add(kinds[1])
                elif not self.writes:
                    self.rounding[kinds] = SINGLE_OF[type(dtype)]
        return self._results[kinds]

    def plan(self, *operands: Any) -> Plan:
        left, right, native = operands[0], operands[-1], self.native
        if not (is_numpys(left) or is_numpys(right)):
            return native, *operands
        dtype = self._result(operands)
        single = SINGLE_OF.get(type(dtype))
        by_rule = self.has_rule and (
            all(map(_leaves_remainder_to_numpy, operands)) if dtype is None else dtype.char in "fd"
        )
        if dtype is not None and single is None and not by_rule:
            return native, *operands
        allow = current().allow
        if self.writes and issubclass(type(left), ndarray):
            if by_rule and is_single(left) and not allow:
                return partial(rule(self.ufunc), out=left), left, right
            return native, left, right
        if dtype is None and not all(issubclass(type(x), _KNOWN_OPERANDS) for x in operands):
            return native, *operands  # another library's operator, or the user's own
        if origins.TRACES:
            return _then(partial(origins.observe, operands), native, operands)
        # Python's complex takes a float64 scalar for one of Python's own numbers.
        if allow or (type(left) is complex and type(right) is numpy.float64):
            return native, *operands
        if by_rule or self._is_worth_a_rule(left, right):
            return rule(self.ufunc), *operands
        if single is not None and self.ufunc.nout == 1:
            return _then(single.type, native, operands)
        if self.ufunc.nout > 1:
            return _then(partial(settle, args=operands, kwargs={}), native, operands)
        return _then(partial(settled, operands=operands), native, operands)

    def _is_worth_a_rule(self, left: Any, right: Any) -> bool:
        """Return whether the result is large enough for the fast paths of NumPy's function."""
        most = left.size if type(left) is ndarray else 1
        if type(right) is ndarray and (type(left) is not ndarray or left.shape != right.shape):
            most *= right.size
        if most <= SMALL or (self.writes and type(left) is list):
            return False
        if not all(is_numeric(x) or type(x) in SEQUENCES for x in (left, right)):
            return False
        try:
            return self.ufunc.signature is not None or numpy.broadcast(left, right).size > SMALL
        except ValueError:  # for the operator itself to raise
            return False

    def plan_large(self, operands: list[Any]) -> Plan:
        """Plan for operands of which one is a large array. Only the list refers to them here."""
        if self.in_place is None or not all(map(is_numeric, operands)):
            return self.plan(*operands)
        spare = [
            position
            for position in range(0 if self.writes else len(operands))
            if is_temporary(operands, position)
            and has_shape_of_result(operands[position], operands[~position])
        ]
        if current().allow or origins.TRACES:
            if spare and not origins.TRACES:
                return in_callers_place(self.native), operands
            return self.plan(*operands)
        if self.ufunc in _CORRECTLY_ROUNDED:
            operands = [_beside(x, operands[~position]) for position, x in enumerate(operands)]
        dtype = self._result(tuple(operands))
        if dtype is None or self.has_rule or (self.writes and type(operands[0]) is not ndarray):
            return self.plan(*operands)
        # NumPy itself reuses no float32 array beside a Python number, so the choice is made here.
        # A double result can be rounded straight into a single temporary.
        is_double = type(dtype) in SINGLE_OF
        if is_double and self.ufunc in _CORRECTLY_ROUNDED:
            dtype = SINGLE_OF[type(dtype)]
        elif is_double:
            spare = []
        fitting = (
            operands[k]
            for k in spare
            if operands[k].dtype == dtype and has_layout_of_result(operands[k], operands[~k])
        )
        out = operands[0] if self.writes else next(fitting, None)
        if is_double and out is None:
            return self.plan(*operands)
        if (result := self._in_threads(operands, out)) is not NotImplemented:
            return operator.getitem, (result,), 0
        if out is None:
            return self.native, *operands
        if out is operands[0] and len(operands) == 2:
            return self.in_place, *operands  # which has NumPy's shortcuts for powers
        return self.ufunc, *operands, out

    def _in_threads(self, operands: list[Any], out: Any) -> Any:
        if not any(type(x) is ndarray and x.size >= PARALLEL for x in operands):
            return NotImplemented
        from npcompat._fast.elementwise import in_threads

        if self.ufunc is numpy.power and not numpy.ndim(exponent := operands[1]):
            if type(exponent) is int and exponent == 2 and operands[0].dtype.kind in "fc":
                return in_threads(numpy.square, operands[:1], out)
            if exponent in (-1, 0, 0.5, 1, 2):  # for these too, `**` calls other functions
                return NotImplemented
        return in_threads(self.ufunc, operands, out)


def _beside(value: Any, other: Any) -> Any:
    """Return a small NumPy integer as Python's, so that a float32 array needs no cast to double."""
    is_small = isinstance(value, numpy.integer) and abs(int(value)) <= _FLOAT32_INTEGERS
    return int(value) if is_small and type(other) is ndarray and other.dtype is FLOAT32 else value


def _binary(native: Call, ufunc: numpy.ufunc, in_place: Call | None = None) -> Call:
    state = _Operator(native, ufunc, in_place)
    harmless, rounding, plan = state.harmless, state.rounding, state.plan
    give_float64, keeps_single = state.give_float64, not state.has_rule
    only_writes, is_remainder = state.writes and keeps_single, ufunc is numpy.remainder

    def prepare(left: Any, right: Any, _: None = None) -> Plan:
        a, b, size = type(left), type(right), 0
        if a is ndarray:
            size = left.nbytes
            if size < REUSED_BYTES:
                if only_writes:
                    return native, left, right
                if keeps_single and left.dtype is FLOAT32:
                    if b in _BESIDE_SINGLE:
                        return native, left, right
                    if b is ndarray and right.dtype is FLOAT32 and right.nbytes < REUSED_BYTES:
                        return native, left, right
            a = type(left.dtype)
        elif b is ndarray:
            stays_single = keeps_single and right.dtype is FLOAT32
            if stays_single and a in _BESIDE_SINGLE and right.nbytes < REUSED_BYTES:
                return native, left, right
        elif a in give_float64 and b in give_float64:  # numbers and built-in containers
            if b in harmless[a]:
                return native, left, right
            if b in give_float64[a] and not origins.TRACES:
                if current().allow:
                    return native, left, right
                return _times, _ONE, float(native(left, right))
            if is_remainder and a is _Single and b in _BESIDE_SINGLE and not current().allow:
                remainder = native(left, right)
                if remainder != right:
                    return _times, _ONE, remainder
        elif not (issubclass(a, NUMPY_VALUES) or issubclass(b, NUMPY_VALUES)):
            return native, left, right
        if b is ndarray:
            b, size = type(right.dtype), size | right.nbytes
        if size >= REUSED_BYTES:
            operands = [left, right]
            del left, right
            return state.plan_large(operands)
        if a in harmless and b in harmless[a]:
            return native, left, right
        if (a, b) in rounding and size <= SMALL and not origins.TRACES:
            if current().allow:
                return native, left, right
            if not size or type(left) is not type(right) or left.shape == right.shape:
                return _round, native, left, right, rounding[a, b]
        return plan(left, right)

    return prepare


def _unary(native: Call, ufunc: numpy.ufunc) -> Call:
    state = _Operator(native, ufunc, ufunc)
    harmless = state.harmless

    def prepare(operand: Any, _: None = None) -> Plan:
        kind = type(operand)
        if kind is ndarray:
            if operand.nbytes >= REUSED_BYTES:
                operands = [operand]
                del operand
                return state.plan_large(operands)
            kind = type(operand.dtype)
        elif kind is numpy.float64 and not (origins.TRACES or current().allow):
            return _times, _ONE, float(native(operand))
        is_harmless = kind in harmless and kind in harmless[kind]
        return (native, operand) if is_harmless else state.plan(operand)

    return prepare


def _is_long_product(left: Any, right: Any) -> bool:
    """Return whether these are single arrays, with NumPy's own `@`, whose sums would drift."""
    return (
        all(issubclass(type(x), ndarray) and is_single(x) for x in (left, right))
        and left.shape[-1:] > (LONG_SUM,)
        and type(left).__matmul__ is ndarray.__matmul__
        and type(right).__rmatmul__ is ndarray.__rmatmul__
        and not current().allow
    )


_short_product = _binary(operator.matmul, numpy.matmul)


def _product(left: Any, right: Any, _: None = None) -> Plan:
    if type(left) is type(right) is ndarray and left.size <= LONG_SUM:
        if left.dtype is right.dtype is FLOAT32:
            return operator.matmul, left, right
    elif _is_long_product(left, right):
        return rule(numpy.matmul), left, right
    plan: Plan = _short_product(left, right)
    return plan


def _product_in_place(left: Any, right: Any, _: None = None) -> Plan:
    fits = _is_long_product(left, right) and right.shape == left.shape[-1:] * 2
    if fits and left.dtype == right.dtype:
        return partial(rule(numpy.matmul), out=left), left, right
    return operator.imatmul, left, right


def _preparers() -> dict[str, Call]:
    found = {}
    for name, ufunc in {
        "add": numpy.add,
        "sub": numpy.subtract,
        "mul": numpy.multiply,
        "truediv": numpy.divide,
        "floordiv": numpy.floor_divide,
        "mod": numpy.remainder,
        "pow": numpy.power,
    }.items():
        in_place = getattr(operator, f"i{name}")
        found[name] = _binary(getattr(operator, name), ufunc, in_place)
        found[f"i{name}"] = _binary(in_place, ufunc, in_place)
    return found | {
        "matmul": _product,
        "imatmul": _product_in_place,
        "neg": _unary(operator.neg, numpy.negative),
        "pos": _unary(operator.pos, numpy.positive),
    }


#: By their names in the `operator` module.
PREPARERS = _preparers()

_ABS, _DIVMOD = _unary(abs, numpy.absolute), _binary(divmod, numpy.divmod)
BUILTIN_PREPARERS = {id(abs): _ABS, id(pow): PREPARERS["pow"], id(divmod): _DIVMOD}


def item_update(name: str, container: Any, item: Any, value: Any, _: None = None) -> Plan:
    """Prepare `container[key] += value`. An array rounds to its own dtype, which may be double."""
    if (
        (type(item) is ndarray and item.nbytes >= REUSED_BYTES)
        or issubclass(type(container), (list, dict, deque))
        or (name in ("imod", "imatmul") and is_numpys(item) and is_single(item))
    ):
        plan: Plan = PREPARERS[name](item, value)
        return plan
    return getattr(operator, name), item, value
