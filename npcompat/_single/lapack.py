"""Linear algebra in true single precision. NumPy's converts to double and back.

Whatever is small, not finite, singular or otherwise in doubt goes to NumPy, which then gives
its own answer or error.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.thresholds import TILE
from npcompat._narrow import DOUBLE_OF, rounded, widened
from npcompat._rules.general import shortcut
from npcompat._single.optional import scipy_module
from npcompat._types import Array, Call


class _Declined(ValueError):
    """LAPACK did not succeed in single precision."""


def _is_finite_single(array: Any) -> bool:
    if type(array) is not ndarray or type(array.dtype) not in DOUBLE_OF or not array.size:
        return False
    if array.dtype.kind == "c":
        return bool(numpy.isfinite(array).all())
    return bool(numpy.isfinite(array.min()) and numpy.isfinite(array.max()))


def _takes(a: Any, order: int, *, square: bool = True) -> bool:
    """Return whether SciPy is there and would beat NumPy, as it does from this order up."""
    if type(a) is not ndarray or a.ndim < 2 or min(a.shape[-2:]) < order:
        return False
    if square and a.shape[-1] != a.shape[-2]:
        return False
    return _is_finite_single(a) and a.dtype.isnative and scipy_module("linalg") is not None


def _scipy() -> Any:
    return scipy_module("linalg")


def _lapack(name: str, *args: Any, **options: Any) -> Any:
    *results, status = _scipy().get_lapack_funcs(name, args[:1])(*args, **options)
    if status:
        raise _Declined
    return results


def _each(compute: Callable[..., tuple[Any, ...]], *stacks: Array) -> list[Any]:
    """Apply `compute` to each matrix of a stack; return C-ordered stacks of its results."""
    batch = stacks[0].shape[:-2]
    outputs: list[Array] = []
    for index in numpy.ndindex(batch):
        parts = compute(*(stack[index] for stack in stacks))
        if not all(numpy.isfinite(part).all() for part in parts):
            raise _Declined
        if not batch:
            return [numpy.asarray(part, order="C")[()] for part in parts]
        outputs = outputs or [numpy.empty(batch + part.shape, part.dtype) for part in parts]
        for output, part in zip(outputs, parts, strict=True):
            output[index] = part
    return outputs


def _named(function: Call, parts: list[Any]) -> Any:
    return _result_class(function)(*parts)


@functools.cache
def _result_class(function: Call) -> Any:
    # NumPy does not export its named tuples.
    return type(function(numpy.eye(1)))


def _solved(a: Array, b: Array) -> tuple[Array]:
    # LAPACK reads a C-ordered matrix as its transpose, so solve the transposed system.
    factors, pivots = _lapack("getrf", a.T)
    (x,) = _lapack("getrs", factors, pivots, b, trans=1)
    # One correction from a residual in double wins back most of the digits. With many
    # right-hand sides, correcting a few is enough to learn whether x can be trusted.
    checked = slice(max(len(a) // 16, 1))
    wide = widened(x[:, checked])
    residual = numpy.empty_like(x[:, checked])
    rows = max(TILE // len(a), 16)
    for start in range(0, len(a), rows):
        band = slice(start, start + rows)
        residual[band] = b[band, checked] - widened(a[band]) @ wide
    (correction,) = _lapack("getrs", factors, pivots, residual, trans=1)
    if not numpy.abs(correction).max() <= 1e-2 * numpy.abs(wide).max():
        raise _Declined
    x[:, checked] += correction
    return (x,)


def _solve(_: Call, a: Any, b: Any) -> Any:
    if not _takes(a, 192) or not _is_finite_single(b) or b.dtype != a.dtype:
        return None
    columns = b[:, None] if b.ndim == 1 else b
    if columns.ndim < 2 or columns.shape[-2] != a.shape[-1]:
        return None
    batch = numpy.broadcast_shapes(a.shape[:-2], columns.shape[:-2])
    with numpy.errstate(all="ignore"):
        (x,) = _each(_solved, *(numpy.broadcast_to(m, batch + m.shape[-2:]) for m in (a, columns)))
    return x[..., 0] if b.ndim == 1 else x


def _inverse(a: Array) -> tuple[Array]:
    factors, pivots = _lapack("getrf", a.T)
    (conditioning,) = _lapack("gecon", factors, numpy.abs(a).sum(axis=1).max())
    if conditioning < 1e-7:
        raise _Declined
    identity = numpy.eye(len(a), dtype=a.dtype).T
    return (_lapack("getrs", factors, pivots, identity, overwrite_b=True)[0].T,)


def _inv(_: Call, a: Any) -> Any:
    return _each(_inverse, a)[0] if _takes(a, 96) else None


def _cholesky(_: Call, a: Any, /, *, upper: Any = False) -> Any:
    if not _takes(a, 96):
        return None
    return _each(lambda matrix: (_lapack("potrf", matrix.T, lower=bool(upper))[0].T,), a)[0]


def _sign_and_log(a: Array) -> tuple[Any, Any]:
    factors, pivots = _lapack("getrf", a.T)
    diagonal = widened(factors.diagonal())
    sizes = numpy.abs(diagonal)
    if sizes.min() < 1e-5 * sizes.max():
        raise _Declined
    swaps = numpy.count_nonzero(pivots != numpy.arange(len(a)))
    return (-1) ** (swaps % 2) * (diagonal / sizes).prod(), numpy.log(sizes).sum()


def _slogdet(function: Call, a: Any) -> Any:
    return _named(function, rounded(_each(_sign_and_log, a))) if _takes(a, 128) else None


def _det(_: Call, a: Any) -> Any:
    if not _takes(a, 128):
        return None
    sign, logarithm = _each(_sign_and_log, a)
    return rounded(sign * numpy.exp(logarithm))


def _svd(
    function: Call,
    a: Any,
    full_matrices: Any = True,
    compute_uv: Any = True,
    hermitian: Any = False,
) -> Any:
    if hermitian or not _takes(a, 64, square=False):
        return None
    if not compute_uv:
        return _svdvals(function, a)
    svd = functools.partial(_scipy().svd, full_matrices=bool(full_matrices), check_finite=False)
    return _named(function, _each(svd, a))


def _svdvals(_: Call, x: Any, /) -> Any:
    if not _takes(x, 96, square=False):
        return None
    return _each(lambda matrix: (_scipy().svdvals(matrix, check_finite=False),), x)[0]


def _eigh(function: Call, a: Any, UPLO: Any = "L") -> Any:
    if UPLO not in ("L", "U") or not _takes(a, 64 if function.__name__ == "eigh" else 128):
        return None
    name = "heevd" if a.dtype.kind == "c" else "syevd"
    if function.__name__ == "eigh":
        return _named(function, _each(lambda m: _lapack(name, m, lower=UPLO == "L"), a))
    options = {"lower": UPLO == "L", "driver": "evd", "check_finite": False}
    return _each(lambda matrix: (_scipy().eigvalsh(matrix, **options),), a)[0]


def _eig(function: Call, a: Any) -> Any:
    if not _takes(a, 64):
        return None
    with_vectors = function.__name__ == "eig"

    def decompose(matrix: Array) -> tuple[Array, ...]:
        found = _scipy().eig(matrix, right=with_vectors, check_finite=False)
        return tuple(
            part.astype("complex64", copy=False) for part in (found if with_vectors else [found])
        )

    parts = _each(decompose, a)
    # Older NumPy makes the results of a real matrix real where it can.
    if (
        numpy.linalg.eigvals(numpy.eye(1, dtype=a.dtype)).dtype.kind == "f"
        and not parts[0].imag.any()
    ):
        parts = [part.real.copy() for part in parts]
    return _named(function, parts) if with_vectors else parts[0]


def _qr(function: Call, a: Any, mode: Any = "reduced") -> Any:
    if mode not in ("reduced", "complete", "r") or not _takes(a, 96, square=False):
        return None
    qr = functools.partial(_scipy().qr, check_finite=False)
    if mode == "r":
        return _each(lambda matrix: (qr(matrix, mode="raw")[1],), a)[0]
    shape = "economic" if mode == "reduced" else "full"
    return _named(function, _each(functools.partial(qr, mode=shape), a))


solve = shortcut(_solve)
inv = shortcut(_inv)
cholesky = shortcut(_cholesky)
slogdet = shortcut(_slogdet)
det = shortcut(_det)
svd = shortcut(_svd)
svdvals = shortcut(_svdvals)
eigh = shortcut(_eigh)
eig = shortcut(_eig)
qr = shortcut(_qr)
