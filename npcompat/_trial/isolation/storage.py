"""The small file operations that the mirror and the journal share."""

import json
import os
import shutil
import stat
from collections.abc import Iterable
from typing import Any


class Unprotected(Exception):
    """A file that is about to be written could not be got back afterwards."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"{path} cannot be protected: {reason}")


def append(log: str, items: Iterable[object]) -> None:
    with open(log, "a", encoding="ascii") as file:
        file.write("".join(json.dumps(item) + "\n" for item in items))


def rows(log: str, start: int = 0) -> list[Any]:
    """Return what was appended to `log`, less a last row that a kill has cut short."""
    if not os.path.exists(log):
        return []
    with open(log, encoding="ascii") as file:
        file.seek(start)
        return [json.loads(line) for line in file if line.endswith("\n")]


def remove(path: str) -> None:
    """Remove whatever is at `path`, read-only folders too, and follow no link."""
    if os.path.isdir(path) and not os.path.islink(path):
        os.chmod(path, stat.S_IRWXU)
        for name in os.listdir(path):
            remove(os.path.join(path, name))
        os.rmdir(path)
    elif os.path.lexists(path):
        os.unlink(path)


def copy_into(source: str, path: str) -> None:
    """Give `path` the contents of `source`, in place, so that its owner and other names stay."""
    if os.path.exists(path) and not os.access(path, os.W_OK):
        os.chmod(path, stat.S_IRUSR | stat.S_IWUSR)
    shutil.copyfile(source, path)
