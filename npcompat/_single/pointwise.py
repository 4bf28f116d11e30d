"""Functions that are not ufuncs but treat each element alone, so that they can work in tiles."""

from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.thresholds import LARGE
from npcompat._fast.tiles import fill
from npcompat._narrow import SINGLE_OF, is_single, rounded, widened
from npcompat._rules.general import general, shortcut
from npcompat._rules.parameters import parameters
from npcompat._types import Call, Rule

_SCALARS = (numpy.generic, int, float, complex, type(None))


def pointwise(data: str | int = 0, *tables: str) -> Rule:
    """Work through the argument `data`. `tables` are short arrays that every tile needs whole."""

    def rule(function: Call) -> Call:
        source, *whole = parameters(function, data, *tables)
        fallback = general(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            array = source.get(args, kwargs)
            if type(array) is not ndarray or array.size <= LARGE:
                return fallback(*args, **kwargs)
            given = [table.get(args, kwargs) for table in whole]
            others = [x for x in (*args, *kwargs.values()) if not isinstance(x, _SCALARS)]
            if len(others) != 1 + len(whole) or not all(map(_is_short, given)):
                return fallback(*args, **kwargs)

            def compute(index: Any) -> Any:
                tile_args = source.put(args, kwargs, array[index])
                return function(*tile_args, **kwargs)

            single = SINGLE_OF.get(type(compute(slice(0)).dtype))
            return (
                compute(...) if single is None else fill(numpy.empty_like(array, single), compute)
            )

        return call

    return rule


def _is_short(table: Any) -> bool:
    return type(table) in (ndarray, list, tuple) and numpy.ndim(table) == 1 and len(table) <= 4096


def _round(function: Call, a: Any, decimals: Any = 0) -> Any:
    # NumPy scales by 10**decimals in the data's dtype, which float32 holds exactly up to 10**10.
    if isinstance(a, (ndarray, numpy.generic)) and is_single(a) and abs(decimals) > 6:
        return rounded(function(widened(a), decimals))
    return None


rounds = shortcut(_round, pointwise())
