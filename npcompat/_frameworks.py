"""Knowing when another framework comes into use, so that nothing is spent on it before."""

import sys
from collections.abc import Callable

from npcompat._import_watch import ImportWatch

#: The top-level packages of the supported frameworks whose dtypes NumPy does not take.
PACKAGES = frozenset(
    ["array_api_strict", "mlx", "paddle", "pyarrow", "tensorflow", "torch"]
    + [
        f"tensorrt{build}{part}"
        for build in ("", "_lean", "_dispatch")
        for part in ("", "_bindings")
    ]
)


class _FirstUse:
    """What is to be done when the first framework arrives."""

    def __init__(self) -> None:
        self._has_come = False
        self._waiting: list[Callable[[], None]] = []
        self._watch = ImportWatch(lambda name: name.partition(".")[0] in PACKAGES, self.announce)

    def then(self, action: Callable[[], None]) -> None:
        """Do this once, as soon as a framework is imported or registered."""
        self._waiting.append(action)
        if not self._has_come:
            self._watch.start()
        if self._has_come or not PACKAGES.isdisjoint(list(sys.modules)):
            self.announce()

    def announce(self) -> None:
        self._has_come = True
        while True:
            try:
                action = self._waiting.pop()  # One step, since other threads may be here too.
            except IndexError:
                return
            action()


FIRST_USE = _FirstUse()
