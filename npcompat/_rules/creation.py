"""Functions that make an array of a given dtype are asked for the single one to begin with."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy
from numpy import ndarray

from npcompat._narrow import FLOAT32, SINGLE_OF, settle
from npcompat._rules.general import general, single_for
from npcompat._rules.parameters import parameters
from npcompat._types import Call, DType, Rule

_PYTHON_DATA = (list, tuple, float, complex, int, range, str, numpy.generic)
_CLASSES: tuple[Any, ...] = (bool, int, float, complex, *numpy.sctypeDict.values())
#: The usual values of `dtype=`, by `id`: other frameworks' dtypes do not all compare safely.
USUAL_DTYPES = {id(usual): usual for usual in (*_CLASSES, *map(numpy.dtype, _CLASSES))}


def dtype_for_numpy(dtype: Any) -> Any:
    """Return NumPy's dtype for another framework's dtype object, and anything else as it is."""
    if id(dtype) in USUAL_DTYPES or isinstance(dtype, (str, numpy.dtype)):
        return dtype
    from npcompat._interop import foreign_element  # Most programs never need it.

    element = foreign_element(dtype)
    return dtype if element is None else element.equivalent()


def _created(function: Call, infer: Callable[[Any], DType | None], source: str | int) -> Call:
    """Replace a double `dtype`; without one, `infer(source)` says what NumPy would choose."""
    dtype, origin = parameters(function, "dtype", source)

    def call(*args: Any, **kwargs: Any) -> Any:
        asked = dtype.get(args, kwargs)
        if asked is None:
            single = SINGLE_OF.get(type(infer(origin.get(args, kwargs))))
        elif asked is numpy.float32 or asked is FLOAT32:
            single = None
        else:
            if (own := dtype_for_numpy(asked)) is not asked:
                args = dtype.put(args, kwargs, own)
            single = single_for(own)
        if single is None:
            return settle(function(*args, **kwargs), args, kwargs)
        args = dtype.put(args, kwargs, single)
        return function(*args, **kwargs)

    return call


def creates(function: Call) -> Call:
    """For `zeros` and its like, whose default dtype is float64."""
    double = numpy.dtype(float)
    proceed = _created(function, lambda _: double, 0)
    is_second = parameters(function, "dtype")[0].position == 1

    def call(*args: Any, **kwargs: Any) -> Any:
        if is_second and len(args) == 1 and not kwargs:
            return function(args[0], FLOAT32)
        return proceed(*args, **kwargs)

    return call


def creates_as_asked(function: Call) -> Call:
    """For functions with no float64 default, such as `indices`."""
    return _created(function, lambda _: None, 0)


def _dtype_of(data: Any) -> DType | None:
    if not isinstance(getattr(data, "dtype", None), numpy.dtype):
        if hasattr(data, "__array_function__"):
            return None
        data = numpy.asarray(data)
    dtype: DType = data.dtype
    return dtype


def creates_like(source: str | int) -> Rule:
    """For functions that take their default dtype from the named argument."""
    return lambda function: _created(function, _dtype_of, source)


def _dtype_of_arrays(data: Any) -> DType | None:
    """Return the dtype of an array or a list of arrays, where that takes no copy to learn."""
    if isinstance(data, ndarray):
        dtype: DType = data.dtype
        return dtype
    if type(data) not in (list, tuple):
        return None
    dtypes: dict[type, DType] = {}
    for item in data:
        if type(item) is not ndarray or item.dtype.kind not in "biufc":
            return None
        dtypes[type(item.dtype)] = item.dtype
    if len(dtypes) < 2:
        return next(iter(dtypes.values()), None)
    common: DType = numpy.result_type(*dtypes.values())
    return common


def _is_true(flag: Any) -> bool:
    return isinstance(flag, (int, numpy.bool)) and bool(flag)


def copies(function: Call) -> Call:
    """For `array`, which makes new memory unless it is told not to."""
    copying = _created(function, _dtype_of_arrays, 0)
    sharing = converts_if_asked(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) == 1 and not kwargs:
            data = args[0]
            if type(data) is ndarray:
                dtype = data.dtype
                return (
                    function(data)
                    if dtype is FLOAT32
                    else function(data, SINGLE_OF.get(type(dtype)))
                )
            if type(data) is list and not (data and type(data[0]) is ndarray):
                return settle(function(data), (), kwargs)
        return (copying if _is_true(kwargs.get("copy", True)) else sharing)(*args, **kwargs)

    return call


def _is_python_data(value: Any) -> bool:
    """Return whether an array made from `value` is new memory, or else a view of a buffer."""
    return isinstance(value, _PYTHON_DATA) or (
        not hasattr(value, "__array__") and isinstance(value, Sequence)
    )


def views(function: Call) -> Call:
    """For functions that can return a view: existing data keeps its dtype, in any layout."""
    (data,) = parameters(function, 0)

    def call(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        if args and not kwargs and isinstance(args[0], ndarray):
            return result
        if _is_python_data(data.get(args, kwargs)) or _is_true(kwargs.get("copy")):
            return settle(result, args, kwargs)
        return result

    return call


def converts_if_asked(function: Call) -> Call:
    """For `asarray` and its like: a view function, unless it is given a dtype."""
    data, dtype = parameters(function, 0, "dtype")
    viewing, converting = views(function), creates_as_asked(function)
    joining = _created(function, _dtype_of_arrays, 0)

    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) == 1 and not kwargs and isinstance(args[0], ndarray):
            return function(args[0])
        asked = dtype.get(args, kwargs)
        if asked is float and len(args) == len(kwargs) == 1:
            return function(args[0], FLOAT32)
        if asked is not None:
            return converting(*args, **kwargs)
        is_list = type(data.get(args, kwargs)) in (list, tuple)
        return (joining if is_list else viewing)(*args, **kwargs)

    return call


def _single_array(value: Any) -> Any:
    return settle(numpy.asanyarray(value), (), {}) if _is_python_data(value) else value


def spreads(count: int | None = None) -> Rule:
    """For view functions whose result can dwarf their first `count` arguments."""

    def rule(function: Call) -> Call:
        (data,) = parameters(function, 0)

        def call(*args: Any, **kwargs: Any) -> Any:
            if data.name in kwargs:
                kwargs[data.name] = _single_array(kwargs[data.name])
            arrays = args[:count]
            for value in arrays:
                if type(value) is not ndarray:
                    return function(*map(_single_array, arrays), *args[len(arrays) :], **kwargs)
            return function(*args, **kwargs)

        return call

    return rule


def joins(function: Call) -> Call:
    """For `concatenate` and its like, which can cast each piece as they copy it."""
    fallback = general(function)
    joining = _created(function, _dtype_of_arrays, 0)
    (out,) = parameters(function, "out")

    def call(*args: Any, **kwargs: Any) -> Any:
        if args and type(args[0]) in (list, tuple) and "dtype" not in kwargs:
            for piece in args[0]:
                if type(piece) is not ndarray or piece.dtype is not FLOAT32:
                    break
            else:
                return function(*args, **kwargs)
        if "casting" in kwargs or out.get(args, kwargs) is not None:
            return fallback(*args, **kwargs)
        return joining(*args, **kwargs)

    return call


def reads_text(function: Call) -> Call:
    """For `fromstring`, which without a separator reads bytes, and those are literal."""
    (separator,) = parameters(function, "sep")
    text = general(function)
    return lambda *args, **kwargs: (text if separator.get(args, kwargs) else function)(
        *args, **kwargs
    )


def names_a_type(function: Call) -> Call:
    """For `common_type`, which answers with a scalar class."""

    def call(*args: Any, **kwargs: Any) -> Any:
        answer = function(*args, **kwargs)
        single = single_for(answer)
        return answer if single is None else single.type

    return call


def masked_array(function: Call) -> Call:
    """For `ma.array`, which shares the data of an array unless it is told to copy."""
    (copy,) = parameters(function, "copy")
    sharing, copying = converts_if_asked(function), creates_as_asked(function)
    return lambda *args, **kwargs: (copying if copy.get(args, kwargs) else sharing)(*args, **kwargs)
