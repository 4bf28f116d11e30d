"""`einsum`, `tensordot` and convolutions, whose long float32 sums would drift."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy
from numpy import ndarray

from npcompat._fast.thresholds import SMALL
from npcompat._narrow import FLOAT32, rounded, widened
from npcompat._rules.general import general, shortcut
from npcompat._single.moving import fills_any_out
from npcompat._single.products import LONG, is_mostly_sum, long_product
from npcompat._single.sums import total
from npcompat._types import Array, Call, Rule

# einsum's own loops add one term at a time, and drift sooner than BLAS does.
_LONG_FOR_EINSUM = 256


def _in_double_if(is_long: Callable[..., bool], then: Rule = general) -> Rule:
    """Compute in double when `is_long(*args, **kwargs)` says that the call holds a long sum."""

    def rule(function: Call) -> Call:
        proceed = then(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            try:
                long = is_long(*args, **kwargs)
            except (AttributeError, TypeError, ValueError, IndexError):
                long = False  # not arrays, or a call for NumPy to refuse
            if long:
                args = tuple([*map(widened, x)] if type(x) is list else widened(x) for x in args)
            return proceed(*args, **kwargs)

        return call

    return rule


def _are_float32(*arrays: Any) -> bool:
    return all(type(array) is ndarray and array.dtype is FLOAT32 for array in arrays)


def _long_convolution(a: Any, v: Any, *_: Any, **__: Any) -> bool:
    return min(len(a), len(v)) > LONG


def _correlate(_: Call, a: Any, v: Any, mode: Any = "valid") -> Any:
    """Of two vectors of one length, the valid correlation is their dot product."""
    if not _are_float32(a, v) or mode != "valid" or a.shape != v.shape or a.ndim != 1:
        return None
    return rounded(long_product(a[None], v)) if len(a) > LONG else None


def _long_tensordot(a: Array, b: Array, axes: Any = 2) -> bool:
    summed = range(-axes, 0) if isinstance(axes, int) else numpy.atleast_1d(axes[0])
    return is_mostly_sum(math.prod(a.shape[axis] for axis in summed), a, b)


def _tensordot(_: Call, a: Any, b: Any, axes: Any = 2) -> Any:
    if not _are_float32(a, b) or type(axes) is not int or not 0 < axes <= min(a.ndim, b.ndim):
        return None
    if a.shape[-axes:] != b.shape[:axes] or not (a.size and b.size and _long_tensordot(a, b, axes)):
        return None
    length = math.prod(b.shape[:axes])
    product = long_product(a.reshape(-1, length), b.reshape(length, -1))
    return rounded(product.reshape(a.shape[:-axes] + b.shape[axes:]))


def _long_chain(arrays: Any, **_: Any) -> bool:
    return any(is_mostly_sum(len(b), a, b) for a, b in itertools.pairwise(arrays))


class _Subscripts(NamedTuple):
    terms: list[Any]
    arrays: Sequence[Any]
    output: Any
    lengths: dict[Any, int]
    summed: list[Any]


def _subscripts(operands: Sequence[Any]) -> _Subscripts:
    """Read either spelling of an einsum, as far as its named axes go."""
    terms: list[Any]
    ellipsis: Any
    if isinstance(operands[0], str):
        inputs, arrow, after = operands[0].replace(" ", "").replace("...", ".").partition("->")
        terms, arrays, output, ellipsis = (
            inputs.split(","),
            operands[1:],
            after if arrow else None,
            ".",
        )
    else:
        terms, arrays, ellipsis = list(operands[1::2]), operands[0:-1:2], ...
        output = operands[-1] if len(operands) % 2 else None
    lengths: dict[Any, int] = {}
    for labels, array in zip(terms, arrays, strict=True):
        shape = numpy.shape(array)
        cut = labels.index(ellipsis) if ellipsis in labels else len(labels)
        for place, label in enumerate(labels):
            if place != cut:
                length = shape[place if place < cut else place - len(labels)]
                lengths[label] = max(length, lengths.get(label, 0))
    seen = [label for labels in terms for label in labels]
    summed = [x for x in lengths if (seen.count(x) > 1 if output is None else x not in output)]
    return _Subscripts(terms, arrays, output, lengths, summed)


def _long_einsum(*operands: Any, **options: Any) -> bool:
    if options.get("dtype") is not None:
        return False
    if not any(getattr(operand, "size", 0) > _LONG_FOR_EINSUM for operand in operands):
        return False
    found = _subscripts(operands)
    limit = LONG if options.get("optimize") and len(found.arrays) > 1 else _LONG_FOR_EINSUM
    return math.prod(found.lengths[label] for label in found.summed) > limit


def _einsum(_: Call, subscripts: Any, *arrays: Any) -> Any:
    """Sum one array, or its product with another that has some of its axes, like any other sum."""
    if not 0 < len(arrays) <= 2 or not _are_float32(*arrays) or arrays[0].size <= SMALL:
        return None
    if not isinstance(subscripts, str) or "." in subscripts:
        return None
    if [len(term) for term in subscripts.partition("->")[0].split(",")] != [x.ndim for x in arrays]:
        return None
    found = _subscripts((subscripts, *arrays))
    labels = found.terms[0]
    if (
        not labels.isalpha()
        or len(found.lengths) != len(labels)
        or not _long_einsum(subscripts, *arrays)
    ):
        return None
    if any(len(set(term)) != len(term) for term in found.terms):
        return None
    aligned = [
        x.transpose([term.index(label) for label in labels if label in term])[
            tuple(slice(None) if label in term else None for label in labels)
        ]
        for term, x in zip(found.terms, arrays, strict=True)
    ]
    axes = tuple(map(labels.index, found.summed))
    kept = "".join(label for label in labels if label not in found.summed)
    arrow = "" if found.output is None else f"->{found.output}"
    return rounded(numpy.einsum(kept + arrow, total(axes, *aligned).squeeze(axes)))


convolve = _in_double_if(_long_convolution)
correlate = shortcut(_correlate, convolve)
tensordot = shortcut(_tensordot, _in_double_if(_long_tensordot))
multi_dot = _in_double_if(_long_chain, fills_any_out)
einsum = shortcut(_einsum, _in_double_if(_long_einsum, fills_any_out))
masked_product = _in_double_if(lambda a, b, *_, **__: is_mostly_sum(a.shape[-1], a, b))
