# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.polynomial.polynomial import *
from numpy.polynomial.polynomial import (
    Polynomial as Polynomial, polyadd as polyadd, polycompanion as polycompanion,
    polyder as polyder, polydiv as polydiv, polydomain as polydomain, polyfit as polyfit,
    polyfromroots as polyfromroots, polygrid2d as polygrid2d, polygrid3d as polygrid3d,
    polyint as polyint, polyline as polyline, polymul as polymul, polymulx as polymulx,
    polyone as polyone, polypow as polypow, polyroots as polyroots, polysub as polysub,
    polytrim as polytrim, polyval as polyval, polyval2d as polyval2d, polyval3d as polyval3d,
    polyvalfromroots as polyvalfromroots, polyvander as polyvander,
    polyvander2d as polyvander2d, polyvander3d as polyvander3d, polyx as polyx,
    polyzero as polyzero
)

# Only some versions of NumPy have these. Type checkers get the right ones from the
# star, and skip this branch. Jedi does not follow the star fully, and reads it.
import sys
if sys.platform == "editor":
    from numpy.polynomial.polynomial import (
        polyvalnd as polyvalnd
    )
