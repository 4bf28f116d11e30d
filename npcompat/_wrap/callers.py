"""Telling an installed library that is written for NumPy from the user's own code."""

import sys
from pathlib import PurePath
from types import FrameType, ModuleType
from typing import Any

# By module name, and only for imported modules, which bounds it.
_verdicts: dict[Any, bool] = {}


def is_numpy_library(frame: FrameType | None) -> bool:
    """Return whether `frame` runs in an installed module that imports NumPy and not npcompat."""
    if frame is None:
        return False
    name = frame.f_globals.get("__name__")
    verdict = _verdicts.get(name)
    if verdict is None:
        verdict = _judge(frame.f_globals)
        if name in sys.modules:
            _verdicts[name] = verdict
    return verdict


def _judge(names: dict[str, Any]) -> bool:
    folders = PurePath(names.get("__file__") or "").parts
    if "site-packages" not in folders and "dist-packages" not in folders:
        return False
    packages = {_package_of(value) for value in list(names.values())}
    return "numpy" in packages and "npcompat" not in packages


def _package_of(value: object) -> str:
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0]
    # Through the class, so that no lazy object of the library's is woken.
    owner = value if isinstance(value, type) else type(value)
    return str(owner.__module__).partition(".")[0]
