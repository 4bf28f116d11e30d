# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.exceptions import *
from numpy.exceptions import (
    AxisError as AxisError, ComplexWarning as ComplexWarning,
    DTypePromotionError as DTypePromotionError,
    ModuleDeprecationWarning as ModuleDeprecationWarning, RankWarning as RankWarning,
    TooHardError as TooHardError, VisibleDeprecationWarning as VisibleDeprecationWarning
)
