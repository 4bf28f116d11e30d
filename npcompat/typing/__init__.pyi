# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.typing import *
from numpy.typing import (
    ArrayLike as ArrayLike, DTypeLike as DTypeLike, NBitBase as NBitBase, NDArray as NDArray,
    test as test
)

# Only some versions of NumPy have these. Type checkers get the right ones from the
# star, and skip this branch. Jedi does not follow the star fully, and reads it.
import sys
if sys.platform == "editor":
    from numpy.typing import (
        Array0D as Array0D, Array1D as Array1D, Array2D as Array2D, Array3D as Array3D,
        Array4D as Array4D
    )
