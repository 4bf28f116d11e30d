# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.lib.npyio import *
from numpy.lib.npyio import (
    DataSource as DataSource, NpzFile as NpzFile
)
