"""Tells the tests' code from the library's, and both from everyone else's."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FrameType, TracebackType
from typing import Any

from npcompat._ownership import is_installed

#: In the name of a function that checks something.
CHECKS = re.compile("assert|check|test|verify")
_TEST_WORDS = re.compile(r"(^|[._/])(conftest|tests?|testing|testutils?)($|[._/])")
_TEST_IMPORTS = re.compile(r"\b(import|from) (pytest|unittest)\b|\b(np|numpy|npcompat)\.testing\b")


def entries(traceback: TracebackType | None) -> Iterator[TracebackType]:
    while traceback is not None:
        yield traceback
        traceback = traceback.tb_next


class Sources:
    def __init__(self, root: Path, packages: tuple[str, ...]) -> None:
        self._root, self._packages = root, packages
        #: The top-level packages that tests were collected from, which may be installed.
        self.tested: set[str] = set()
        self._lenders: set[str] = set()
        self._verdicts: dict[str, bool] = {}

    def is_project_file(self, file: str) -> bool:
        if file.startswith("<"):
            return False
        if not is_installed(file):
            return True
        tops = [sys.modules.get(name.partition(".")[0]) for name in (*self._packages, *self.tested)]
        folders = [folder for top in tops for folder in getattr(top, "__path__", ())]
        is_in_package = any(Path(file).is_relative_to(folder) for folder in folders)
        return is_in_package or any(file == getattr(top, "__file__", None) for top in tops)

    def add_test_module(self, names: dict[str, Any]) -> None:
        self.tested.add(names["__name__"].partition(".")[0])
        self._verdicts[str(names.get("__file__"))] = True

    def add_lender(self, names: dict[str, Any]) -> bool:
        """Note a module that tests take an assertion from, if it is the project's own."""
        file = str(names.get("__file__"))
        if file.endswith(".py") and self.is_project_file(file):
            self._lenders.add(file)
        return file in self._lenders

    def is_test_frame(self, frame: FrameType) -> bool:
        if frame.f_globals.get("__file__") in self._lenders:
            return bool(CHECKS.search(frame.f_code.co_name))
        return self.is_test_code(frame.f_globals)

    def is_test_code(self, names: dict[str, Any]) -> bool:
        """Return whether the module with these globals holds tests or their helpers."""
        file, name = names.get("__file__"), str(names.get("__name__"))
        if not isinstance(file, str) or not file.endswith(".py"):
            return False
        if file not in self._verdicts:
            self._verdicts[file] = self.is_project_file(file) and self._serves_tests(file, name)
        return self._verdicts[file]

    def _serves_tests(self, file: str, name: str) -> bool:
        path = Path(file)
        inside = path.relative_to(self._root).as_posix() if path.is_relative_to(self._root) else ""
        if _TEST_WORDS.search(name) or _TEST_WORDS.search(inside):
            return True
        if any(f"{name}.".startswith(f"{package}.") for package in self._packages):
            return False
        # A lone module beside the tests, such as helpers.py.
        is_lone = "." not in name and path.stem == name and path.is_file()
        return is_lone and bool(_TEST_IMPORTS.search(path.read_text("utf-8", "replace")))

    def culprit(self, traceback: TracebackType | None) -> TracebackType | None:
        """Return the innermost entry that is the project's own."""
        for entry in reversed(list(entries(traceback))):
            if self.is_project_file(entry.tb_frame.f_code.co_filename):
                return entry
        return None

    def short(self, file: str) -> str:
        path = Path(file)
        return path.relative_to(self._root).as_posix() if path.is_relative_to(self._root) else file
