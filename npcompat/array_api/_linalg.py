"""The linear algebra in which the standard and NumPy disagree."""

from typing import Any

import numpy
from array_api_compat.numpy import linalg as standard
from numpy.typing import ArrayLike, NDArray

from npcompat._narrow import narrow
from npcompat._wrap import wrapped

ComplexArray = NDArray[numpy.complexfloating[Any, Any]]

_matrix_rank = wrapped(numpy.linalg.matrix_rank)
_pinv = wrapped(numpy.linalg.pinv)


def eig(x: ArrayLike, /) -> Any:
    """Return the eigenvalues and right eigenvectors of square matrices, always complex.

    Examples
    --------
    >>> import npcompat.array_api as xp
    >>> xp.linalg.eig(xp.eye(2)).eigenvalues
    array([1.+0.j, 1.+0.j])
    """
    return narrow(standard.eig(x))


def eigvals(x: ArrayLike, /) -> ComplexArray:
    """Return the eigenvalues of square matrices, always complex.

    Examples
    --------
    >>> import npcompat.array_api as xp
    >>> xp.linalg.eigvals(xp.eye(2, dtype=xp.float32))
    array([1.+0.j, 1.+0.j], dtype=complex64)
    """
    values: ComplexArray = narrow(standard.eigvals(x))
    return values


def _default_rtol(x: ArrayLike) -> float:
    array = numpy.asanyarray(x)
    precision = array.dtype if array.dtype.kind in "fc" else numpy.float64
    return max(array.shape[-2:], default=0) * float(numpy.finfo(precision).eps)


def matrix_rank(x: ArrayLike, /, *args: Any, rtol: ArrayLike | None = None, **kwargs: Any) -> Any:
    """Return the rank of matrices, with the default `rtol` of `pinv` under either policy.

    Examples
    --------
    >>> import npcompat.array_api as xp
    >>> int(xp.linalg.matrix_rank(xp.asarray([[1, 0], [0, 1e-9]], dtype=xp.float32)))
    1
    """
    if rtol is None and not args and kwargs.get("tol") is None:
        rtol = _default_rtol(x)
    return _matrix_rank(x, *args, rtol=rtol, **kwargs)


def pinv(x: ArrayLike, /, *args: Any, rtol: ArrayLike | None = None, **kwargs: Any) -> NDArray[Any]:
    """Return the pseudo-inverse of matrices.

    Parameters
    ----------
    x : array
        Of shape ``(..., M, N)``.
    rtol : float or array, optional
        Singular values below this share of the largest count as zero. The default is
        ``max(M, N) * eps``, where NumPy's is 1e-15. Other arguments are `numpy.linalg.pinv`'s.

    Examples
    --------
    >>> import npcompat.array_api as xp
    >>> xp.linalg.pinv(xp.asarray([[1, 0], [0, 1e-9]], dtype=xp.float32))
    array([[1., 0.],
           [0., 0.]], dtype=float32)
    """
    if rtol is None and not args and kwargs.get("rcond") is None:
        rtol = _default_rtol(x)
    if rtol is not None:
        kwargs["rtol"] = rtol
    inverse: NDArray[Any] = _pinv(x, *args, **kwargs)
    return inverse
