# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.polynomial.laguerre import *
from numpy.polynomial.laguerre import (
    Laguerre as Laguerre, lag2poly as lag2poly, lagadd as lagadd, lagcompanion as lagcompanion,
    lagder as lagder, lagdiv as lagdiv, lagdomain as lagdomain, lagfit as lagfit,
    lagfromroots as lagfromroots, laggauss as laggauss, laggrid2d as laggrid2d,
    laggrid3d as laggrid3d, lagint as lagint, lagline as lagline, lagmul as lagmul,
    lagmulx as lagmulx, lagone as lagone, lagpow as lagpow, lagroots as lagroots,
    lagsub as lagsub, lagtrim as lagtrim, lagval as lagval, lagval2d as lagval2d,
    lagval3d as lagval3d, lagvander as lagvander, lagvander2d as lagvander2d,
    lagvander3d as lagvander3d, lagweight as lagweight, lagx as lagx, lagzero as lagzero,
    poly2lag as poly2lag
)

# Only some versions of NumPy have these. Type checkers get the right ones from the
# star, and skip this branch. Jedi does not follow the star fully, and reads it.
import sys
if sys.platform == "editor":
    from numpy.polynomial.laguerre import (
        lagvalnd as lagvalnd
    )
