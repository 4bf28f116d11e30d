# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.polynomial.polyutils import *
from numpy.polynomial.polyutils import (
    as_series as as_series, format_float as format_float, getdomain as getdomain,
    mapdomain as mapdomain, mapparms as mapparms, trimcoef as trimcoef, trimseq as trimseq
)
