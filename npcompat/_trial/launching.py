"""The process of a trial, seen from outside: its input, its output and its environment."""

import os
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

from npcompat._trial.isolation.mirror import Mirror, is_within

_CHUNK = 1 << 16
# These name programs and libraries, which are found where they are installed.
_UNTRANSLATED = frozenset({"PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "TMPDIR", "TEMP", "TMP", "_"})

#: Starts a trial with the npcompat that is running now, even if that is not installed.
START_SOURCE = f"""\
import sys
sys.path.insert(0, {str(Path(__file__).parents[2])!a})
import npcompat
del sys.path[0]
from npcompat._trial.inside.child import main
main(sys.argv[1])
"""


class Replay:
    """Our standard input, read only as far as a run asks, and kept for the later runs."""

    def __init__(self, folder: str) -> None:
        self._copy = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._reading, self._seeking = threading.Lock(), threading.Lock()

    def _kept(self, offset: int) -> bytes:
        with self._seeking:
            self._copy.seek(offset)
            return self._copy.read(_CHUNK)

    def _read(self, offset: int) -> bytes:
        # An earlier run's thread may still wait for input, which must not hold up what is kept.
        if kept := self._kept(offset):
            return kept
        with self._reading:
            if not self._kept(offset):
                fresh = os.read(0, _CHUNK)
                with self._seeking:
                    self._copy.seek(0, os.SEEK_END)
                    self._copy.write(fresh)
        return self._kept(offset)

    def feed(self, pipe: IO[bytes]) -> None:
        offset = 0
        with suppress(OSError, ValueError), pipe:  # the run may end before its input does
            while chunk := self._read(offset):
                offset += pipe.write(chunk)

    def close(self) -> None:
        with self._seeking:
            self._copy.close()


def drain(pipe: IO[bytes], file: IO[bytes], echo: bool) -> None:
    with pipe, file:
        while chunk := pipe.read(_CHUNK):
            file.write(chunk)
            if echo:
                sys.stderr.buffer.write(chunk)
                sys.stderr.buffer.flush()


def environment(mirror: Mirror, boot: str) -> dict[str, str]:
    found = {k: x if k in _UNTRANSLATED else mirror.translate(x) for k, x in os.environ.items()}
    home = os.path.realpath(os.path.expanduser("~"))
    if os.name != "nt" and any(is_within(root, home) for root in mirror.roots):
        found["HOME"] = mirror.inside(home)  # as `~/project` may be the program's folder
    found["PWD"] = mirror.inside(os.getcwd())
    found["PYTHONPATH"] = os.pathsep.join(filter(None, [boot, found.get("PYTHONPATH")]))
    if not found.get("PYTHONHASHSEED", "").isdigit():
        found["PYTHONHASHSEED"] = "0"  # the order of a set of strings
    found.setdefault("MPLBACKEND", "Agg")  # no window to close in each run
    return found
