"""Optional packages: their tests are skipped without them, except where CI requires them."""

import importlib
import os

import pytest


def require(module_name):
    """Import a module, or skip the test; with NPCOMPAT_TEST_REQUIRE_ALL=1, fail it instead."""
    __tracebackhide__ = True
    try:
        return importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        # A package that is there but lacks a dependency is broken, not missing.
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise
    if os.environ.get("NPCOMPAT_TEST_REQUIRE_ALL") == "1":
        pytest.fail(f"{module_name} is not installed, and NPCOMPAT_TEST_REQUIRE_ALL=1")
    pytest.skip(f"{module_name} is not installed", allow_module_level=True)
