"""Telling code that is written for NumPy from code that is written for npcompat."""

import sys
from types import BuiltinFunctionType, FrameType, FunctionType, ModuleType

_MOST_MODULES = 4096
_verdicts: dict[tuple[int, int, str], bool] = {}


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", "__main__")).partition(".")[0]


def calling_package() -> str:
    """Return the nearest top-level package on the stack that is not npcompat."""
    frame = sys._getframe(1)
    while frame.f_back and _package(frame) == "npcompat":
        frame = frame.f_back
    return _package(frame)


def is_written_for_numpy(frame: FrameType | None, unless: str) -> bool:
    """Return whether `frame`'s module imports NumPy and not npcompat.

    The main program does not count, and nor does the package `unless`.
    """
    if frame is None or _package(frame) in (unless, "__main__"):
        return False
    names = frame.f_globals
    # With the count of names, as a module that is still running may import more.
    key = id(names), len(names), frame.f_code.co_filename
    verdict = _verdicts.get(key)
    if verdict is None:
        if len(_verdicts) >= _MOST_MODULES:
            _verdicts.clear()
        packages = {_package_of(value) for value in list(names.values())}
        verdict = _verdicts[key] = "numpy" in packages and "npcompat" not in packages
    return verdict


def _package_of(value: object) -> str:
    # Through the class, so that no lazy object of a library's is woken.
    kind = type(value)
    if issubclass(kind, ModuleType):
        name = getattr(value, "__name__", "")
    elif issubclass(kind, (type, FunctionType, BuiltinFunctionType)):
        name = getattr(value, "__module__", "")
    else:
        # An array is no sign of how its module is written.
        name = kind.__module__ if callable(value) else ""
    return str(name).partition(".")[0]
