# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.lib.introspect import *
from numpy.lib.introspect import (
    opt_func_info as opt_func_info
)
