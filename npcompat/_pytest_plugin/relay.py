"""In the second process: writes down what pytest reports, for the first process to replay."""

import json
import os
import warnings
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

from npcompat._pytest_plugin.job import Job
from npcompat._pytest_plugin.selection import Selection

# Options that write a file or clear one, which is left to the first process.
_OUTPUTS = ("xmlpath", "report_log", "htmlpath", "json_report", "pastebin", "cacheclear", "debug")


class _Unplugged:
    """Passes for the terminal reporter, for live logs and pdb, but has none of its hooks."""

    def __init__(self, reporter: object) -> None:
        self._reporter = reporter

    def __getattr__(self, name: str) -> Any:
        return getattr(self._reporter, name)


class Relay:
    def __init__(
        self, config: pytest.Config, job: Job, selection: Selection, session: ExitStack
    ) -> None:
        self._config, self._job, self._selection = config, job, selection
        self._events = session.enter_context(job.events.open("ab", buffering=0))
        self._parent, self._dumps = os.getppid(), json.dumps

    def _send(self, event: str, **details: object) -> None:
        self._events.write(self._dumps([event, details], default=str).encode() + b"\n")

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        options = vars(config.option)
        options.update(dict.fromkeys(options.keys() & _OUTPUTS))
        options.update(maxfail=self._job.maxfail, log_file_mode="a")
        if options.get("basetemp"):  # pytest empties it
            Path(options["basetemp"]).mkdir(parents=True, exist_ok=True)
            options["basetemp"] = str(Path(options["basetemp"], "float64_second"))
        vars(config.known_args_namespace).update(cov_report={}, cov_fail_under=0)

    def pytest_plugin_registered(self, plugin: object, manager: pytest.PytestPluginManager) -> None:
        if manager.get_name(plugin) == "terminalreporter" and not isinstance(plugin, _Unplugged):
            manager.unregister(plugin)
            manager.register(_Unplugged(plugin), "terminalreporter")

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session

    def pytest_deselected(self, items: Sequence[pytest.Item]) -> None:
        self._send("deselected", count=sum(map(self._selection.runs_here, items)))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._send("collected", ids=[item.nodeid for item in session.items])

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._send("collected", ids=list(ids))

    def _send_report(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        data = self._config.hook.pytest_report_to_serializable(config=self._config, report=report)
        data.pop("node", None)  # xdist's handle on a worker
        self._send("report", data=data)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._send_report(report)

    def pytest_runtest_logstart(self, nodeid: str, location: object) -> None:
        self._send("logstart", nodeid=nodeid, location=location)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # This is when pytest fails a test for its subtests.
        self._config.hook.pytest_report_teststatus(report=report, config=self._config)
        self._send_report(report)

    def pytest_runtest_logfinish(self, nodeid: str, location: object) -> None:
        self._send("logfinish", nodeid=nodeid, location=location)
        if os.getppid() != self._parent:
            self._session.shouldstop = "the first process has gone"

    def pytest_warning_recorded(
        self, warning_message: warnings.WarningMessage, when: str, nodeid: str
    ) -> None:
        warning = warning_message
        shown = [str(warning.message), warning.category.__name__, warning.filename, warning.lineno]
        self._send("warning", shown=shown, when=when, nodeid=nodeid)

    def pytest_internalerror(self, excrepr: object) -> None:
        self._send("stopped", reason=str(excrepr))

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._send("stopped", reason=str(excinfo.value) or excinfo.typename)

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self) -> Generator[None]:
        self._send("finished")
        return (yield)
