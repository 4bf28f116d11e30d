# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.lib.mixins import *
from numpy.lib.mixins import (
    NDArrayOperatorsMixin as NDArrayOperatorsMixin
)
