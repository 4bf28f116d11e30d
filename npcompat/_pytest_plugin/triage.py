"""In a process with float64 off: puts a finding on each failure, and excuses the accepted kinds."""

import re
import sys
from collections.abc import Generator
from dataclasses import replace
from typing import Any

import pytest

from npcompat._pytest_plugin.blocks import Shared
from npcompat._pytest_plugin.findings import MILD, Finding, first_line, gravity
from npcompat._pytest_plugin.judging import cut_short, doctest_finding, finding_of
from npcompat._pytest_plugin.recompiling import Recompiler
from npcompat._pytest_plugin.selection import POLICY
from npcompat._pytest_plugin.settings import Settings
from npcompat._pytest_plugin.sources import Sources, entries


class Triage:
    def __init__(self, config: pytest.Config, settings: Settings, sources: Sources) -> None:
        self._accept, self._sources = settings.accept, sources
        shared = Shared(sources)
        self._held, self._recompiler = shared.held, Recompiler(config, shared)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            if isinstance(item, pytest.Function) and item.module:
                self._sources.add_test_module(vars(item.module))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None]:
        if POLICY in item.stash:
            if isinstance(item, pytest.Function):
                self._recompiler.prepare(item.module)
            elif isinstance(item, pytest.DoctestItem):
                vars(item.runner).update(continue_on_failure=True)
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, object, object]:
        # A fixture may hand the test a helper from a conftest.py.
        self._recompiler.prepare(sys.modules.get(getattr(fixturedef.func, "__module__", "")))
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None]:
        __tracebackhide__ = True
        self._held.clear()
        yield
        if self._held:
            error: Any = max(self._held, key=lambda x: gravity(vars(x)["float64_checked"].finding))
            self._held.clear()
            raise error

    # Outside pytest's own wrapper, so that what it has made of an `xfail` marker is seen.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        report = yield
        if not report.failed or POLICY not in item.stash:
            return report
        finding = self._finding(item, call.excinfo.value) if call.excinfo else None
        finding = finding or Finding("error", first_line(report.longrepr))
        if call.when != "call" and finding.kind in ("wrong", *MILD):
            finding = replace(
                finding, kind="error", message=f"an assertion failed in {call.when}", tolerance=None
            )
        report.float64_finding = vars(finding)
        place = f" ({self._sources.short(finding.file)}:{finding.line})" if finding.file else ""
        verdict = f"{finding.kind}: {finding.message}{place}"
        if finding.kind in self._accept:
            report.outcome, report.wasxfail = "skipped", f"float64 off, {verdict}"
        elif hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection("float64 off", verdict)
        return report

    def _finding(self, item: pytest.Item, error: BaseException) -> Finding | None:
        if isinstance(item, pytest.DoctestItem) and (
            found := doctest_finding(error, self._sources)
        ):
            return found
        ours = [x for x in entries(error.__traceback__) if self._sources.is_test_frame(x.tb_frame)]
        # A conftest.py's hooks are on the stack too, and have nothing left to check.
        ours = [x for x in ours if not x.tb_frame.f_code.co_name.startswith("pytest_")]
        finding = finding_of(error, ours[0] if ours else None, self._sources)
        if ours and re.match(r"(async)?(setUp|tearDown)", ours[0].tb_frame.f_code.co_name, re.I):
            return cut_short(finding, "the test")
        return finding

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, Any, Any]:
        report = yield
        if report.failed:
            error = report.call.excinfo.value
            finding = finding_of(error.__cause__ or error, None, self._sources)
            kind = "stalls" if finding.kind == "stalls" else "error"
            report.float64_finding = vars(replace(finding, kind=kind))
        return report
