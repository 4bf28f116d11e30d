# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.f2py import *
from numpy.f2py import (
    get_include as get_include, main as main, run_main as run_main
)
