"""`issubdtype` and `isdtype`, with bfloat16 and its relatives in their true kinds."""

from typing import Any

import numpy

from npcompat import _extended
from npcompat._dtypes.cache import Answers, is_key
from npcompat._dtypes.canonical import as_numpy, documented_as
from npcompat._types import DType

SUBTYPES, KINDS = Answers(), Answers()
_subtypes, _kinds = SUBTYPES.table, KINDS.table

# For each kind: a NumPy type of that kind, and the abstract class above it.
_RELATIVES: dict[str, tuple[type, type]] = {
    "f": (numpy.float32, numpy.floating),
    "c": (numpy.complex64, numpy.complexfloating),
    "i": (numpy.int8, numpy.signedinteger),
    "u": (numpy.uint8, numpy.unsignedinteger),
}


def extended_dtype(value: Any) -> DType | None:
    """Return the dtype that `value` spells if it is one of ml_dtypes', and otherwise None."""
    if isinstance(value, type) and issubclass(value, numpy.generic):
        if not value.__module__.startswith("ml_dtypes"):
            return None
        value = numpy.dtype(value)
    return value if isinstance(value, numpy.dtype) and _extended.kind(value) else None


def _relatives(dtype: DType) -> tuple[type, type]:
    return _RELATIVES[str(_extended.kind(dtype))]


@documented_as(numpy.issubdtype)
def issubdtype(arg1: Any, arg2: Any) -> Any:
    try:
        return _subtypes[type(arg1)][type(arg2)][arg1][arg2]
    except (KeyError, TypeError):
        pass
    child, parent = as_numpy(arg1), as_numpy(arg2)
    answer = numpy.issubdtype(child, parent)
    if not answer and (extended := extended_dtype(child)) is not None:
        answer = numpy.issubdtype(_relatives(extended)[1], parent)
    if is_key(arg1) and is_key(arg2):
        SUBTYPES.store((type(arg1), type(arg2), arg1, arg2), answer)
    return answer


def _as_kind(option: Any) -> Any:
    """Give another framework's dtype as a scalar class, the spelling that every NumPy takes."""
    converted: Any = option if isinstance(option, str) else as_numpy(option)
    return option if converted is option else converted.type


def _is_kind(dtype: Any, kind: Any) -> bool:
    ours, theirs = extended_dtype(dtype), extended_dtype(kind)
    if isinstance(kind, str):
        return numpy.isdtype(dtype if ours is None else _relatives(ours)[0], kind)  # type: ignore[call-overload,no-any-return,unused-ignore]
    if ours is None and theirs is None:
        return numpy.isdtype(dtype, kind)
    return ours is not None and theirs is not None and ours.type is theirs.type


@documented_as(numpy.isdtype)
def isdtype(dtype: Any, kind: Any) -> Any:
    try:
        return _kinds[type(dtype)][type(kind)][dtype][kind]
    except (KeyError, TypeError):
        pass
    subject: Any = dtype if isinstance(dtype, str) else as_numpy(dtype)
    options = [_as_kind(option) for option in (kind if isinstance(kind, tuple) else (kind,))]
    if all(extended_dtype(value) is None for value in (subject, *options)):
        answer = numpy.isdtype(subject, tuple(options))
    else:
        answer = True in [_is_kind(subject, option) for option in options]
    # NumPy 2.6 warns of a dtype instance as the kind, and must get to do so every time.
    if is_key(dtype) and is_key(kind) and not isinstance(kind, numpy.dtype):
        KINDS.store((type(dtype), type(kind), dtype, kind), answer)
    return answer
