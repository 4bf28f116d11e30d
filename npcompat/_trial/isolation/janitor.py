"""Ending a trial's processes, and cleaning up after a session however it has ended."""

import glob
import os
import signal
import sys
import time
from contextlib import suppress

from .journal import Journal
from .storage import remove, rows

# After the polite signal, multiprocessing's tracker gets this long to free shared memory.
_GRACE_SECONDS, _MOST_SECONDS = 0.5, 5.0


def _members(folder: str, leader: int) -> list[int]:
    """Return a trial's living processes; as a negative number, its whole group."""
    if not os.path.exists("/proc/self/stat"):
        with suppress(OSError):
            os.kill(-leader, 0)
            return [-leader]
        return []
    # One that has left the session is known by our folder in its environment.
    found, mark = [], os.fsencode(os.path.join(folder, "boot"))
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, ValueError), open(f"/proc/{name}/stat", "rb") as status:
            state, _, _, session, *_ = status.read().rpartition(b")")[2].split()
            if state != b"Z" and int(session) == leader:
                found.append(int(name))
            elif state != b"Z":
                with open(f"/proc/{name}/environ", "rb") as environment:
                    found += [int(name)] * (mark in environment.read())
    return found


def end_processes(folder: str) -> None:
    """End all that is left of the trial in `folder`, and wait until none of it can write."""
    log, start = os.path.join(folder, "leader"), time.monotonic()
    for leader in rows(log):
        if sys.platform == "win32":
            os.system(f"taskkill /F /T /PID {leader} >NUL 2>&1")
            continue
        while (members := _members(folder, leader)) and time.monotonic() < start + _MOST_SECONDS:
            is_late = time.monotonic() > start + _GRACE_SECONDS
            for member in members:
                with suppress(OSError):
                    os.kill(member, signal.SIGKILL if is_late else signal.SIGTERM)
            time.sleep(0.01)
    remove(log)


def main(session: str) -> None:
    """Wait until the session closes our input or dies, then leave nothing of it."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    sys.stdin.buffer.read()
    failures = []
    for folder in glob.glob(os.path.join(glob.escape(session), "[0-9]*")):
        end_processes(folder)
        try:
            Journal(folder).undo()
        except OSError as error:
            failures.append(f"npcompat: {error}")
    if failures:
        sys.exit("\n".join(failures))  # the saved originals stay
    remove(session)
