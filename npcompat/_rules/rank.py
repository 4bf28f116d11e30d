"""Deciding the rank of a single matrix, for `lstsq`, `pinv` and `matrix_rank`.

Rounding gives a matrix of low rank tiny singular values that are only noise. Columns of very
different sizes give tiny ones too, but those are real. Rounding is relative to each entry, so the
noise is looked for after the columns are scaled alike. It is removed, and NumPy does the rest in
double.
"""

from typing import Any

import numpy
from numpy import ndarray

from npcompat._narrow import EPSILON, FLOAT64, is_single, widened
from npcompat._rules.general import general, unlabelled
from npcompat._rules.parameters import parameters
from npcompat._types import Array, Call, Rule

_DOUBLE_EPSILON = float(numpy.finfo(FLOAT64).eps)
# What rounding leaves of a zero: its largest size, how far it lies from other sizes,
# and how many bits it has if it comes from a subtraction.
_LARGEST_RESIDUE, _GAP, _RESIDUE_BITS = 1e-3, 1e3, 6
# Sizes that differ by less may do so by cancellation, and scaling them would magnify their noise.
_COLUMN_SPREAD, _ROW_SPREAD = 1e2, 1e3


def _is_residue(sizes: Array, depth: float) -> Array:
    """Return which rows or columns are as small as rounding leaves a zero, far from the rest."""
    noise = 8 * EPSILON * sizes.max(axis=(-2, -1), keepdims=True)
    is_graded = ((sizes > noise) & (sizes < noise * _GAP)).any(axis=(-2, -1), keepdims=True)
    is_tiny = (sizes <= numpy.minimum(noise, _LARGEST_RESIDUE)) & (sizes > noise * depth)
    found: Array = is_tiny & ~is_graded
    return found


def _without_residues(matrix: Array) -> Array:
    """Clear the rows and columns that should be zero, as scaling would make much of them.

    Columns have units, and so have the rows of a symmetric matrix. A tiny one of those is real,
    unless it has only the few bits that a subtraction leaves.
    """
    sizes = abs(matrix)
    rows = _is_residue(sizes.max(axis=-1, keepdims=True), _GAP**-2)
    columns = _is_residue(sizes.max(axis=-2, keepdims=True), 1 / _GAP)
    if not (rows.any() or columns.any()):
        return matrix
    if matrix.shape[-1] == matrix.shape[-2]:
        rows &= ~numpy.isclose(sizes, sizes.mT, atol=0).all(axis=(-2, -1), keepdims=True)
    bits = numpy.frexp(abs(matrix.real) + abs(matrix.imag))[0] * 2**_RESIDUE_BITS
    columns &= (bits % 1 == 0).all(axis=-2, keepdims=True)
    return numpy.where(rows | columns, 0, matrix)


def _if_graded(sizes: Array, spread: float) -> Array:
    """Return divisors for rows or columns of these sizes: all ones, unless they differ widely."""
    largest = sizes.max(axis=(-2, -1), keepdims=True)
    sizes = numpy.where(sizes, sizes, largest)
    return numpy.where(sizes.min(axis=(-2, -1), keepdims=True) * spread < largest, sizes, 1)


def _scales(matrix: Array) -> Array:
    """Return divisors that make graded columns alike, and graded rows."""
    sizes = abs(matrix)
    columns = _if_graded(sizes.max(axis=-2, keepdims=True), _COLUMN_SPREAD)
    rows = (sizes / columns).max(axis=-1, keepdims=True)
    if matrix.shape[-2] > matrix.shape[-1]:  # some of many short rows are small by cancellation
        rows = numpy.maximum(rows, numpy.median(rows, axis=-2, keepdims=True))
    rows = _if_graded(rows, _ROW_SPREAD)
    result: Array = rows * _if_graded((sizes / rows).max(axis=-2, keepdims=True), _COLUMN_SPREAD)
    return result


def _spectrum(matrix: Array) -> tuple[Array, Array]:
    """Return the Gram matrix of a tall one, and which of its eigenvalues are only noise."""
    # Double resolves these squared singular values, and far sooner than an SVD would.
    gram = matrix.mT.conj() @ matrix
    squares = numpy.linalg.eigvalsh(gram)
    # Rounding moves a matrix by at most eps/2 times its Frobenius norm.
    return gram, squares <= (2 * EPSILON) ** 2 * gram.shape[-1] * squares[..., -1:]


def _without_noise(matrix: Array) -> Array:
    """Return double matrices without the directions that float32's rounding alone can produce."""
    is_wide = matrix.shape[-2] < matrix.shape[-1]
    if not _spectrum(matrix.mT if is_wide else matrix)[1].any():
        return matrix
    matrix = _without_residues(matrix)
    scales = _scales(matrix)
    scaled = (matrix / scales).mT if is_wide else matrix / scales
    gram, is_noise = _spectrum(scaled)
    if not is_noise.any():
        return matrix
    directions = numpy.linalg.eigh(gram)[1]
    first = int(is_noise.sum(axis=-1).max())
    directions = directions[..., :first] * is_noise[..., None, :first]
    cleaned: Array = scaled - scaled @ directions @ directions.mT.conj()
    return (cleaned.mT if is_wide else cleaned) * scales


def decides_rank(name: str, *unless: str) -> Rule:
    """Remove the noise, unless the call gives its own cut-off as `name` or one of `unless`."""

    def rule(function: Call) -> Call:
        data, hermitian, cutoff, *others = parameters(function, 0, "hermitian", name, *unless)
        proceed = general(function)
        negative_is_default = function.__name__ == "lstsq"

        def call(*args: Any, **kwargs: Any) -> Any:
            matrix, given = unlabelled(data.get(args, kwargs)), cutoff.get(args, kwargs)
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
