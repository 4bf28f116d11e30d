"""Runs pytest's tests under the policies that they ask for. `pytest_npcompat` starts it."""

from npcompat._pytest_plugin.flag import restored
from npcompat._pytest_plugin.plugin import Plugin

__all__ = ["Plugin", "restored"]
