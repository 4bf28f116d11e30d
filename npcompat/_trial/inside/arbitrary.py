"""Making alike in all runs what NumPy leaves open: unset memory, and how vectors are arranged."""

from dataclasses import dataclass
from typing import Any

import numpy

from npcompat._trial.inside.probes import own_line
from npcompat._trial.records import Line
from npcompat._types import Array, Call

ALLOCATORS = frozenset(
    f"{package}.{name}"
    for package in ("numpy", "npcompat")
    for name in ("empty", "empty_like", "ndarray")
)
DECOMPOSITIONS = frozenset({"eig", "eigh", "eigs", "eigsh", "eigvals", "svd", "svds"})


@dataclass
class Vectors:
    are_aligned: bool = False
    first_made_at: Line | None = None


VECTORS = Vectors()


def zeroed(array: Any) -> Any:
    """Fill the result of `empty` and its like, so that unset memory is alike in all runs."""
    if type(array) is numpy.ndarray and array.dtype.kind in "biufc" and array.base is None:
        array.fill(0)
    return array


def aligning(function: Call) -> Call:
    """Return what to call for `eigh`, `svd` and their like, to get one of many right results."""
    package = str(getattr(function, "__module__", "")).partition(".")[0]
    if package not in ("numpy", "npcompat", "scipy"):
        return function
    VECTORS.first_made_at = VECTORS.first_made_at or own_line()
    if not VECTORS.are_aligned:
        return function

    def decompose(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        parts = result if isinstance(result, tuple) else (result,)
        if not all(isinstance(part, numpy.ndarray) for part in parts):
            return result
        arrays = [numpy.asarray(part) for part in parts]
        if function.__name__ in ("eig", "eigs", "eigvals"):
            _sort_by_value(*arrays)
        if function.__name__.startswith("eig"):
            for vectors in arrays[1:]:
                _align_columns(vectors)
        elif len(arrays) == 3:
            left, values, right = arrays
            rank = values.shape[-1]
            right[..., :rank, :] /= _align_columns(left)[..., :rank, None]
            _align_columns(right[..., rank:, :].swapaxes(-1, -2))
        return result

    return decompose


def _sort_by_value(values: Array, *matrices: Array) -> None:
    # The largest first, as is roughly LAPACK's habit; the slant tells conjugates apart.
    order = numpy.argsort(-values.real - 0.0137 * values.imag)
    values[...] = numpy.take_along_axis(values, order, -1)
    for vectors in matrices:
        vectors[...] = numpy.take_along_axis(vectors, order[..., None, :], -1)


def _align_columns(vectors: Array) -> Array:
    """Turn each column, in place, towards one direction; return the factors that did it."""
    # Irregular, as the vectors of real problems are orthogonal to most regular directions.
    direction = numpy.random.default_rng(0).uniform(1, 2, vectors.shape[-2])
    along = direction @ vectors
    factors: Array = numpy.sign(numpy.where(along == 0, 1, along)).conj()
    vectors *= factors[..., None, :]
    return factors
