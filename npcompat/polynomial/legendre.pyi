# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.polynomial.legendre import *
from numpy.polynomial.legendre import (
    Legendre as Legendre, leg2poly as leg2poly, legadd as legadd, legcompanion as legcompanion,
    legder as legder, legdiv as legdiv, legdomain as legdomain, legfit as legfit,
    legfromroots as legfromroots, leggauss as leggauss, leggrid2d as leggrid2d,
    leggrid3d as leggrid3d, legint as legint, legline as legline, legmul as legmul,
    legmulx as legmulx, legone as legone, legpow as legpow, legroots as legroots,
    legsub as legsub, legtrim as legtrim, legval as legval, legval2d as legval2d,
    legval3d as legval3d, legvander as legvander, legvander2d as legvander2d,
    legvander3d as legvander3d, legweight as legweight, legx as legx, legzero as legzero,
    poly2leg as poly2leg
)

# Only some versions of NumPy have these. Type checkers get the right ones from the
# star, and skip this branch. Jedi does not follow the star fully, and reads it.
import sys
if sys.platform == "editor":
    from numpy.polynomial.legendre import (
        legvalnd as legvalnd
    )
