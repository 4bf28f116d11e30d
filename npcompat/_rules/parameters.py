"""Finding one argument of a call, whether it was given by position or by keyword."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy

from npcompat._types import Arguments, Keywords

# NumPy before 2.4 gives these C functions no signature.
_C_FUNCTIONS = {
    "accumulate": "array axis dtype out",
    "arange": "start stop step dtype",
    "array": "object dtype",
    "asanyarray": "a dtype",
    "asarray": "a dtype",
    "ascontiguousarray": "a dtype",
    "asfortranarray": "a dtype",
    "concatenate": "arrays axis out",
    "dot": "a b out",
    "empty": "shape dtype",
    "empty_like": "prototype dtype",
    "fromiter": "iter dtype",
    "fromstring": "string dtype count sep",
    "outer": "A B",
    "putmask": "a mask values",
    "reduce": "array axis dtype out",
    "reduceat": "array indices axis dtype out",
    "zeros": "shape dtype",
}
_KEYWORD_ONLY = 1 << 20
_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


class Parameter:
    __slots__ = ("name", "position")

    def __init__(self, name: str, position: int) -> None:
        self.name, self.position = name, position

    def get(self, args: Arguments, kwargs: Keywords, default: Any = None) -> Any:
        if self.position < len(args):
            return args[self.position]
        return kwargs.get(self.name, default) if kwargs else default

    def put(self, args: Arguments, kwargs: Keywords, value: Any) -> Arguments:
        """Set the argument: `kwargs` is changed in place, and the new `args` are returned."""
        if self.position < len(args):
            changed = list(args)
            changed[self.position] = value
            return tuple(changed)
        kwargs[self.name] = value
        return args


def positional_names(function: Callable[..., Any]) -> list[str]:
    function = getattr(function, "_func", function)  # Older numpy.ma's `zeros` and its like.
    name = getattr(function, "__name__", "")
    if name in _C_FUNCTIONS and inspect.isbuiltin(inspect.unwrap(function)):
        return _C_FUNCTIONS[name].split()
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):
        return []
    # Older numpy.ma hides the signatures of NumPy's functions behind (*args, **params).
    if "params" in parameters and hasattr(numpy, name):
        return positional_names(getattr(numpy, name))
    return [name for name, found in parameters.items() if found.kind in _POSITIONAL]


def parameters(function: Callable[..., Any], *wanted: str | int) -> list[Parameter]:
    """Locate parameters by name or position. One that is not positional is a keyword."""
    names = positional_names(function)
    return [
        Parameter(names[item] if item < len(names) else "", item)
        if isinstance(item, int)
        else Parameter(item, names.index(item) if item in names else _KEYWORD_ONLY)
        for item in wanted
    ]
