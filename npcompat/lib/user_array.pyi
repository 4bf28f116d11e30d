# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.lib.user_array import *
from numpy.lib.user_array import (
    container as container
)
