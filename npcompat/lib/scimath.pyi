# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.lib.scimath import *
from numpy.lib.scimath import (
    arccos as arccos, arcsin as arcsin, arctanh as arctanh, log as log, log10 as log10,
    log2 as log2, logn as logn, power as power, sqrt as sqrt
)
