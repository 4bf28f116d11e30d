# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.version import *
from numpy.version import (
    full_version as full_version, git_revision as git_revision, release as release,
    short_version as short_version, version as version
)
