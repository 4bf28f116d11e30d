"""Starting each run, with the same standard input, and collecting what it leaves."""

import locale
import math
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import IO

from npcompat._compare.job import Job
from npcompat._compare.record import Failure, Record

_CHUNK = 1 << 16
_OUTPUT_KEPT = 1 << 13
# A run that is stuck outside the program's own loops gets this many times their patience.
_LONGER_WAIT = 20


class _Replay:
    """Our standard input, read only as far as a run asks, and kept for the later runs."""

    def __init__(self, folder: Path) -> None:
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


def _drain(pipe: IO[bytes], tail: deque[int], echo: bool) -> None:
    with pipe:
        while chunk := pipe.read(_CHUNK):
            tail.extend(chunk[-_OUTPUT_KEPT:])
            if echo:
                sys.stderr.buffer.write(chunk)
                sys.stderr.buffer.flush()


class Launcher:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # What is typed at a terminal would answer prompts that nobody sees.
        self._input = None if os.isatty(0) else _Replay(folder)
        self._shows_progress = sys.stderr.isatty()
        self._runs = 0

    def close(self) -> None:
        if self._input:
            self._input.close()

    def run(self, job: Job, purpose: str, show_output: bool = False) -> Record:
        self._runs += 1
        label = f"run {self._runs}: {'float64' if job.allow_float64 else 'float32'}, {purpose}"
        if show_output:
            print(f"--- {label} ---", file=sys.stderr, flush=True)
        description = self._folder / "job"
        description.write_bytes(pickle.dumps(job))
        job.result.unlink(missing_ok=True)
        process = subprocess.Popen(
            [sys.executable, "-m", "npcompat._compare.child", str(description)],
            bufsize=0,
            stdin=subprocess.PIPE if self._input else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=_environment(),
        )
        tail: deque[int] = deque(maxlen=_OUTPUT_KEPT)
        try:
            reader = threading.Thread(
                target=_drain, args=(process.stdout, tail, show_output), daemon=True
            )
            reader.start()
            if self._input:
                threading.Thread(
                    target=self._input.feed, args=(process.stdin,), daemon=True
                ).start()
            ended = self._wait(process, "" if show_output else label, job.patience * _LONGER_WAIT)
        finally:
            process.kill()
            process.wait()
        reader.join(timeout=1)  # something that the program started may keep the pipe open
        record = _record(job, process.returncode if ended else None)
        record.output = bytes(tail.copy()).decode(locale.getpreferredencoding(False), "replace")
        return record

    def _wait(self, process: subprocess.Popen[bytes], label: str, limit: float) -> bool:
        start, shown = time.monotonic(), ""
        try:
            while (elapsed := time.monotonic() - start) < limit:
                if self._shows_progress and label:
                    shown = f"{label} ({math.floor(elapsed)} s)"
                    print(f"\r{shown}", end="", file=sys.stderr, flush=True)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(timeout=0.5)
                    return True
            return False
        finally:
            if shown:
                print("\r" + " " * len(shown), end="\r", file=sys.stderr, flush=True)


def _environment() -> dict[str, str]:
    environment = dict(os.environ)
    if not environment.get("PYTHONHASHSEED", "").isdigit():
        environment["PYTHONHASHSEED"] = "0"  # the order of a set of strings
    environment.setdefault("MPLBACKEND", "Agg")  # no window to close in each run
    return environment


def _record(job: Job, status: int | None) -> Record:
    if status is None:
        return Record(failure=Failure("the run does not end", endless=True))
    ending = f"killed by signal {-status}" if status < 0 else f"exit status {status}"
    if not job.result.exists():
        return Record(failure=Failure(f"the process ended abruptly ({ending})"))
    record: Record = pickle.loads(job.result.read_bytes())
    if status and not record.failure:
        record.failure = Failure(ending)
    return record
