# mypy: ignore-errors
# ruff: noqa
# fmt: off

# On both sides of the star: mypy keeps a name's first binding, pyright its last.
from npcompat.array_api._linalg import (
    eig as eig, eigvals as eigvals, matrix_rank as matrix_rank, pinv as pinv
)
from numpy.linalg import *
from npcompat.array_api._linalg import (
    eig as eig, eigvals as eigvals, matrix_rank as matrix_rank, pinv as pinv
)

# The standard's other names, spelt out for editors that do not follow the star.
from numpy.linalg import (
    cholesky as cholesky, cross as cross, det as det, diagonal as diagonal, eigh as eigh,
    eigvalsh as eigvalsh, inv as inv, matmul as matmul, matrix_norm as matrix_norm,
    matrix_power as matrix_power,
    matrix_transpose as matrix_transpose, outer as outer, qr as qr, slogdet as slogdet,
    solve as solve, svd as svd, svdvals as svdvals, tensordot as tensordot, trace as trace,
    vecdot as vecdot, vector_norm as vector_norm
)
