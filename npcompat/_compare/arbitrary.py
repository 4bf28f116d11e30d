"""Making alike in all runs what NumPy leaves open: unset memory, and how vectors are arranged."""

from typing import Any

import numpy

from npcompat._instrument.calls import substitute

ALLOCATORS = frozenset({"empty", "empty_like", "ndarray"})
DECOMPOSITIONS = frozenset({"eig", "eigh", "eigs", "eigsh", "eigvals", "svd", "svds"})


def zeroing(function: Any) -> Any:
    """Return what to call for `empty` and its like, so that unset memory is alike in all runs."""
    original = getattr(function, "original", None)
    if not any(
        x is function or x is original for x in (numpy.empty, numpy.empty_like, numpy.ndarray)
    ):
        return function

    def allocate(*args: Any, **kwargs: Any) -> Any:
        array = substitute(function)(*args, **kwargs)
        is_own_memory = function is not numpy.ndarray or array.base is None
        if isinstance(array, numpy.ndarray) and array.dtype.kind in "biufc" and is_own_memory:
            array.fill(0)
        return array

    return allocate


def aligning(function: Any) -> Any:
    """Return what to call for `eigh`, `svd` and their like, to get one of many right results."""
    package = str(getattr(function, "__module__", "")).partition(".")[0]
    if package not in ("numpy", "npcompat", "scipy"):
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


def _sort_by_value(values: Any, *matrices: Any) -> None:
    # The largest first, as is roughly LAPACK's habit; the slant tells conjugates apart.
    order = numpy.argsort(-values.real - 0.0137 * values.imag)
    values[...] = numpy.take_along_axis(values, order, -1)
    for vectors in matrices:
        vectors[...] = numpy.take_along_axis(vectors, order[..., None, :], -1)


def _align_columns(vectors: Any) -> Any:
    """Turn each column, in place, towards one direction; return the factors that did it."""
    # Irregular, as the vectors of real problems are orthogonal to most regular directions.
    direction = numpy.random.default_rng(0).uniform(1, 2, vectors.shape[-2])
    along = direction @ vectors
    factors = numpy.sign(numpy.where(along == 0, 1, along)).conj()
    vectors *= factors[..., None, :]
    return factors
