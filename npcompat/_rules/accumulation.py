"""Long sums and products: made in double, and rounded once to the dtype that NumPy gives."""

from collections.abc import Callable
from typing import Any

import numpy
from numpy import ndarray

from npcompat._narrow import (
    DOUBLE_OF,
    FLOAT32,
    FLOAT64,
    SINGLE_OF,
    cast_foreign,
    double_for,
    is_labelled,
    settle,
)
from npcompat._rules.general import as_dtype, converted, general, stacked
from npcompat._rules.parameters import parameters
from npcompat._strides import compact_cast
from npcompat._types import NUMPY_VALUES, Call, DType, Rule

# NumPy itself computes these in a wider dtype for bfloat16 and float8, and answers in that one.
_WIDENS_ML_DTYPES = frozenset(
    {"matmul", "matrix_norm", "matvec", "norm", "vecdot", "vecmat", "vector_norm"}
)


def in_double_dtype(function: Call) -> Call:
    """For reductions whose `dtype` sets the accumulator, so that the data needs no copy."""
    proceed = _accumulating(function, (0,), widens=False)
    (dtype,) = parameters(function, "dtype")

    def call(*args: Any, **kwargs: Any) -> Any:
        is_float32 = bool(args) and type(args[0]) is ndarray and args[0].dtype is FLOAT32
        if (
            is_float32
            and len(args) <= dtype.position
            and kwargs.keys().isdisjoint(("dtype", "out"))
        ):
            return function(*args, dtype=FLOAT64, **kwargs).astype(FLOAT32)
        return proceed(*args, **kwargs)

    return call


def on_double_operands(*names: str | int) -> Rule:
    """For functions that accumulate in the precision of the named arguments."""
    return lambda function: _accumulating(function, names, widens=True)


def only_if(is_needed: Callable[..., bool], rule: Rule, otherwise: Rule = general) -> Rule:
    """Follow `rule` for the calls of which `is_needed(*args, **kwargs)` is true."""

    def choose(function: Call) -> Call:
        needed, usual = rule(function), otherwise(function)
        return lambda *args, **kwargs: (needed if is_needed(*args, **kwargs) else usual)(
            *args, **kwargs
        )

    return choose


def _accumulating(function: Call, names: tuple[str | int, ...], widens: bool) -> Call:
    dtype, out, *operands = parameters(function, "dtype", "out", *names)
    fallback = general(function)
    widens_ml_dtypes = getattr(function, "__name__", "") in _WIDENS_ML_DTYPES

    def call(*args: Any, **kwargs: Any) -> Any:
        wide = dict(kwargs)
        wide_args = converted(operands, _summable, args, wide)
        data = [operand.get(wide_args, wide) for operand in operands]
        asked, target = dtype.get(args, kwargs), out.get(args, kwargs)
        target = target[0] if type(target) is tuple and len(target) == 1 else target
        dtypes = {x.dtype for x in data if isinstance(x, NUMPY_VALUES) and double_for(x.dtype)}
        if asked is not None:
            dtypes = {as_dtype(asked)}
        elif target is not None:
            dtypes.add(getattr(target, "dtype", None))
        doubles = [double for double in map(double_for, dtypes) if double is not None]
        # Other libraries' arrays do their own sums.
        is_numpys = widens or isinstance(data[0], (ndarray, list, tuple))
        if not doubles or not is_numpys or not _can_buffer(target):
            if any(map(is_labelled, data)):
                return fallback(*wide_args, **wide)
            return fallback(*args, **kwargs)

        if widens:
            wide_args = converted(operands, _in_double, wide_args, wide)
        if asked is not None:
            wide_args = dtype.put(wide_args, wide, doubles[0])
        elif not widens:
            given = [x.dtype for x in (data[0], target) if isinstance(x, ndarray)]
            wide_args = dtype.put(wide_args, wide, numpy.result_type(*doubles, *given))
        if target is not None:
            # Accumulating straight into a narrow `out` would round at every step.
            buffer = numpy.empty_like(target, double_for(target.dtype))
            wide_args = out.put(wide_args, wide, buffer)
            function(*wide_args, **wide)
            target[...] = buffer
            return target
        result = function(*wide_args, **wide)
        narrow = as_dtype(asked) if asked is not None else _common_dtype(data)
        if narrow is None or type(narrow) in DOUBLE_OF or not double_for(narrow):
            return settle(result, wide_args, wide)
        is_widened = widens_ml_dtypes and narrow.type is not numpy.float16
        return _cast(result, FLOAT32 if is_widened else narrow)

    return call


def _summable(value: Any) -> Any:
    """Stack a list, and widen a labelled array, as pandas refuses a `dtype`."""
    return cast_foreign(value, DOUBLE_OF) if is_labelled(value) else stacked(value)


def _can_buffer(target: Any) -> bool:
    if target is None:
        return True
    is_plain = isinstance(target, ndarray) and not isinstance(target, numpy.ma.MaskedArray)
    return is_plain and target.flags.writeable and target.dtype.kind not in "biu"


def _in_double(value: Any) -> Any:
    double = double_for(value.dtype) if isinstance(value, NUMPY_VALUES) else None
    return value if double is None else compact_cast(value, double)


def _common_dtype(data: list[Any]) -> DType | None:
    """Return the dtype that NumPy computes in for these operands, if they are all its own."""
    given = [x for x in data if x is not None]
    if not all(isinstance(x, (*NUMPY_VALUES, int, float)) for x in given):
        return None
    try:
        return numpy.result_type(*given)
    except numpy.exceptions.DTypePromotionError:
        return None


def _cast(result: Any, dtype: DType) -> Any:
    if isinstance(result, tuple):
        return tuple(_cast(part, dtype) for part in result)
    is_double = isinstance(result, NUMPY_VALUES) and type(result.dtype) in SINGLE_OF
    return result.astype(dtype) if is_double and result is not numpy.ma.masked else result
