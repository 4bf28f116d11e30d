"""Assertions for tests that run in both precisions."""

from npcompat._assertions.close import assert_close
from npcompat._assertions.no_float64 import assert_no_float64

__all__ = ["assert_close", "assert_no_float64"]
