"""A pytest plugin under which `numpy` means npcompat in NumPy's test modules, and nowhere else."""

import builtins
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

import pytest

_import = builtins.__import__


def _is_public(module: str) -> bool:
    package, *parts = module.split(".")
    return package == "numpy" and not any(part[0] == "_" or part == "tests" for part in parts)


def _redirected(
    name: str,
    globals: Mapping[str, Any] | None = None,
    locals: Mapping[str, Any] | None = None,
    fromlist: Sequence[str] = (),
    level: int = 0,
) -> ModuleType:
    importer = str((globals or {}).get("__name__"))
    if not level and importer.rpartition(".")[2].startswith("test_") and _is_public(name):
        name = "npcompat" + name.removeprefix("numpy")
    return _import(name, globals, locals, fromlist, level)


def pytest_configure(config: pytest.Config) -> None:
    patch = pytest.MonkeyPatch()
    patch.setattr(builtins, "__import__", _redirected)
    config.add_cleanup(patch.undo)


def pytest_collection_finish(session: pytest.Session) -> None:
    """Refuse a run in which NumPy would be tested against itself."""
    for module in {item.getparent(pytest.Module) for item in session.items}:
        if module and getattr(vars(module.obj).get("np"), "__name__", "") == "numpy":
            raise pytest.UsageError(f"np is not npcompat in {module.nodeid}")
