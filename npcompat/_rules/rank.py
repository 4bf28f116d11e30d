"""Deciding the rank of a single matrix, for `lstsq`, `pinv` and `matrix_rank`.

Rounding gives a matrix of low rank tiny singular values that are only noise. Columns of very
different sizes give tiny ones too, but those are real. Rounding is relative to each entry, so the
noise is looked for after the columns are scaled alike. It is removed, and NumPy does the rest in
double.
"""

import math
from typing import Any

import numpy
from numpy import ndarray

from npcompat._narrow import EPSILON, FLOAT64, is_single, widened
from npcompat._rules.general import general, stacked
from npcompat._rules.parameters import parameters
from npcompat._types import Array, Call, Rule

_DOUBLE_EPSILON = float(numpy.finfo(FLOAT64).eps)


def _lengths(matrix: Array, axis: int) -> Array:
    lengths: Array = numpy.linalg.norm(matrix, axis=axis, keepdims=True)
    return numpy.where(lengths, lengths, 1)


def _without_noise(matrix: Array) -> Array:
    """Return double matrices without the directions that float32's rounding alone can produce."""
    rows, columns = matrix.shape[-2:]
    if rows < columns:
        return _without_noise(matrix.mT).mT
    scales = _lengths(matrix, -2)
    if rows == columns:
        scales = scales * _lengths(matrix / scales, -1)
    scaled = matrix / scales
    # Double resolves these squared singular values, and far sooner than an SVD would.
    gram = scaled.mT.conj() @ scaled
    squares = numpy.linalg.eigvalsh(gram)
    # Rounding moves a matrix by at most eps/2 times its Frobenius norm.
    noise = (2 * EPSILON * math.sqrt(columns)) ** 2 * squares[..., -1:]
    is_noise = squares <= noise
    if not is_noise.any():
        return matrix
    directions = numpy.linalg.eigh(gram)[1]
    first = int(is_noise.sum(axis=-1).max())
    directions = directions[..., :first] * is_noise[..., None, :first]
    cleaned: Array = (scaled - scaled @ directions @ directions.mT.conj()) * scales
    return cleaned


def decides_rank(name: str, *unless: str) -> Rule:
    """Remove the noise, unless the call gives its own cut-off as `name` or one of `unless`."""

    def rule(function: Call) -> Call:
        data, hermitian, cutoff, *others = parameters(function, 0, "hermitian", name, *unless)
        proceed = general(function)
        negative_is_default = function.__name__ == "lstsq"

        def call(*args: Any, **kwargs: Any) -> Any:
            matrix, given = stacked(data.get(args, kwargs)), cutoff.get(args, kwargs)
            if negative_is_default and isinstance(given, (int, float)) and given < 0:
                given = None
            if (
                given is not None
                or any(other.get(args, kwargs) is not None for other in others)
                or not (isinstance(matrix, ndarray) and is_single(matrix))
                or not (matrix.ndim >= 2 and matrix.size and numpy.isfinite(matrix).all())
            ):
                return proceed(*args, **kwargs)
            wide = widened(matrix)
            values = numpy.asarray(wide)
            if hermitian.get(args, kwargs) and values.shape[-1] == values.shape[-2]:
                # Only the lower triangle counts, and removing the noise spoils the symmetry.
                values = numpy.tril(values) + numpy.tril(values, -1).mT.conj()
                args = hermitian.put(args, kwargs, False)
            args = data.put(args, kwargs, wide.__array_wrap__(_without_noise(values)))
            args = cutoff.put(args, kwargs, _DOUBLE_EPSILON * max(*matrix.shape[-2:], 8))
            return proceed(*args, **kwargs)

        return call

    return rule
