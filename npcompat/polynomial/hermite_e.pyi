# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.polynomial.hermite_e import *
from numpy.polynomial.hermite_e import (
    HermiteE as HermiteE, herme2poly as herme2poly, hermeadd as hermeadd,
    hermecompanion as hermecompanion, hermeder as hermeder, hermediv as hermediv,
    hermedomain as hermedomain, hermefit as hermefit, hermefromroots as hermefromroots,
    hermegauss as hermegauss, hermegrid2d as hermegrid2d, hermegrid3d as hermegrid3d,
    hermeint as hermeint, hermeline as hermeline, hermemul as hermemul, hermemulx as hermemulx,
    hermeone as hermeone, hermepow as hermepow, hermeroots as hermeroots, hermesub as hermesub,
    hermetrim as hermetrim, hermeval as hermeval, hermeval2d as hermeval2d,
    hermeval3d as hermeval3d, hermevander as hermevander, hermevander2d as hermevander2d,
    hermevander3d as hermevander3d, hermeweight as hermeweight, hermex as hermex,
    hermezero as hermezero, poly2herme as poly2herme
)

# Only some versions of NumPy have these. Type checkers get the right ones from the
# star, and skip this branch. Jedi does not follow the star fully, and reads it.
import sys
if sys.platform == "editor":
    from numpy.polynomial.hermite_e import (
        hermevalnd as hermevalnd
    )
