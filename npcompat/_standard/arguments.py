"""The standard's arguments of `clip`, `fftfreq` and `take_along_axis`.

Each extension passes a call that NumPy understands on untouched, so errors stay NumPy's own.
"""

from typing import Any

import numpy

from npcompat._dtypes.kinds import issubdtype
from npcompat._standard.signatures import keyword, parameters_of, signed
from npcompat._types import Call


def clip(function: Call) -> Call:
    """Take `clip(x, min)` and `clip(x, min, max=...)`; NumPy wants both bounds or neither."""

    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) == 2 and kwargs.keys().isdisjoint(("a_min", "a_max", "min")):
            args += (kwargs.pop("max", None),)
        return function(*args, **kwargs)

    return signed(call, function, parameters_of(function).values())


def frequencies(function: Call) -> Call:
    """Take `dtype=`: the frequencies are computed in double and rounded once."""
    known = parameters_of(function)
    if "dtype" in known:
        return function

    def call(*args: Any, dtype: Any = None, **kwargs: Any) -> Any:
        if dtype is None:
            return function(*args, **kwargs)
        if not issubdtype(dtype := numpy.dtype(dtype), numpy.floating):
            raise ValueError(f"dtype must be a real floating-point type, not {dtype}")
        return function(*args, **kwargs).astype(dtype, copy=False)

    return signed(call, function, [*known.values(), keyword("dtype")])


def take_along_axis(function: Call) -> Call:
    """Let `axis` default to -1, as NumPy does from 2.3."""
    known = parameters_of(function)
    if known["axis"].default == -1:
        return function

    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) < 3:
            kwargs.setdefault("axis", -1)
        return function(*args, **kwargs)

    return signed(call, function, (known | {"axis": known["axis"].replace(default=-1)}).values())
