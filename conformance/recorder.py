"""A pytest plugin that writes each test's outcome to a file, for `outcomes.run_pytest`."""

import json
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--record-to", type=Path, help="the JSON file that receives the outcomes")
    parser.addoption("--only-from", type=Path, help="a JSON list of the test ids to run")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(_Recorder(config.getoption("--record-to")))


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if path := config.getoption("--only-from"):
        wanted = set(json.loads(path.read_text(encoding="utf-8")))
        items[:] = [item for item in items if item.nodeid in wanted]


class _Recorder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._outcomes: dict[str, str] = {}
        self._failures: dict[str, str] = {}

    def _record(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        if report.failed:
            self._failures.setdefault(report.nodeid, report.longreprtext)
        if report.nodeid in self._failures:
            self._outcomes[report.nodeid] = "failed"
        elif report.skipped or report.when == "call":
            self._outcomes[report.nodeid] = report.outcome

    pytest_runtest_logreport = pytest_collectreport = _record

    def pytest_sessionfinish(self) -> None:
        found = {"outcomes": self._outcomes, "failures": self._failures}
        self._path.write_text(json.dumps(found), encoding="utf-8")
