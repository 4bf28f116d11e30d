"""Ufuncs: on several threads, and into a single output with no full-size double temporary."""

import math
from collections.abc import Sequence
from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast import threads
from npcompat._fast.exact import beside_float32, fill_from_integers
from npcompat._fast.path import DECLINED, FastPath
from npcompat._fast.thresholds import LARGE, PARALLEL, SMALL, TASK, TRANSFORM
from npcompat._fast.tiles import cover, empty_result, fill, parts, spread_over
from npcompat._narrow import COMPLEX64, FLOAT32, FLOAT64, SINGLE_OF, settle
from npcompat._rules.general import ABSENT, as_dtype
from npcompat._strides import may_overlap_itself
from npcompat._types import PLAIN_ARRAYS, Arguments, Array, Call, DType, Keywords

# Numbers that leave a float32 array in float32.
_WEAK = frozenset({float, int, bool, numpy.float32})
_LARGEST_EXPONENT = 80  # `exp` of this is well inside float32's range


def ufunc_call(ufunc: Any) -> Call:
    """The general rule for a ufunc, with the least work for small arrays and more for large."""
    large = into_single.over()(ufunc)
    large_unary = complex_exponential.over(lambda _: large)(ufunc) if ufunc is numpy.exp else large

    def any_call(args: Arguments, kwargs: Keywords) -> Any:
        size = 1
        for argument in args:
            if isinstance(argument, ndarray):
                size *= argument.size
            elif type(argument) is list:
                size *= len(argument)
        if size <= SMALL and "where" not in kwargs:
            return settle(ufunc(*args, **kwargs), args, kwargs)
        return large(*args, **kwargs)

    def with_options(inputs: Arguments, rest: Arguments, kwargs: Keywords) -> Any:
        if inputs[-1] is ABSENT:
            return ufunc(*[x for x in inputs if x is not ABSENT], **kwargs)  # NumPy's to refuse
        out = rest[0] if rest else kwargs.get("out")
        if type(out) is ndarray and out.size < PARALLEL and ufunc.nout == 1:
            return ufunc(*inputs, *rest, **kwargs)
        return any_call(inputs + rest, kwargs)

    def unary(x: Any = ABSENT, /, *rest: Any, **kwargs: Any) -> Any:
        if rest or kwargs or x is ABSENT:
            return with_options((x,), rest, kwargs)
        if type(x) is ndarray:
            if x.dtype is FLOAT32 and x.size < PARALLEL:
                return ufunc(x)
            if x.size > (TRANSFORM if x.dtype is COMPLEX64 else SMALL):
                return large_unary(x)
        elif type(x) not in _WEAK:
            return any_call((x,), kwargs)
        result = ufunc(x)
        if type(result) is ndarray and result.dtype is FLOAT64:
            return result.astype(FLOAT32)
        return settle(result, (), kwargs)

    def binary(a: Any = ABSENT, b: Any = ABSENT, /, *rest: Any, **kwargs: Any) -> Any:
        if rest or kwargs or b is ABSENT:
            return with_options((a, b), rest, kwargs)
        if type(a) is ndarray:
            if type(b) is ndarray:
                size = a.size * b.size
                if size <= SMALL or (a.size <= SMALL and a.shape == b.shape):
                    result = ufunc(a, b)
                    if type(result) is ndarray and result.dtype is FLOAT32:
                        return result
                    return settle(result, (), kwargs)
                size = a.size if a.shape == b.shape else _result_size((a, b))
                if a.dtype is FLOAT32 is b.dtype and size < PARALLEL:
                    return ufunc(a, b)
            elif a.dtype is FLOAT32 and type(b) in _WEAK and a.size < PARALLEL:
                return ufunc(a, b)
        elif type(b) is ndarray and b.dtype is FLOAT32 and type(a) in _WEAK and b.size < PARALLEL:
            return ufunc(a, b)
        return any_call((a, b), kwargs)

    if ufunc is numpy.float_power:  # which has double loops only
        return lambda *args, **kwargs: any_call(args, kwargs)
    return unary if ufunc.nin == 1 else binary


def _result_dtypes(ufunc: Any, operands: Sequence[Any], dtype: DType | None = None) -> list[DType]:
    """Return the dtypes of a ufunc's results, or none unless all operands are plain numbers."""
    kinds: list[Any] = []
    for x in operands:
        if type(x) in PLAIN_ARRAYS or isinstance(x, numpy.generic):
            if x.dtype.kind not in "biufc":
                return []
            kinds.append(x.dtype)
        elif type(x) in (bool, int, float, complex):
            kinds.append(numpy.dtype(bool) if type(x) is bool else type(x))
        else:
            return []
    outputs = (None,) * ufunc.nout
    signature = (None,) * ufunc.nin + (dtype,) * ufunc.nout
    try:
        return list(ufunc.resolve_dtypes((*kinds, *outputs), signature=signature)[ufunc.nin :])
    except TypeError:  # no such loop: NumPy's to refuse
        return []


def _result_size(operands: Sequence[Any]) -> int:
    """Return the number of elements that operands broadcast to, or 0 if they do not."""
    try:
        return numpy.broadcast(*[x for x in operands if isinstance(x, ndarray)]).size
    except ValueError:
        return 0


def _can_write_in_tiles(out: Any, operands: Sequence[Any], dtype: DType) -> bool:
    """Return whether no tile of `out` is another tile's input or output."""
    if type(out) not in PLAIN_ARRAYS or out.dtype != dtype or not out.flags.writeable:
        return False
    return (
        _result_size([out, *operands]) == out.size
        and all(numpy.ndim(x) <= out.ndim for x in operands)
        and not may_overlap_itself(out)
        and all(
            x is out or not (isinstance(x, ndarray) and numpy.may_share_memory(x, out))
            for x in operands
        )
    )


def in_threads(ufunc: Any, operands: Sequence[Any], out: Any = None) -> Any:
    """Return `ufunc(*operands, out=out)` of large arrays from several threads, or `DECLINED`.

    It takes results that need no rounding, and an `out` of just the result's dtype.
    """
    if ufunc.nout != 1 or _result_size(operands) < PARALLEL or threads.count() == 1:
        return DECLINED
    dtypes = _result_dtypes(ufunc, operands)
    # An integer loop can refuse a value halfway through.
    if not dtypes or dtypes[0].kind not in "bfc" or (out is None and type(dtypes[0]) in SINGLE_OF):
        return DECLINED
    if out is None:
        out = empty_result(operands, dtypes[0])
    elif not _can_write_in_tiles(out, operands, dtypes[0]):
        return DECLINED
    whole = spread_over(operands, out)
    return cover(out, lambda index: ufunc(*parts(whole, index), out=out[index]), TASK)


@FastPath
def into_single(
    ufunc: Any, /, *args: Any, dtype: Any = None, where: Any = True, out: Any = None
) -> Any:
    """Round each tile of a double result into the output as it is made."""
    if len(args) == ufunc.nin + 1 and out is None:
        args, out = args[:-1], args[-1]
    if len(args) != ufunc.nin or (dtype is not None and (dtype := as_dtype(dtype)) is None):
        return DECLINED
    operands = [numpy.asarray(x) if type(x) in (list, tuple, range) else x for x in args]
    is_plain = dtype is None and where is True
    if is_plain and out is None and (singles := beside_float32(ufunc, *operands)):
        result = in_threads(ufunc, singles)
        return ufunc(*singles) if result is DECLINED else result
    dtypes = _result_dtypes(ufunc, operands, dtype)
    if out is not None or not any(type(found) in SINGLE_OF for found in dtypes):
        return in_threads(ufunc, operands, out) if is_plain else DECLINED
    if where is not True and not (type(where) is ndarray and where.dtype == bool):
        return DECLINED
    if _result_size([*operands, where]) <= (LARGE if where is True else 1):
        return DECLINED

    outputs = [empty_result([*operands, where], SINGLE_OF.get(type(x), x)) for x in dtypes]
    if where is not True or ufunc.nout > 1:
        for output in outputs:
            output.fill(0)  # NumPy reads these, and stray bits could raise warnings
        return ufunc(*operands, out=tuple(outputs), dtype=dtype, where=where)
    whole = spread_over(operands, outputs[0])
    if dtype is None and fill_from_integers(ufunc, whole, outputs[0]):
        return outputs[0]
    # Not `out=`: some loops clear the processor's flags, and with them an overflow in the cast.
    return fill(outputs[0], lambda index: ufunc(*parts(whole, index), dtype=dtype))


def _exponential(z: Array) -> Array:
    real, imaginary = z.real.copy(), z.imag.copy()
    if not (abs(real).max() < _LARGEST_EXPONENT and abs(imaginary).max() < math.inf):
        return numpy.exp(z)
    result, modulus = numpy.empty_like(z), numpy.exp(real, real)
    numpy.multiply(modulus, numpy.cos(imaginary), result.real)
    numpy.multiply(modulus, numpy.sin(imaginary), result.imag)
    return result


@FastPath
def complex_exponential(_: Call, z: Array, /) -> Any:
    """NumPy's complex64 loop is slower than its double one, but its real loops are SIMD."""
    if z.dtype is not COMPLEX64:
        return DECLINED
    return fill(numpy.empty_like(z), lambda index: _exponential(z[index]))


def _outer(ufunc: Any, a: Array, b: Array) -> Any:
    if a.size * b.size <= LARGE:
        return DECLINED
    return into_single.attempt(ufunc, a[(..., *[None] * b.ndim)], b)


@FastPath
def outer_method(method: Any, a: Any, b: Any, /) -> Any:
    return _outer(method.__self__, a, b) if type(a) is type(b) is ndarray else DECLINED


@FastPath
def outer_product(function: Call, a: Any, b: Any, /) -> Any:
    if not type(a) is type(b) is ndarray:
        return DECLINED
    is_flat = a.ndim == b.ndim == 1 or function is numpy.outer
    return _outer(numpy.multiply, a.ravel(), b.ravel()) if is_flat else DECLINED
