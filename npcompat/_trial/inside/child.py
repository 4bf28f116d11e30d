"""The process of one trial: it runs the program, and saves the outcome however that ends."""

import atexit
import os
import pickle
import sys
import time
import traceback
from contextlib import closing, suppress
from pathlib import Path
from typing import NoReturn

from npcompat._instrument import any_instrumented, file_of, is_instrumented, run
from npcompat._policy import PROCESS
from npcompat._trial.answers.values import Store
from npcompat._trial.inside import jitter, variables
from npcompat._trial.inside.arbitrary import VECTORS
from npcompat._trial.inside.chance import SKEW, Seeds
from npcompat._trial.inside.emissions import WRITERS, Plots, watch_printing
from npcompat._trial.inside.probes import RECORDER
from npcompat._trial.isolation.mirror import Mirror
from npcompat._trial.records import Failure, Job, Outcome, Site
from npcompat._trial.sources import is_banner

_MESSAGE_LENGTH = 400
_wall_clock, _cpu_clock = time.perf_counter, time.process_time


def _clocks() -> tuple[float, float]:
    """Return the wall and CPU seconds, less those that went into watching the program."""
    children = os.times().children_user + os.times().children_system
    return _wall_clock() - RECORDER.overhead[0], _cpu_clock() + children - RECORDER.overhead[1]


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
    message = " ".join([message, *getattr(error, "__notes__", ())])
    lines = [
        (file_of(frame.f_code), line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_instrumented(frame.f_code)
    ]
    return Failure(" ".join(message.split())[:_MESSAGE_LENGTH], *(lines[-1] if lines else ()))


def _pin_policy(allow: bool) -> None:
    """Keep the program from switching the whole process, as all trials would then be alike."""
    PROCESS.switch(allow, "the trial")
    methods = {"__slots__": (), "switch": lambda *arguments: None}
    PROCESS.__class__ = type("Pinned", (type(PROCESS),), methods)


class _Run:
    def __init__(self, job: Job) -> None:
        self._job, self._process, self._exit = job, os.getpid(), os._exit
        self.outcome = Outcome()
        self._plotted = Store(Path(job.results, "plots"))
        self._plots, self._seeds = Plots(self._plotted, self.outcome), Seeds(job.setup.seed)
        sys.meta_path.insert(0, self._plots)
        watch_printing(sys.stdout, self.outcome)
        watch_printing(sys.stderr, self.outcome)
        RECORDER.main_process, RECORDER.on_pass = self._process, self._check_loop
        VECTORS.are_aligned = job.setup.aligns_vectors
        if job.setup.skews_clocks:
            SKEW.begin()
        atexit.register(self._save)  # the first to be registered is the last to run
        os._exit = self._save_and_exit
        self._start = _clocks()

    def _check_loop(self, site: Site, passes: int) -> None:
        setup = self._job.setup
        if passes > setup.most_passes and _clocks()[0] - self._start[0] > setup.patience:
            self.outcome.failure = Failure("this loop does not end", site.file, site.line, True)
            with suppress(AttributeError, OSError, ValueError):
                sys.stdout.flush()
            self._save_and_exit(1)

    def _save_and_exit(self, status: int) -> NoReturn:
        try:
            self._save()
        finally:
            self._exit(status)

    def _save(self) -> None:
        if os.getpid() != self._process:  # a fork of the program's
            return
        outcome, end = self.outcome, _clocks()
        outcome.seconds, outcome.cpu_seconds = end[0] - self._start[0], end[1] - self._start[1]
        outcome.peak_bytes, outcome.histories = _peak_bytes(), RECORDER.histories()
        outcome.instrumented, outcome.used_default_seed = (
            any_instrumented(),
            self._seeds.were_used(),
        )
        outcome.decomposition, outcome.cancelled = VECTORS.first_made_at, jitter.CANCELLED[0]
        outcome.had_workers |= WRITERS.has_started_others or any(
            ".popen_" in name for name in sys.modules
        )
        self._plots.finish()
        self._plotted.close()
        if not outcome.failure:
            self._save_variables()
        Path(self._job.results, "outcome").write_bytes(pickle.dumps(outcome))

    def _has_emitted(self) -> bool:
        printers = set(self.outcome.printers.values())
        return bool(WRITERS.seen or self._plotted.count) or not all(map(is_banner, printers))

    def _save_variables(self) -> None:
        job, main = self._job, sys.modules["__main__"]
        if job.checks:
            found = [x for name in job.checks for x in variables.named_variables(main, name)]
        elif job.setup.needs_variables or not self._has_emitted():
            found = list(variables.final_variables(main))
        else:
            return
        with closing(Store(Path(job.results, "variables"))) as store:
            for name, value in found:
                store.add(name, value, None, any_object=bool(job.checks))
        self.outcome.has_variables = True


def main(description: str) -> None:
    job: Job = pickle.loads(Path(description).read_bytes())
    # An editable install may have put the program's own folders on the path.
    mirror = Mirror(job.workspace, job.roots)
    sys.path[:] = [x if "site-packages" in x else mirror.translate(x) for x in sys.path]
    _pin_policy(job.setup.allow_float64)
    outcome = _Run(job).outcome
    try:
        run(job.program, job.options if job.setup.instrumented else None, job.setup.allow_float64)
    except BaseException as error:
        outcome.failure = _failure(error)
        raise
