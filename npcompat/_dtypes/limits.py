"""`finfo` and `iinfo`: cached, for arrays too, and for every framework's dtypes."""

from typing import Any

import numpy
from numpy import ndarray

from npcompat._dtypes.cache import Answers, is_key
from npcompat._dtypes.canonical import as_numpy
from npcompat._dtypes.kinds import extended_dtype
from npcompat._narrow import FLOAT32
from npcompat._policy import current
from npcompat._stand_in import Factory

FLOATS, INTEGERS = Answers(), Answers()
_floats, _integers = FLOATS.table, INTEGERS.table

_DEFAULT_FLOAT = (float, complex)


def _describe(answers: Answers, name: str, given: Any) -> Any:
    """Ask NumPy's or ml_dtypes' class of that name, and remember the answer."""
    dtype = as_numpy(given)
    if not isinstance(dtype, type) and isinstance(getattr(dtype, "dtype", None), numpy.dtype):
        dtype = dtype.dtype
    if extended_dtype(dtype) is None:
        answer = getattr(numpy, name)(dtype)
    else:
        import ml_dtypes

        answer = getattr(ml_dtypes, name)(dtype)
    key = dtype if type(given) is ndarray else given
    if is_key(key) and not any(key is default for default in _DEFAULT_FLOAT):
        answers.store((type(given), key), (key, answer))
    return answer


def _finfo(dtype: Any) -> Any:
    kind = type(dtype)
    try:
        return _floats[kind][dtype.dtype if kind is ndarray else dtype][1]
    except (KeyError, TypeError):
        pass
    if dtype is float or dtype is complex or kind in _DEFAULT_FLOAT:
        return _finfo(numpy.float64 if current().allow else FLOAT32)
    return _describe(FLOATS, "finfo", dtype)


def _iinfo(int_type: Any) -> Any:
    kind = type(int_type)
    given = int_type.dtype if kind is ndarray else int_type
    try:
        key, answer = _integers[kind][given]
        if key is given:  # the answer's dtype keeps any metadata
            return answer
    except (KeyError, TypeError):
        pass
    return _describe(INTEGERS, "iinfo", int_type)


class _FloatLimits(Factory):
    __call__ = staticmethod(_finfo)


class _IntegerLimits(Factory):
    __call__ = staticmethod(_iinfo)


class finfo(numpy.finfo, metaclass=_FloatLimits, stands_in=True):  # type: ignore[type-arg,unused-ignore]
    __module__ = "npcompat"


class iinfo(numpy.iinfo, metaclass=_IntegerLimits, stands_in=True):  # type: ignore[type-arg,unused-ignore]
    __module__ = "npcompat"
