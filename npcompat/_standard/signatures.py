"""Giving an extended function NumPy's name and its own, true signature."""

import functools
import inspect
from collections.abc import Iterable

from npcompat._types import Call


def parameters_of(function: Call) -> dict[str, inspect.Parameter]:
    return dict(inspect.signature(function).parameters)


def keyword(name: str) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None)


def signed(call: Call, function: Call, parameters: Iterable[inspect.Parameter]) -> Call:
    """Return `call` under the name of NumPy's `function`, with these parameters."""
    functools.update_wrapper(call, function, updated=())
    vars(call)["__signature__"] = inspect.Signature(list(parameters))
    return call
