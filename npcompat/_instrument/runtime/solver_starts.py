"""Handing a solver a double start, as its steps are too fine for float32."""

from typing import Any

from numpy import ndarray

from npcompat._narrow import FLOAT32, is_single, widened
from npcompat._rules.parameters import positional_names
from npcompat._types import Array, Call, Keywords

# These go to the callback as they are, and it may write to them.
_PASSED_ON = frozenset({"args", "kwargs", "kws", "fcn_args", "fcn_kws", "minimizer_kwargs"})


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


def _works_in_single(solver: str, given: Keywords) -> bool:
    """Return whether a minimiser has all its derivatives, and a method that takes float32.

    The model then needs no double, and one that comes from another framework may not take it.
    """
    gradient = given.get("jac", given.get("fprime"))
    if not (callable(gradient) or gradient is True):
        return False
    if solver != "minimize":
        return solver in ("fmin_bfgs", "fmin_l_bfgs_b")
    method = str(given.get("method") or ("slsqp" if given.get("constraints") else "bfgs")).lower()
    return method in ("bfgs", "l-bfgs-b") or callable(given.get("hessp"))


def starts_in_double(function: Call) -> Call:
    def call(*args: Any, **kwargs: Any) -> Any:
        if not _holds_single([*args, *kwargs.values()]):
            return function(*args, **kwargs)
        names = positional_names(function)[: len(args)]
        given = dict(zip(names, args, strict=False)) | kwargs
        if _works_in_single(function.__name__, given):
            return function(*args, **kwargs)
        wide = {name: x if name in _PASSED_ON else _in_double(x) for name, x in given.items()}
        if type(times := given.get("t_eval")) is ndarray and times.dtype is FLOAT32:
            wide["t_eval"] = _within(times, given.get("t_span", ()))
        return function(*[wide.pop(name) for name in names], *args[len(names) :], **wide)

    return call
