"""The standard's linear algebra: `npcompat.linalg`, but for `eig`, `eigvals` and `pinv`."""

from npcompat import _mirror

_mirror.mirror(
    __name__,
    source="numpy.linalg",
    own=dict.fromkeys(["eig", "eigvals", "matrix_rank", "pinv"], "npcompat.array_api._linalg"),
)
