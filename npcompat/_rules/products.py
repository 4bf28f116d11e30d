"""Which dot products, convolutions and einsums hold a sum that is long enough to drift."""

import itertools
import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy
from numpy import ndarray

from npcompat._narrow import is_labelled, widened
from npcompat._rules.accumulation import on_double_operands, only_if
from npcompat._rules.general import converts
from npcompat._rules.outputs import fills_any_out
from npcompat._rules.thresholds import LONG_EINSUM, LONG_SUM
from npcompat._types import Array, Call, Rule


def is_long_sum(length: int, a: Array, b: Array) -> bool:
    """Return whether a sum is long, unless BLAS blocks it, as it does for two large matrices."""
    return length > LONG_SUM and min(a.size, b.size) * 8 <= length * length


def _are_arrays(*values: Any) -> bool:
    return all((isinstance(x, ndarray) or is_labelled(x)) and getattr(x, "ndim", 0) for x in values)


def _is_long_product(a: Any = None, b: Any = None, *_: Any, **options: Any) -> bool:
    if not _are_arrays(a, b):
        return False
    names_axes = "axis" in options or "axes" in options
    return is_long_sum(max(a.shape) if names_axes else a.shape[-1], a, b)


def _is_long_vdot(a: Any = None, b: Any = None, *_: Any, **__: Any) -> bool:
    return _are_arrays(a, b) and a.size > LONG_SUM


def _is_long_convolution(a: Any = None, v: Any = None, *_: Any, **__: Any) -> bool:
    return all(isinstance(x, list | tuple) or _are_arrays(x) for x in (a, v)) and (
        min(len(a), len(v)) > LONG_SUM
    )


def _is_long_tensordot(a: Any = None, b: Any = None, axes: Any = 2, *_: Any, **__: Any) -> bool:
    if not _are_arrays(a, b) or min(a.size, b.size) <= LONG_SUM:
        return False
    try:
        summed = range(-int(axes), 0) if isinstance(axes, Integral) else numpy.atleast_1d(axes[0])
        length = math.prod(a.shape[axis] for axis in summed)
    except (IndexError, TypeError):  # NumPy's to refuse
        return False
    return is_long_sum(length, a, b)


def _is_long_chain(arrays: Any = None, *_: Any, **__: Any) -> bool:
    if not isinstance(arrays, list | tuple) or not _are_arrays(*arrays):
        return False
    return any(is_long_sum(len(b), a, b) for a, b in itertools.pairwise(arrays))


class Subscripts(NamedTuple):
    """An einsum, as far as its named axes go."""

    terms: list[Any]
    output: Any
    lengths: dict[Any, int]
    summed: list[Any]


def read_subscripts(operands: Sequence[Any]) -> Subscripts | None:
    """Read either spelling of an einsum. Return None for one that is NumPy's to refuse."""
    terms: list[Any]
    ellipsis: Any
    if isinstance(operands[0], str):
        inputs, arrow, after = operands[0].replace(" ", "").replace("...", ".").partition("->")
        terms, arrays, ellipsis = inputs.split(","), operands[1:], "."
        output = after if arrow else None
    else:
        terms, arrays, ellipsis = list(operands[1::2]), operands[0:-1:2], ...
        output = operands[-1] if len(operands) % 2 else None
    lengths: dict[Any, int] = {}
    try:
        for labels, array in zip(map(list, terms), arrays, strict=True):
            shape = numpy.shape(array)
            cut = labels.index(ellipsis) if ellipsis in labels else len(labels)
            for place, label in enumerate(labels):
                if place != cut:
                    length = shape[place if place < cut else place - len(labels)]
                    lengths[label] = max(length, lengths.get(label, 0))
        seen = [label for labels in terms for label in labels]
        summed = [x for x in lengths if (seen.count(x) > 1 if output is None else x not in output)]
    except (IndexError, TypeError, ValueError):
        return None
    return Subscripts(terms, output, lengths, summed)


def _is_long_einsum(*operands: Any, **options: Any) -> bool:
    arrays = [x for x in operands if isinstance(x, ndarray)]
    # einsum adds float16 in float16, where any sum drifts.
    is_half = any(x.dtype.type is numpy.float16 for x in arrays)
    if not is_half and math.prod(x.size for x in arrays) <= LONG_EINSUM:
        return False
    found = read_subscripts(operands)
    limit = 1 if is_half else LONG_SUM if options.get("optimize") and arrays[1:] else LONG_EINSUM
    return found is not None and math.prod(found.lengths[x] for x in found.summed) > limit


def _in_double_if(is_long: Call, rule: Rule) -> Rule:
    return only_if(is_long, rule, fills_any_out)


def _einsum_in_double(function: Call) -> Call:
    def call(*operands: Any, **options: Any) -> Any:
        places = [place for place, x in enumerate(operands) if isinstance(x, ndarray)]
        return on_double_operands(*places)(function)(*operands, **options)

    return call


_pair = on_double_operands(0, 1)
_chain = converts(lambda arrays: [*map(widened, arrays)], 0, then=fills_any_out)

product = _in_double_if(_is_long_product, _pair)
vdot = _in_double_if(_is_long_vdot, _pair)
convolution = _in_double_if(_is_long_convolution, _pair)
tensordot = _in_double_if(_is_long_tensordot, _pair)
multi_dot = _in_double_if(_is_long_chain, _chain)
einsum = _in_double_if(_is_long_einsum, _einsum_in_double)
