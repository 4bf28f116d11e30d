"""Learning of imports as they happen."""

import sys
from collections.abc import Callable


class ImportWatch:
    """Calls `notify` as each module that `matches` is about to be imported. It finds no module."""

    def __init__(self, matches: Callable[[str], bool], notify: Callable[[], None]) -> None:
        self._matches, self._notify = matches, notify

    def start(self) -> None:
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if self._matches(name):
            self._notify()
