"""Handing a solver a double start, as its steps are too fine for float32."""

from typing import Any

from numpy import ndarray

from npcompat._narrow import FLOAT32, is_single, widened
from npcompat._rules.parameters import positional_names
from npcompat._types import Array, Call

# These go to the callback as they are, and it may write to them.
_PASSED_ON = frozenset({"args", "kwargs", "kws", "fcn_args", "fcn_kws", "minimizer_kwargs"})
_GRADIENTS = ("jac", "fprime")


def _in_double(value: Any) -> Any:
    """Widen an array or a scalar, or those in a list or tuple."""
    if type(value) in (list, tuple):
        return type(value)(map(_in_double, value)) if _holds_single(value) else value
    return widened(value)


def _holds_single(value: Any) -> bool:
    return any(map(_holds_single, value)) if type(value) in (list, tuple) else is_single(value)


def _within(times: Array, span: Any) -> Array:
    """Put back on an end of `span` the times that were that end before they were rounded."""
    exact = times.astype(float)
    for end in span:
        exact[times == FLOAT32.type(end)] = end
    return exact


def starts_in_double(function: Call) -> Call:
    def call(*args: Any, **kwargs: Any) -> Any:
        if not _holds_single([*args, *kwargs.values()]):
            return function(*args, **kwargs)
        names = positional_names(function)[: len(args)]
        given = dict(zip(names, args, strict=False)) | kwargs
        # With its own gradient a float32 model needs no double, and may not take it. TNC insists.
        has_gradient = any(
            callable(given.get(name)) or given.get(name) is True for name in _GRADIENTS
        )
        is_tnc = "tnc" in f"{given.get('method')} {function.__name__}".lower()
        if has_gradient and function.__name__.startswith(("minimize", "fmin")) and not is_tnc:
            return function(*args, **kwargs)
        wide = {name: x if name in _PASSED_ON else _in_double(x) for name, x in given.items()}
        if type(times := given.get("t_eval")) is ndarray and times.dtype is FLOAT32:
            wide["t_eval"] = _within(times, given.get("t_span", ()))
        return function(*[wide.pop(name) for name in names], *args[len(names) :], **wide)

    return call
