"""Ufuncs: NumPy's own loop, in double where NumPy would use double, into a single output."""

import math
from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.thresholds import LARGE, SMALL
from npcompat._fast.tiles import fill, parts
from npcompat._narrow import COMPLEX64, FLOAT32, FLOAT64, SINGLE_OF, is_single, settle, widened
from npcompat._rules.general import ABSENT, shortcut
from npcompat._rules.literals import as_single
from npcompat._single.exact import beside_float32, fill_from_integers
from npcompat._types import Array, Call

_PLAIN = (ndarray, numpy.memmap)
_SCALARS = (int, float, complex, numpy.generic)
_WEAK = frozenset({float, int, bool, numpy.float32})


def elementwise(ufunc: Any) -> Call:
    """The rule for calling a ufunc."""
    mixed = shortcut(_into_single)(ufunc)

    def any_call(*args: Any, **kwargs: Any) -> Any:
        if "where" not in kwargs:
            size = 1
            for argument in args:
                if isinstance(argument, ndarray):
                    size *= argument.size
                elif type(argument) is list:
                    size *= len(argument)
            if size <= SMALL or "out" in kwargs:
                return settle(ufunc(*args, **kwargs), args, kwargs)
        return mixed(*args, **kwargs)

    def unary(x: Any = ABSENT, /, *rest: Any, **kwargs: Any) -> Any:
        if rest or kwargs or x is ABSENT:
            return any_call(**kwargs) if x is ABSENT else any_call(x, *rest, **kwargs)
        if type(x) is ndarray:
            if x.dtype is FLOAT32:
                return ufunc(x)
            if x.size <= SMALL:
                result = ufunc(x)
                if type(result) is ndarray and result.dtype is FLOAT64:
                    return result.astype(FLOAT32)
                return settle(result, (), kwargs)
        elif type(x) in _WEAK:
            return settle(ufunc(x), (), kwargs)
        return any_call(x)

    def binary(a: Any = ABSENT, b: Any = ABSENT, /, *rest: Any, **kwargs: Any) -> Any:
        if rest or kwargs or b is ABSENT:
            return any_call(*[x for x in (a, b) if x is not ABSENT], *rest, **kwargs)
        if type(a) is ndarray:
            if type(b) is ndarray:
                if a.dtype is FLOAT32 and b.dtype is FLOAT32:
                    return ufunc(a, b)
                if a.size <= SMALL and a.shape == b.shape:
                    return settle(ufunc(a, b), (), kwargs)
            elif a.dtype is FLOAT32 and type(b) in _WEAK:
                return ufunc(a, b)
        elif type(b) is ndarray and b.dtype is FLOAT32 and type(a) in _WEAK:
            return ufunc(a, b)
        return any_call(a, b)

    # float_power has double loops only.
    if ufunc.__name__ == "float_power":
        return any_call
    return unary if ufunc.nin == 1 else binary if ufunc.nin == 2 else any_call


def _into_single(
    ufunc: Any, *args: Any, dtype: Any = None, where: Any = True, out: None = None
) -> Any:
    """Round each tile of a double result into the output as it is made."""
    if len(args) != ufunc.nin or out is not None or ufunc.signature is not None:
        return None
    operands = [numpy.asarray(x) if type(x) in (list, tuple, range) else x for x in args]
    if not all(type(x) in _PLAIN or isinstance(x, _SCALARS) for x in (*operands, where)):
        return None
    arrays = [x for x in (*operands, where) if isinstance(x, ndarray)]
    if not any(x.ndim for x in arrays) or any(x.dtype.kind not in "biufc" for x in arrays):
        return None

    if dtype is None and where is True and (singles := beside_float32(ufunc, *operands)):
        return ufunc(*singles)
    if where is True and numpy.broadcast(*arrays).size <= LARGE:
        return None

    samples = [numpy.empty(0, x.dtype) if isinstance(x, ndarray) else x for x in operands]
    with numpy.errstate(all="ignore"):
        sample = ufunc(*samples, dtype=dtype)
    dtypes = [part.dtype for part in (sample if ufunc.nout > 1 else [sample])]
    if not any(type(found) in SINGLE_OF for found in dtypes):
        return None

    outputs = tuple(_allocated(arrays, SINGLE_OF.get(type(found), found)) for found in dtypes)
    if where is True and ufunc.nout == 1:
        (output,) = outputs
        whole = [numpy.broadcast_to(x, output.shape) if numpy.ndim(x) else x for x in operands]
        if dtype is None and fill_from_integers(ufunc, whole, output):
            return output
        # Not `out=`: some loops clear the processor's flags, and with them an overflow in the cast.
        if any(type(x.dtype) in SINGLE_OF for x in arrays):
            return fill(output, lambda index: ufunc(*parts(whole, index), dtype=dtype))
    if where is not True:
        for output in outputs:
            output.fill(0)  # NumPy reads these, and stray bits could raise warnings
    return ufunc(*operands, out=outputs, dtype=dtype, where=where)


def _allocated(inputs: list[Array], dtype: Any) -> Array:
    """Return an empty output, with the shape and layout that a ufunc would give it."""
    operands: Any = [*inputs, None]
    flags: Any = [["readonly"]] * len(inputs) + [["writeonly", "allocate", "no_subtype"]]
    dtypes: Any = [None] * len(inputs) + [dtype]
    return numpy.nditer(operands, ["zerosize_ok"], flags, dtypes).operands[-1]


def exponential(ufunc: Any) -> Call:
    """For `exp`, whose complex64 loop is slower than its double one. The real loops are SIMD."""

    def of_tile(z: Array) -> Any:
        real, imaginary = z.real.copy(), z.imag.copy()
        if not (abs(real).max() < 80 and abs(imaginary).max() < math.inf):
            return numpy.exp(z)
        result, modulus = numpy.empty_like(z), numpy.exp(real, real)
        numpy.multiply(modulus, numpy.cos(imaginary), result.real)
        numpy.multiply(modulus, numpy.sin(imaginary), result.imag)
        return result

    proceed = elementwise(ufunc)

    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) == 1 and type(z := args[0]) is ndarray and not kwargs:
            if z.dtype is FLOAT32:
                return ufunc(z)
            if z.dtype is COMPLEX64 and z.size > 512:
                return fill(numpy.empty_like(z), lambda index: of_tile(z[index]))
        return proceed(*args, **kwargs)

    return call


def adjacent_floats(ufunc: Any) -> Call:
    """For `nextafter` and `spacing`: the neighbours of a Python number are float32's."""
    proceed = elementwise(ufunc)

    def call(*args: Any, **kwargs: Any) -> Any:
        inputs = [as_single(x) for x in args[: ufunc.nin]]
        if all(is_single(x) or type(x) is int for x in inputs) and "dtype" not in kwargs:
            inputs = [numpy.float32(x) if type(x) is int else x for x in inputs]
            args = (*inputs, *args[ufunc.nin :])
        return proceed(*args, **kwargs)

    return call


def _outer(method: Any, a: Any, b: Any, /) -> Any:
    if type(a) is not ndarray or type(b) is not ndarray or a.size * b.size <= SMALL:
        return None
    return _into_single(method.__self__, a[(..., *[None] * b.ndim)], b)


def _outer_product(function: Call, a: Any, b: Any) -> Any:
    if type(a) is not ndarray or type(b) is not ndarray:
        return None
    if function is not numpy.outer and not a.ndim == b.ndim == 1:
        return None
    return _outer(numpy.multiply.outer, a.ravel(), b.ravel())


outer = shortcut(_outer)
outer_product = shortcut(_outer_product)

# Fewer updates than this to one element leave no drift worth a copy.
_FEW_UPDATES = 64


def accumulating_at(method: Call) -> Call:
    """For `add.at` and its like: many updates of one float32 element add up in double."""

    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) != 3 or kwargs or type(args[0]) is not ndarray or not is_single(args[0]):
            return method(*args, **kwargs)
        target, index, values = args
        lists = [
            numpy.asarray(part)
            for part in (index if isinstance(index, tuple) else (index,))
            if isinstance(part, (ndarray, list, tuple))
        ]
        # A mask names each element once, and so does a slice.
        lists = [part for part in lists if part.dtype.kind in "iu"]
        if math.prod(part.size for part in lists) <= _FEW_UPDATES or not target.flags.writeable:
            return method(*args)
        values = widened(values)
        if target.size <= 8 * max(*(part.size for part in lists), numpy.size(values), SMALL // 8):
            work = widened(target)
            method(work, index, values)
            target[...] = work
        else:
            work = numpy.empty(target.shape, widened(target[:0]).dtype)
            work[index] = target[index]
            method(work, index, values)
            target[index] = work[index]
        return None

    return call
