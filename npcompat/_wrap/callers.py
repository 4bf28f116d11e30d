"""Telling an installed library that is written for NumPy from the user's own code."""

from types import FrameType, ModuleType
from typing import Any

_MOST_FILES = 4096
_verdicts: dict[str, bool] = {}


def is_numpy_library(frame: FrameType | None) -> bool:
    """Return whether `frame` runs in an installed module that imports NumPy and not npcompat."""
    if frame is None:
        return False
    verdict = _verdicts.get(file := frame.f_code.co_filename)
    if verdict is None:
        # Imported here, as it takes milliseconds and only draws with float64 off need it.
        from npcompat._ownership import is_installed

        if len(_verdicts) >= _MOST_FILES:
            _verdicts.clear()
        verdict = _verdicts[file] = is_installed(file) and _is_written_for_numpy(frame.f_globals)
    return verdict


def _is_written_for_numpy(names: dict[str, Any]) -> bool:
    packages = {_package_of(value) for value in list(names.values())}
    return "numpy" in packages and "npcompat" not in packages


def _package_of(value: object) -> str:
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0]
    # Through the class, so that no lazy object of the library's is woken.
    owner = value if isinstance(value, type) else type(value)
    return str(owner.__module__).partition(".")[0]
