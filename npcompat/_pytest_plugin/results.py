"""Gathers the reports of both policies, from whichever process ran the tests."""

import time
import warnings
from typing import Any

import pytest

from npcompat._pytest_plugin.findings import Finding, gravest, gravity
from npcompat._pytest_plugin.ids import split_label
from npcompat._pytest_plugin.job import OVERHEAD
from npcompat._pytest_plugin.thresholds import REMEMBERED_TIMES

_CACHE_KEY = "npcompat/seconds_on"


def remembered_seconds(config: pytest.Config) -> dict[str, float]:
    """Return each test's latest time with float64 on in earlier runs."""
    return dict(config.cache.get(_CACHE_KEY, {})) if hasattr(config, "cache") else {}


class Results:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._seconds: dict[str, float] = {}
        self._findings: dict[str, Finding] = {}
        self._started, self._start_up, self._slowest_fixtures = time.monotonic(), 0.0, 0.0
        #: Plain ids.
        self._failed_on: set[str] = set()
        #: Whether each test that ran with float64 off consulted the policy.
        self.consulted: dict[str, bool] = {}
        self.ever_consulted = False
        #: The ids that `--float64-accept` has excused.
        self.accepted: set[str] = set()
        #: What the second process need not report again.
        self.collection_problems: set[tuple[str, str]] = set()
        self.early_warnings: set[tuple[str, str, int]] = set()
        # xdist's controller may learn of a marker only when its tests have run.
        reporter = config.pluginmanager.get_plugin("terminalreporter")
        for reports in reporter.stats.values() if reporter else ():
            for report in reports:
                if isinstance(report, pytest.TestReport):
                    self.pytest_runtest_logreport(report)

    def pytest_runtest_logstart(self) -> None:
        self._start_up = self._start_up or time.monotonic() - self._started

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.collection_problems.add((report.nodeid, report.outcome))
            self._add_finding(report)

    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage, when: str) -> None:
        if when != "runtest":
            warning = warning_message
            self.early_warnings.add((str(warning.message), warning.filename, warning.lineno))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        plain, allow = split_label(report.nodeid)
        if allow:
            if report.failed or (report.skipped and hasattr(report, "wasxfail")):
                self._failed_on.add(plain)
            if report.when != "call":
                self._slowest_fixtures = max(self._slowest_fixtures, report.duration)
            elif not report.skipped:
                self._seconds[plain] = max(self._seconds.get(plain, 0), report.duration)
        elif allow is False:
            self._add_finding(report)
            self.ever_consulted |= getattr(report, "float64_ever_consulted", True)
            if (report.when == "call" and not report.skipped) or report.nodeid in self._findings:
                self.consulted[report.nodeid] = getattr(report, "float64_consulted", True)

    def _add_finding(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        fields = getattr(report, "float64_finding", None)
        if fields and (report.failed or report.skipped):  # and not one that is to be tried again
            found: Any = gravest([self._findings.get(report.nodeid), Finding(**fields)])
            if report.failed:
                self.accepted.discard(report.nodeid)
            elif report.nodeid not in self._findings:
                self.accepted.add(report.nodeid)
            self._findings[report.nodeid] = found

    def findings(self) -> dict[str, Finding]:
        """Return what float32 breaks, by id, the gravest first."""
        found = sorted(sorted(self._findings.items()), key=lambda x: gravity(x[1]), reverse=True)
        return {nodeid: x for nodeid, x in found if split_label(nodeid)[0] not in self._failed_on}

    def seconds(self) -> dict[str, float]:
        """Return each test's latest time with float64 on, the most recent last."""
        earlier = remembered_seconds(self._config)
        start_up = self._start_up or time.monotonic() - self._started
        overhead = max(earlier.get(OVERHEAD, 0), start_up, self._slowest_fixtures)
        latest = self._seconds | {OVERHEAD: overhead}
        return {key: value for key, value in earlier.items() if key not in latest} | latest

    def pytest_sessionfinish(self) -> None:
        # So that `--lf` and `--float64=off` stop a stall too.
        if self._seconds and hasattr(self._config, "cache"):
            seconds = list(self.seconds().items())
            self._config.cache.set(_CACHE_KEY, dict(seconds[-REMEMBERED_TIMES:]))
