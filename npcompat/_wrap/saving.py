"""Saving refuses, before it opens the file, any array that would load as something else."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy

from npcompat._extended import refuse_saving
from npcompat._rules.general import as_dtype, first_item
from npcompat._rules.parameters import parameters
from npcompat._types import Arguments, Call, Keywords, Rule

Picker = Callable[[Call], Callable[[Arguments, Keywords], Iterable[Any]]]


def _guard(pick: Picker) -> Rule:
    def rule(function: Call) -> Call:
        dtypes_of = pick(function)

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            for dtype in dtypes_of(args, kwargs):
                if isinstance(dtype, numpy.dtype):
                    refuse_saving(dtype)
            return function(*args, **kwargs)

        return call

    return rule


def _stored_dtype(value: Any) -> Any:
    dtype = getattr(first_item(value), "dtype", None)
    is_list = isinstance(value, list | tuple)
    return numpy.asarray(value).dtype if is_list and getattr(dtype, "isbuiltin", 0) == 2 else dtype


def _arrays(_: Call) -> Callable[[Arguments, Keywords], Iterable[Any]]:
    return lambda args, kwargs: map(_stored_dtype, (*args[1:], *kwargs.values()))


def _new_mapping(function: Call) -> Callable[[Arguments, Keywords], Iterable[Any]]:
    mode, dtype = parameters(function, "mode", "dtype")
    return lambda args, kwargs: (
        [as_dtype(dtype.get(args, kwargs))] if "w" in str(mode.get(args, kwargs)) else []
    )


GUARDS: dict[str, Rule] = {
    "numpy.save": _guard(_arrays),
    "numpy.savez": _guard(_arrays),
    "numpy.savez_compressed": _guard(_arrays),
    "numpy.lib.format.write_array": _guard(_arrays),
    "numpy.lib.format.open_memmap": _guard(_new_mapping),
}
