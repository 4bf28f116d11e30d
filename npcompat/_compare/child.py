"""One run of the program, in a process of its own: `python -m npcompat._compare.child JOB`."""

import os
import pickle
import random
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy

from npcompat._compare.job import Job
from npcompat._compare.probes import RECORDER
from npcompat._compare.record import Failure, Place, Record
from npcompat._compare.rewriting import RecordingRewriter
from npcompat._instrument.loading import Selection
from npcompat._instrument.originals import Original, is_instrumented
from npcompat._instrument.runner import run, wait_for_threads
from npcompat._policy import PROCESS, Policy


def _seed_everything() -> None:
    """Make each source of random numbers that would seed itself do so alike in every run."""
    entropy = random.Random(0)
    seed = random.Random.seed

    def seeded(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, entropy.getrandbits(128) if a is None else a, version)

    random.Random.seed = seeded  # type: ignore[method-assign]
    random.seed = seeded.__get__(random.seed.__self__)  # type: ignore[attr-defined]
    # Every unseeded NumPy generator takes its entropy from this one function.
    vars(numpy.random.bit_generator)["randbits"] = entropy.getrandbits
    random.seed()
    numpy.random.seed()


class _Pinned(Policy):
    """A process-wide policy that the program cannot change, as both runs would then be alike."""

    __slots__ = ()

    def __setattr__(self, name: str, value: object) -> None:
        pass


def _peak_bytes() -> int | None:
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, `getrusage` would count the memory of the parent
        return 1024 * int(status.read_bytes().partition(b"VmHWM:")[2].split()[0])
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else 1024 * peak


def _failure(error: BaseException) -> Failure | None:
    if isinstance(error, SystemExit) and error.code in (None, 0):
        return None
    message = f"{type(error).__name__}: {error}".removesuffix(": ")
    lines = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_instrumented(frame.f_code)
    ]
    return Failure(" ".join(message.split())[:400], *(lines[-1] if lines else (None, None)))


def main(job: Job) -> None:
    process = os.getpid()

    def save(failure: Failure | None) -> None:
        seconds, peak = time.perf_counter() - start, _peak_bytes()
        if os.getpid() == process:  # not in a fork of the program's
            histories, ticks = RECORDER.histories(), RECORDER.tick
            record = Record(histories, failure, seconds, peak, ticks, Original.any_made)
            job.result.write_bytes(pickle.dumps(record))

    def give_up(place: Place) -> None:
        save(Failure("this loop does not end", place.file, place.line, endless=True))
        with suppress(AttributeError, OSError, ValueError):
            sys.stdout.flush()
        os._exit(1)

    selection = None
    if job.records:
        selection = Selection(job.packages, own_modules=True, rewriter=RecordingRewriter)
        RecordingRewriter.mend, RECORDER.close_ups = job.mend, job.close_ups
        RECORDER.deadline, RECORDER.tick_limit = time.monotonic() + job.patience, job.tick_limit
        RECORDER.give_up = give_up
        RecordingRewriter.aligns_vectors = job.aligns_vectors
        RECORDER.watch_errors()
    elif not job.allow_float64:
        selection = Selection(job.packages, own_modules=True)
    _seed_everything()
    PROCESS.allow = job.allow_float64
    PROCESS.__class__ = _Pinned
    start = time.perf_counter()
    try:
        run(job.program, selection, job.allow_float64)
    except BaseException as error:
        if isinstance(error, SystemExit):
            wait_for_threads()
        save(_failure(error))
        raise
    wait_for_threads()
    save(None)


if __name__ == "__main__":
    main(pickle.loads(Path(sys.argv[1]).read_bytes()))
