"""Stops a test that takes far longer with float64 off than it did with it on."""

import _thread
import faulthandler
import os
import re
import signal
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path

import pytest

from npcompat._pytest_plugin.findings import Finding
from npcompat._pytest_plugin.ids import split_label, without_parameters
from npcompat._pytest_plugin.job import OVERHEAD, Job
from npcompat._pytest_plugin.sources import Sources
from npcompat._pytest_plugin.thresholds import STALL_FACTOR, STALL_GRACE, STALL_RETRY


class Stalled(BaseException):
    """Not an `Exception`, which the stalled loop itself might catch."""

    __module__ = "builtins"  # so that pytest prints the bare name


# One that tests are unlikely to use: they and pytest-timeout may want SIGALRM.
_SIGNAL = getattr(signal, "SIGVTALRM", None) or signal.Signals["SIGBREAK"]


def _keep_time(ended: _thread.LockType, seconds: float, main_thread: int) -> None:
    while not ended.acquire(timeout=min(seconds, _thread.TIMEOUT_MAX)):
        if hasattr(signal, "pthread_kill"):  # which also ends a sleep
            signal.pthread_kill(main_thread, _SIGNAL)
        else:
            _thread.interrupt_main(_SIGNAL)
        seconds = STALL_RETRY


class Stalls:
    def __init__(
        self, seconds: dict[str, float], patience: float, job: Job | None, session: ExitStack
    ) -> None:
        """With a `job`, another process watches this one, which may then be ended."""
        self._seconds, self._patience, self._watch = seconds, patience, ExitStack()
        self._overhead = seconds.get(OVERHEAD, 0)
        dump = job and Path(job.folder, f"{os.getpid()}.dump")
        self._dump = session.enter_context(dump.open("wb", 0)) if dump else None
        self._message = ""
        self._raised: Stalled | None = None
        session.callback(signal.signal, _SIGNAL, signal.signal(_SIGNAL, self._interrupt))
        # For tests whose parameters have other ids with float64 off.
        self._longest: dict[str, float] = {}
        for nodeid in sorted(seconds, key=seconds.__getitem__):
            self._longest[without_parameters(nodeid)] = seconds[nodeid]

    def _interrupt(self, *_: object) -> None:
        __tracebackhide__ = True
        if self._message:
            self._raised = Stalled(self._message)
            raise self._raised

    def _watched(
        self, node: pytest.Item | pytest.Collector, seconds_on: float | None
    ) -> Generator[None, object, object]:
        if seconds_on is None:
            return (yield)
        limit = self._patience + STALL_FACTOR * seconds_on
        if hasattr(node.config, "workerinput"):  # another test may have waited for an import
            limit += self._overhead
        message = f"stopped after {limit:.3g} s ({seconds_on:.2g} s with float64 on)"
        with self._watch:
            # A thread that `threading` does not list, since tests may count those.
            self._watch.enter_context(ended := _thread.allocate_lock())
            _thread.start_new_thread(_keep_time, (ended, limit, _thread.get_ident()))
            self._message, self._raised = message, None
            self._watch.callback(setattr, self, "_message", "")
            # Compiled code heeds no signal. Then the process ends, and another runs the rest.
            if self._dump:
                self._dump.seek(0)
                self._dump.truncate()
                self._dump.write(f"{node.nodeid}\n{message}\n".encode(errors="replace"))
                faulthandler.dump_traceback_later(limit + STALL_GRACE, file=self._dump, exit=True)
                self._watch.callback(faulthandler.cancel_dump_traceback_later)
            result = yield
        if self._raised and isinstance(node, pytest.Item):  # a bare `except` has swallowed it
            raise self._raised
        return result

    def _seconds_on(self, item: pytest.Item, extra: float = 0) -> float | None:
        plain = split_label(item.nodeid)[0]
        seconds = self._seconds.get(plain, self._longest.get(without_parameters(plain)))
        return None if seconds is None else seconds + extra

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, object, object]:
        # Without a job, the module may never have been imported with float64 on.
        is_timed = self._dump and isinstance(collector, pytest.Module)
        return (yield from self._watched(collector, self._overhead if is_timed else None))

    # With float64 on, another test may have waited for a shared fixture: hence the overhead.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, object, object]:
        return (yield from self._watched(item, self._seconds_on(item, self._overhead)))

    pytest_runtest_teardown = pytest_runtest_setup

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, object, object]:
        return (yield from self._watched(item, self._seconds_on(item)))

    def pytest_enter_pdb(self) -> None:
        self._watch.close()


def ended_stalls(job: Job, sources: Sources) -> dict[str, Finding]:
    """Return where each test was whose process had to be ended."""
    found = {}
    for dump in Path(job.folder).glob("*.dump"):
        lines = dump.read_text(encoding="utf-8", errors="replace").split("\n", 2)
        if lines[-1].startswith("Timeout"):
            nodeid, message, threads = lines
            # The main thread comes last, with its innermost frame first.
            frames = re.findall(r'File "(.*)", line (\d+)', threads.rpartition("\nThread ")[2])
            file, line = next((x for x in frames if sources.is_project_file(x[0])), frames[0])
            found[nodeid] = Finding("stalls", message).at(file, int(line))
    return found
