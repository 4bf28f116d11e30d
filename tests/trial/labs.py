"""Trials of small programs, and what they leave behind."""

import contextlib
import os
import stat

from npcompat._instrument import Options, Program
from npcompat._trial import Lab
from tests.instrument.programs import write

TIMES = "import numpy as np\nT = 1.7e9 + np.arange(50.)\n"


@contextlib.contextmanager
def lab_of(folder, source, *arguments, checks=(), script="main.py"):
    if source is not None:
        write(folder, {script: source})
    program = Program(script, tuple(map(str, arguments)))
    with contextlib.chdir(folder), Lab(program, Options(own_modules=True), checks) as lab:
        yield lab


def snapshot(folder):
    """Return all about the entries of a folder that a trial must leave alone."""
    found = {}
    for path in folder.rglob("*"):
        status = path.lstat()
        if path.is_symlink():
            found[path] = os.readlink(path)
        elif stat.S_ISREG(status.st_mode):
            found[path] = status.st_mode, status.st_mtime_ns, hash(path.read_bytes())
        else:
            found[path] = status.st_mode
    return found


def is_running(process):
    try:
        os.kill(process, 0)
        with open(f"/proc/{process}/stat") as status:
            return ") Z" not in status.read()
    except ProcessLookupError:
        return False
    except FileNotFoundError:
        return not os.path.exists("/proc/self")
