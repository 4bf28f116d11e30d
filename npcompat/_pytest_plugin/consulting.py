"""Notes on each report whether the test consulted the policy."""

from collections.abc import Generator
from typing import Any

import pytest

from npcompat._pytest_plugin.flag import Witness


class Consulting:
    def __init__(self, witness: Witness) -> None:
        self._witness, self._count_before = witness, 0
        self._consulting_fixtures: set[str] = set()

    def pytest_runtest_logstart(self) -> None:
        self._count_before = self._witness.count()

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        before = self._witness.count()
        try:
            return (yield)
        finally:
            # A shared fixture is made once, on behalf of all of its tests.
            if self._witness.count() > before and request.scope != "function":
                self._consulting_fixtures.add(str(request.fixturename))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report, count = (yield), self._witness.count()
        shares = self._consulting_fixtures.intersection(getattr(item, "fixturenames", ()))
        report.float64_consulted = count > self._count_before or bool(shares)
        # A constant that was made at import counts for the run, though for no test.
        report.float64_ever_consulted = count > 0
        return report
