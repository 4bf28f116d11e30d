"""Setting the flag for a test, restoring it, and noticing that it was consulted."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import getpid, mkdir, rmdir  # bound now, as tests may patch `os`

import pytest

from npcompat._policy import ENVIRONMENT_VARIABLE, PROCESS, WITNESS_VARIABLE, _scope, on_next_read


@contextmanager
def restored() -> Iterator[None]:
    """Undo whatever the block does to the flag, a scope that it never leaves included."""
    scope, allow, origin = _scope.get(), PROCESS.flag, PROCESS.origin
    try:
        yield
    finally:
        _scope.set(scope)
        PROCESS.switch(allow, origin)


@contextmanager
def in_force(allow: bool | None) -> Iterator[None]:
    """Set the flag for the process and its children, since a scope would not reach threads."""
    if allow is None:
        yield
        return
    with restored(), pytest.MonkeyPatch.context() as patch:
        patch.setenv(ENVIRONMENT_VARIABLE, str(int(allow)))
        _scope.set(PROCESS)
        PROCESS.switch(allow, "pytest")
        yield


class Witness:
    """Counts the times that the flag was found to have been read, here or in a child process."""

    def __init__(self, folder: str, patch: pytest.MonkeyPatch) -> None:
        self._process, self._count = getpid(), 0
        # Another process tells of a read by making this folder.
        self._sign = os.path.join(folder, "consulted")
        patch.setenv(WITNESS_VARIABLE, self._sign)
        on_next_read(self._notice)

    def _notice(self) -> None:
        self._count += 1
        if getpid() != self._process:
            with suppress(OSError):
                mkdir(self._sign)

    def count(self) -> int:
        """Return a number that has grown if the flag was read since the last call."""
        with suppress(OSError):
            rmdir(self._sign)
            self._count += 1
        on_next_read(self._notice)
        return self._count
