"""`result_type`, `promote_types` and `can_cast`.

These are plain functions that repeat their table look-up inline: one more call, or a callable
object in their place, would cost as much as the look-up itself.
"""

from typing import Any

import numpy
from numpy import ndarray

from npcompat._dtypes.cache import Answers, is_key
from npcompat._dtypes.canonical import as_numpy, documented_as, single_dtype
from npcompat._narrow import SINGLE_OF
from npcompat._policy import current
from npcompat._types import Call

_ABSENT: Any = object()

RESULTS, CASTS = Answers(), Answers()
_results, _casts, _promote = RESULTS.table, CASTS.table, numpy.promote_types


def _ask(theirs: Call, ours: Call, *args: Any) -> Any:
    """Ask NumPy, and then any duck array that registered its override under our function."""
    args = tuple(map(as_numpy, args))
    try:
        return theirs(*args)
    except TypeError:
        ducks = [a for a in args if not isinstance(a, type) and hasattr(a, "__array_function__")]
        for duck in ducks:
            if type(duck).__array_function__ is not ndarray.__array_function__:
                answer = duck.__array_function__(ours, tuple(map(type, ducks)), args, {})
                if answer is not NotImplemented:
                    return answer
        raise


def _by_policy(answer: Any) -> Any:
    return (
        single_dtype(answer) if isinstance(answer, numpy.dtype) and not current().allow else answer
    )


@documented_as(numpy.result_type)
def result_type(first: Any = _ABSENT, second: Any = _ABSENT, /, *rest: Any) -> Any:
    if rest:
        return _by_policy(_ask(numpy.result_type, result_type, first, second, *rest))
    kind_a, kind_b = type(first), type(second)
    a = first.dtype if kind_a is ndarray else first
    b = second.dtype if kind_b is ndarray else _ABSENT if kind_b is float else second
    try:
        key_a, key_b, on, off = _results[kind_a][kind_b][a][b]
        if key_a is a and key_b is b:
            return on if on is off or current().allow else off
    except (KeyError, TypeError):
        pass
    given = [argument for argument in (first, second) if argument is not _ABSENT]
    answer = _ask(numpy.result_type, result_type, *given)
    if is_key(a) and (b is _ABSENT or is_key(b)):
        # The entry holds its keys: a dtype with metadata finds it too, and must then miss.
        RESULTS.store((kind_a, kind_b, a, b), (a, b, answer, single_dtype(answer)))
    return _by_policy(answer)


@documented_as(numpy.promote_types)
def promote_types(a: Any, b: Any, /) -> Any:
    # NumPy's own table, in C, answers sooner than any look-up here could.
    try:
        answer = _promote(a, b)
    except TypeError:
        answer = None
    if answer is None:
        answer = _promote(as_numpy(a), as_numpy(b))
    return answer if current().allow or type(answer) not in SINGLE_OF else single_dtype(answer)


@documented_as(numpy.can_cast)
def can_cast(from_: Any, to: Any, casting: Any = "safe") -> Any:
    kind = type(from_)
    source = from_.dtype if kind is ndarray else from_
    try:
        return _casts[kind][type(to)][source][to][casting]
    except (KeyError, TypeError):
        pass
    given = (from_, to) if type(casting) is str and casting == "safe" else (from_, to, casting)
    answer = _ask(numpy.can_cast, can_cast, *given)
    if is_key(source) and is_key(to) and is_key(casting):
        CASTS.store((kind, type(to), source, to, casting), answer)
    return answer
