"""SciPy, the optional extra `fast`, imported when a large transform or matrix first needs it."""

import functools
import importlib
import importlib.util
from types import ModuleType


@functools.cache
def scipy_module(name: str) -> ModuleType | None:
    """Return a module of SciPy's, or None if SciPy is not installed."""
    return importlib.import_module(f"scipy.{name}") if importlib.util.find_spec("scipy") else None
