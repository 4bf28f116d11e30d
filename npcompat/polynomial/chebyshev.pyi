# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.polynomial.chebyshev import *
from numpy.polynomial.chebyshev import (
    Chebyshev as Chebyshev, cheb2poly as cheb2poly, chebadd as chebadd,
    chebcompanion as chebcompanion, chebder as chebder, chebdiv as chebdiv,
    chebdomain as chebdomain, chebfit as chebfit, chebfromroots as chebfromroots,
    chebgauss as chebgauss, chebgrid2d as chebgrid2d, chebgrid3d as chebgrid3d,
    chebint as chebint, chebinterpolate as chebinterpolate, chebline as chebline,
    chebmul as chebmul, chebmulx as chebmulx, chebone as chebone, chebpow as chebpow,
    chebpts1 as chebpts1, chebpts2 as chebpts2, chebroots as chebroots, chebsub as chebsub,
    chebtrim as chebtrim, chebval as chebval, chebval2d as chebval2d, chebval3d as chebval3d,
    chebvander as chebvander, chebvander2d as chebvander2d, chebvander3d as chebvander3d,
    chebweight as chebweight, chebx as chebx, chebzero as chebzero, poly2cheb as poly2cheb
)

# Only some versions of NumPy have these. Type checkers get the right ones from the
# star, and skip this branch. Jedi does not follow the star fully, and reads it.
import sys
if sys.platform == "editor":
    from numpy.polynomial.chebyshev import (
        chebvalnd as chebvalnd
    )
