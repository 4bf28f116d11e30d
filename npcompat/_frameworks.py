"""Knowing when another framework comes into use, so that nothing is spent on it before."""

import sys
from collections.abc import Callable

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
    """Stands in `sys.meta_path` to see a framework being imported. It finds no module itself."""

    def __init__(self) -> None:
        self._has_come = False
        self._waiting: list[Callable[[], None]] = []

    def then(self, action: Callable[[], None]) -> None:
        """Do this once, as soon as a framework is imported or registered."""
        self._waiting.append(action)
        if not self._has_come and self not in sys.meta_path:
            sys.meta_path.insert(0, self)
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

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if not self._has_come and name.partition(".")[0] in PACKAGES:
            self.announce()


FIRST_USE = _FirstUse()
