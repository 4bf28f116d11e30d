"""A program's own numbers count as float32 when they are compared with float32 data."""

from typing import Any

import numpy

from npcompat._narrow import FLOAT32, SINGLE_OF, is_single
from npcompat._rules.general import ABSENT, converted, first_item, general
from npcompat._rules.parameters import parameters
from npcompat._types import Call, Rule

_PYTHON_NUMBERS = (int, float, complex)
_LITERALS = frozenset({*_PYTHON_NUMBERS, list, tuple, range})


def holds_single(value: Any) -> bool:
    return is_single(first_item(value))


def as_single(value: Any) -> Any:
    """Round a Python number, or lists of them, to single. Anything else stays as it is."""
    if type(value) not in _LITERALS:
        return value
    item = first_item(value)
    if type(item) not in _LITERALS and not (isinstance(item, numpy.generic) and is_single(item)):
        return value
    try:
        exact = numpy.asarray(value)
    except ValueError:  # ragged: NumPy's to accept or refuse
        return value
    is_integer = exact.dtype.kind in "iu"
    single = FLOAT32 if is_integer else SINGLE_OF.get(type(exact.dtype))
    if single is None or (type(value) is not range and _holds_masked(value)):
        return value
    with numpy.errstate(all="ignore"):
        result = exact.astype(single)
    return value if is_integer and (result == exact).all() else result[()]


def _holds_masked(value: Any) -> bool:
    return type(value) in (list, tuple) and any(
        hasattr(kind, "mask") for kind in {*map(type, value)}
    )


def matches_literals(*names: str | int, then: Rule = general) -> Rule:
    """If one of the named arguments is single, round the Python numbers among the others."""

    def rule(function: Call) -> Call:
        compared, proceed = parameters(function, *names), then(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            values = [parameter.get(args, kwargs, ABSENT) for parameter in compared]
            if not _LITERALS.isdisjoint(map(type, values)) and any(map(holds_single, values)):
                args = converted(compared, as_single, args, kwargs)
            return proceed(*args, **kwargs)

        return call

    return rule


def comparison(function: Call) -> Call:
    """For comparing ufuncs, to which a lone Python number already is float32."""
    matching = matches_literals(0, 1, then=lambda same: same)(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        for argument in args:
            if type(argument) is list or type(argument) is tuple:
                return matching(*args, **kwargs)
        return function(*args, **kwargs)

    return call


def paired(actual: Any, desired: Any) -> tuple[Any, Any]:
    """Match literals item by item in two lists, tuples or dicts of the same layout."""
    if isinstance(actual, dict) and isinstance(desired, dict):
        pairs = {key: paired(actual[key], desired[key]) for key in actual if key in desired}
        return (
            actual | {key: pair[0] for key, pair in pairs.items()},
            desired | {key: pair[1] for key, pair in pairs.items()},
        )
    if isinstance(actual, (list, tuple)) and isinstance(desired, (list, tuple)):
        if len(actual) != len(desired):
            return actual, desired
        items = [paired(*pair) for pair in zip(actual, desired, strict=True)]
        return [item[0] for item in items], [item[1] for item in items]
    if is_single(actual) or is_single(desired):
        return as_single(actual), as_single(desired)
    return actual, desired
