"""Runs the other policy's tests in a second process, and replays its reports as this session's."""

import tempfile
import warnings
from collections.abc import Generator
from typing import Any

import pytest

from npcompat._pytest_plugin.findings import Finding
from npcompat._pytest_plugin.ids import split_label
from npcompat._pytest_plugin.job import Job
from npcompat._pytest_plugin.launching import Launcher
from npcompat._pytest_plugin.results import Results
from npcompat._pytest_plugin.selection import Selection
from npcompat._pytest_plugin.sources import Sources
from npcompat._pytest_plugin.stalls import ended_stalls

_COMPLETE = pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED


class SecondRun:
    def __init__(
        self,
        policy: bool,
        launcher: Launcher,
        selection: Selection,
        results: Results,
        sources: Sources,
    ) -> None:
        self._policy, self._launcher, self._selection = policy, launcher, selection
        self._results, self._sources = results, sources

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Generator[None]:
        if session.config.option.collectonly and self._selection.files_elsewhere:
            items = list(filter(None, map(self._selection.stand_in, self._run(session))))
            session.items += items
            # A test that this process does not run was counted when it was collected.
            twins: Any = list(filter(self._selection.runs_here, items))
            report = pytest.CollectReport(session.nodeid, "passed", None, twins)
            session.config.hook.pytest_collectreport(report=report)
        return (yield)

    def run_tests(self, session: pytest.Session) -> None:
        if self._selection.files_elsewhere and not session.config.option.collectonly:
            if capture := session.config.pluginmanager.get_plugin("capturemanager"):
                capture.suspend_global_capture(in_=True)  # pdb may want the keyboard
            self._run(session)

    def _run(self, session: pytest.Session) -> list[str]:
        """Return the ids of the tests that the second process collected."""
        maxfail = session.config.option.maxfail
        with tempfile.TemporaryDirectory(prefix="npcompat-", ignore_cleanup_errors=True) as folder:
            job = Job(
                folder,
                self._policy,
                files=sorted(self._selection.files_elsewhere),
                maxfail=0,
                seconds=self._results.seconds(),
            )
            replay = _Replay(session, job, self._results, self._sources)
            while replay.has_more and not session.shouldfail:
                job.maxfail = maxfail and maxfail - session.testsfailed
                for event, details in self._launcher.events(job):
                    getattr(replay, event)(**details)
        if session.shouldfail:
            raise session.Failed(session.shouldfail)
        if replay.problem and not (session.config.option.collectonly and session.testsfailed):
            raise session.Interrupted(
                f"with float64 {'on' if self._policy else 'off'}: {replay.problem}"
            )
        return replay.ids or []


class _Replay:
    """Has a method for each of the relay's events."""

    def __init__(
        self, session: pytest.Session, job: Job, results: Results, sources: Sources
    ) -> None:
        self._session, self._job, self._results, self._sources = session, job, results, sources
        self._config, self._hook = session.config, session.config.hook
        self._running: dict[str, Any] = {}
        self._has_finished = False
        self.ids: list[str] | None = None
        self.has_more = True
        self.problem = ""

    def collected(self, ids: list[str]) -> None:
        if self.ids is None:
            self.ids = ids
            self._session.testscollected += len(ids)

    def deselected(self, count: int) -> None:
        # The items stay in their process, and pytest only counts them.
        reporter = self._config.pluginmanager.get_plugin("terminalreporter")
        if reporter and count and not (self._job.done or self._config.option.collectonly):
            reporter.stats.setdefault("deselected", []).extend([self._session] * count)

    def logstart(self, nodeid: str, location: list[Any]) -> None:
        self._running[nodeid] = tuple(location)
        self._hook.pytest_runtest_logstart(nodeid=nodeid, location=tuple(location))

    def logfinish(self, nodeid: str, location: list[Any]) -> None:
        self._running.pop(nodeid, None)
        self._job.done.append(nodeid)
        self._hook.pytest_runtest_logfinish(nodeid=nodeid, location=tuple(location))

    def report(self, data: dict[str, Any]) -> None:
        # JSON has no tuples.
        data |= {
            key: tuple(data[key]) for key in ("location", "longrepr") if type(data.get(key)) is list
        }
        for key in data.keys() & {"sections", "user_properties"}:
            data[key] = list(map(tuple, data[key]))
        report = self._hook.pytest_report_from_serializable(config=self._config, data=data)
        if isinstance(report, pytest.TestReport):
            if report.when not in ("setup", "call", "teardown"):  # xdist has lost a worker
                self._explain_death(report)
            self._hook.pytest_runtest_logreport(report=report)
        elif (report.nodeid, report.outcome) not in self._results.collection_problems:
            self._hook.pytest_collectreport(report=report)

    def warning(self, shown: list[Any], when: str, nodeid: str) -> None:
        text, name, file, line = shown
        category = type(name, (Warning,), {})
        message = warnings.WarningMessage(category(text), category, file, line)
        if when == "runtest" or (text, file, line) not in self._results.early_warnings:
            details = {"warning_message": message, "when": when, "nodeid": nodeid, "location": None}
            self._hook.pytest_warning_recorded.call_historic(kwargs=details)

    def stopped(self, reason: str) -> None:
        self.problem = reason

    def finished(self) -> None:
        self._has_finished = True

    def exited(self, status: int) -> None:
        self.has_more = bool(self._running) and not self._has_finished
        if self.has_more:
            for nodeid, location in list(self._running.items()):
                cause = f"the test's process died, with status {status}"
                report = pytest.TestReport(nodeid, location, {}, "failed", cause, "call")
                self._explain_death(report)
                self._hook.pytest_runtest_logreport(report=report)
                self.logfinish(nodeid, location)
        elif status not in _COMPLETE or not self._has_finished:
            self.problem = self.problem or f"pytest ended with status {status}"

    def _explain_death(self, report: Any) -> None:
        finding = ended_stalls(self._job, self._sources).get(report.nodeid)
        if finding:
            report.longrepr = f"Stalled: {finding.message}, at {finding.file}:{finding.line}"
        if split_label(report.nodeid)[1] is False:
            report.float64_finding = vars(finding or Finding("error", str(report.longrepr)))
