"""Instruments the named packages for the session, and refuses names that match nothing."""

import importlib.util
import sys
from contextlib import ExitStack

import pytest

from npcompat._instrument import Instrumentation, Options, add_advice, check_kept
from npcompat._pytest_plugin.settings import Settings


def _respelt(message: object) -> str:
    return str(message).replace("--keep-float64", "--float64-keep")


def _exists(package: str) -> bool:
    try:
        return package in sys.modules or importlib.util.find_spec(package) is not None
    except ModuleNotFoundError:
        return False


class Instrumenting:
    def __init__(self, settings: Settings, session: ExitStack) -> None:
        self._settings, self._is_checked = settings, False
        try:
            session.enter_context(Instrumentation(Options(settings.packages, keep=settings.keep)))
        except (RuntimeError, ValueError) as error:
            raise pytest.UsageError(f"npcompat: {_respelt(error)}") from error

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        # No sooner, since collection may add to sys.path. A misspelt name would test nothing.
        if not self._is_checked and (problem := self._problem()):
            item.session.shouldstop = problem
            pytest.fail(problem, pytrace=False)
        self._is_checked = True

    def _problem(self) -> str | None:
        for package in self._settings.packages:
            if not _exists(package):
                return f"--float64-packages: no package named {package!r}"
        try:
            check_kept(self._settings.keep)
        except ValueError as error:
            return _respelt(error)
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        if call.excinfo and isinstance(error := call.excinfo.value, Exception):
            add_advice(error)
            if hasattr(error, "__notes__"):
                error.__notes__ = list(map(_respelt, error.__notes__))
