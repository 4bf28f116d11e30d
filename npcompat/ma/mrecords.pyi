# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.ma.mrecords import *
from numpy.ma.mrecords import (
    MaskedRecords as MaskedRecords, addfield as addfield, fromarrays as fromarrays,
    fromrecords as fromrecords, fromtextfile as fromtextfile, mrecarray as mrecarray,
    openfile as openfile, reserved_fields as reserved_fields
)

# Only some versions of NumPy have these. Type checkers get the right ones from the
# star, and skip this branch. Jedi does not follow the star fully, and reads it.
import sys
if sys.platform == "editor":
    from numpy.ma.mrecords import (
        nomask as nomask
    )
