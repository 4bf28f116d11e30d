"""Running trials of one program, each from the same files, and leaving nothing behind."""

import itertools
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from npcompat._instrument import Options, Program
from npcompat._trial.inside.rewriting import TrialPass
from npcompat._trial.isolation import boot
from npcompat._trial.isolation.janitor import end_processes
from npcompat._trial.isolation.journal import BUSY, Journal
from npcompat._trial.isolation.mirror import SESSION_PREFIX, Mirror
from npcompat._trial.isolation.storage import Unprotected, append, remove, rows
from npcompat._trial.launching import START_SOURCE, Replay, drain, environment
from npcompat._trial.records import LOGS_VARIABLE, Failure, Job, Line, NoVerdict, Outcome, Setup
from npcompat._trial.trial import STREAMS, Trial

# What libraries keep in these is put back like the rest, but is no answer.
_CACHES = frozenset({".cache", ".config", ".matplotlib", "Caches"})
_POLL_SECONDS = 0.1
_STOPPED_BEFORE_HARM = "the run was stopped before it could harm a file"


class Stopped(Exception):
    """`Lab.stop` was called."""


class Terminated(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.status = 128 + number


@contextmanager
def interruptible() -> Iterator[None]:
    """Make the signals that end a process raise `Terminated`, so that it can clean up."""

    def leave(number: int, frame: object) -> NoReturn:
        raise Terminated(number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    wanted = [x for x in numbers if signal.getsignal(x) != signal.SIG_IGN]  # as under nohup
    previous = {number: signal.signal(number, leave) for number in wanted}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


class _Workspace:
    """A mirror and a journal, for one trial at a time."""

    def __init__(self, folder: str, roots: list[str]) -> None:
        self.folder, self.boot = folder, os.path.join(folder, "boot")
        self.mirror, self.journal = Mirror(folder, roots), Journal(folder)
        os.makedirs(self.boot)
        Path(self.boot, "sitecustomize.py").write_text(boot.sitecustomize_source(folder, roots))
        Path(folder, "start.py").write_text(START_SOURCE)
        self.mirror.create()

    def _is_cache(self, path: str) -> bool:
        real = self.mirror.outside(path)
        is_libraries = not (self.mirror.is_in_roots(real) or _CACHES.isdisjoint(Path(real).parts))
        return is_libraries or "__pycache__" in real

    def collect(self, trial: Trial, results: Path) -> bool:
        """Give `trial` its files, and put all back. Return whether it changed any outside."""
        try:
            outside, gone = self.journal.changes()
            inside, removed = self.mirror.changes()
            for number, path in enumerate([*outside, *inside]):
                is_file = os.path.isfile(path) and not os.path.islink(path)
                if is_file and not self._is_cache(path) and os.access(path, os.R_OK):
                    is_ours = number >= len(outside) and os.stat(path).st_nlink == 1
                    (os.rename if is_ours else shutil.copyfile)(path, results / str(number))
                    trial.files[self.mirror.outside(path)] = results / str(number)
            trial.removed = sorted(
                self.mirror.outside(x) for x in [*gone, *removed] if not self._is_cache(x)
            )
        finally:
            self.journal.undo()
        self.mirror.reset([*inside, *removed])
        return bool(outside or gone)


class Lab:
    def __init__(
        self, program: Program, options: Options, checks: Sequence[str] = (), progress: bool = False
    ) -> None:
        self._program, self._options, self.checks = program, options, tuple(checks)
        self._shows_progress = progress and sys.stderr.isatty()
        folders = {os.getcwd(), program.folder}
        if program.is_script:  # which may be a link
            folders.add(os.path.dirname(os.path.abspath(program.target)))
        self._roots = sorted(os.path.realpath(x) for x in folders if os.path.isdir(x))
        #: The program writes outside its folders, so its trials must take turns.
        self.serial = False
        self._has_run = self._is_stopped = False
        self._idle: list[_Workspace] = []
        self._running: list[bool] = []  # for each trial, whether it needs to be alone
        self._turns = threading.Condition()
        self._workspaces, self._trials = itertools.count(), itertools.count(1)

    def __enter__(self) -> "Lab":
        self._session = os.path.realpath(tempfile.mkdtemp(prefix=SESSION_PREFIX))
        # It cleans up when our end of the pipe closes, which happens however we end.
        self._janitor = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", boot.janitor_source(self._session)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )
        # What is typed at a terminal would answer prompts that nobody sees.
        self._input = None if os.isatty(0) else Replay(self._session)
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
        with self._turns:
            self._turns.wait_for(lambda: not self._running)
        if self._input:
            self._input.close()
        self._janitor.communicate()

    def stop(self) -> None:
        """End the trials that are running. They, and any later ones, raise `Stopped`."""
        with self._turns:
            self._is_stopped = True
            self._turns.notify_all()

    @contextmanager
    def _turn(self) -> Iterator[bool]:
        def is_alone() -> bool:
            return self.serial or not self._has_run

        with self._turns:
            self._turns.wait_for(
                lambda: (
                    self._is_stopped or not (self._running if is_alone() else any(self._running))
                )
            )
            if self._is_stopped:
                raise Stopped
            self._running.append(alone := is_alone())
        try:
            yield alone
        finally:
            with self._turns:
                self._running.remove(alone)
                self._has_run = True
                self._turns.notify_all()

    def run(self, setup: Setup) -> Trial:
        """Make one trial. Any number of threads can call this at once."""
        while True:
            with self._turn() as is_alone:
                try:
                    trial, refusal = self._run(setup)
                except (OSError, Unprotected) as error:
                    raise NoVerdict("a run could not be isolated", Failure(str(error))) from None
                if not refusal:
                    return trial
                if is_alone or BUSY not in refusal:
                    raise NoVerdict(_STOPPED_BEFORE_HARM, Failure(refusal))
                self.serial = True

    def _run(self, setup: Setup) -> tuple[Trial, str | None]:
        try:
            space = self._idle.pop()
        except IndexError:
            folder = os.path.join(self._session, str(next(self._workspaces)))
            space = _Workspace(folder, self._roots)
        number = next(self._trials)
        results = Path(self._session, f"trial-{number}")
        results.mkdir()
        (results / "job").write_bytes(pickle.dumps(self._job(setup, space, results)))
        label = f"run {number}: {'float64' if setup.allow_float64 else 'float32'}"
        status = self._execute(setup, space, results, label)
        trial = Trial(setup, _outcome(results, status, space.mirror), results, space.mirror.base)
        if space.collect(trial, results):
            self.serial = True
        refusals = rows(refused := os.path.join(space.folder, "refused"))
        remove(refused)
        self._idle.append(space)
        return trial, refusals[0] if refusals else None

    def _job(self, setup: Setup, space: _Workspace, results: Path) -> Job:
        mirror, program = space.mirror, self._program
        target = program.target
        if not program.is_module and os.path.isabs(target):
            folder, name = os.path.split(target)
            target = mirror.inside(os.path.join(os.path.realpath(folder), name))
        arguments = program.arguments if setup.arguments is None else setup.arguments
        extra = TrialPass(space.folder, self._roots, self.checks, setup.records, setup.jitter)
        options = replace(
            self._options,
            keep=(*self._options.keep, *setup.keep),
            marks={
                x: set(lines)
                for file, lines in setup.marks.items()
                for x in (file, mirror.inside(file))
            },
            mark_all=setup.mark_all,
            stays_on=setup.allow_float64,
            extra_pass=extra,
            extra_key=repr(extra),
            cache_folder=os.path.join(self._session, "cache"),
        )
        program = Program(target, tuple(map(mirror.translate, arguments)), program.is_module)
        return Job(program, options, setup, self.checks, space.folder, self._roots, str(results))

    def _execute(self, setup: Setup, space: _Workspace, results: Path, label: str) -> int | None:
        """Run the job, and return its exit status, or None if it took too long."""
        if setup.shows_output:
            print(f"--- {label} ---", file=sys.stderr, flush=True)
        process = subprocess.Popen(
            [sys.executable, os.path.join(space.folder, "start.py"), results / "job"],
            bufsize=0,
            stdin=subprocess.PIPE if self._input else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=space.mirror.inside(os.getcwd()),
            env=environment(space.mirror, space.boot) | {LOGS_VARIABLE: str(results)},
            start_new_session=True,
        )
        readers = []
        try:
            append(os.path.join(space.folder, "leader"), [process.pid])
            for name in STREAMS:
                arguments = getattr(process, name), (results / name).open("wb"), setup.shows_output
                readers.append(threading.Thread(target=drain, args=arguments, daemon=True))
                readers[-1].start()
            if self._input:
                threading.Thread(target=self._input.feed, args=[process.stdin], daemon=True).start()
            return self._wait(process, "" if setup.shows_output else label, setup.limit)
        finally:
            end_processes(space.folder)
            process.kill()
            process.wait()
            for reader in readers:
                reader.join(timeout=1)  # a process that we cannot find may keep the pipe open

    def _wait(self, process: subprocess.Popen[bytes], label: str, limit: float) -> int | None:
        # `wait` with a timeout polls, and would see the end late.
        waiter = threading.Thread(target=process.wait, daemon=True)
        waiter.start()
        start, shown = time.monotonic(), ""
        try:
            while (elapsed := time.monotonic() - start) < limit and waiter.is_alive():
                if self._is_stopped:
                    raise Stopped
                if self._shows_progress and label:
                    shown = f"{label} ({int(elapsed)} s)"
                    print(f"\r{shown}", end="", file=sys.stderr, flush=True)
                waiter.join(_POLL_SECONDS)
            return process.returncode
        finally:
            with suppress(OSError):  # the terminal may have gone
                print(f"\r{' ' * len(shown)}\r" * bool(shown), end="", file=sys.stderr, flush=True)


def _outcome(results: Path, status: int | None, mirror: Mirror) -> Outcome:
    """Return what the trial's process has saved, with the real names of all files."""
    if status is None:
        return Outcome(Failure("the run does not end", endless=True))
    ending = f"killed by signal {-status}" if status < 0 else f"exit status {status}"
    if not (results / "outcome").exists():
        return Outcome(Failure(f"the process ended abruptly ({ending})"))
    outcome: Outcome = pickle.loads((results / "outcome").read_bytes())
    names: dict[str, str] = {}

    def real(file: str) -> str:
        if file not in names:
            names[file] = (os.path.isabs(file) and mirror.outside(os.path.realpath(file))) or file
        return names[file]

    def line(found: Line) -> Line:
        return real(found[0]), found[1]

    if failure := outcome.failure:
        message = failure.message.replace(mirror.base, "")
        outcome.failure = failure._replace(
            message=message, file=failure.file and real(failure.file)
        )
    elif status:
        outcome.failure = Failure(ending)
    outcome.histories = {x._replace(file=real(x.file)): y for x, y in outcome.histories.items()}
    outcome.in_workers = [(line(x), a, b, n) for x, a, b, n in rows(str(results / "workers"))]
    outcome.printers = {x.replace(mirror.base, ""): line(y) for x, y in outcome.printers.items()}
    outcome.writers = {real(x): line(y) for x, y in rows(str(results / "writers"))}
    outcome.figures = set(map(real, outcome.figures))
    outcome.decomposition = outcome.decomposition and line(outcome.decomposition)
    return outcome
