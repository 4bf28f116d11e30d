"""Keeps each test, and the fixtures that it shares, under its policy."""

from collections.abc import Generator
from contextlib import ExitStack

import pytest

from npcompat._pytest_plugin.flag import in_force, restored
from npcompat._pytest_plugin.selection import POLICY, marked_policies


class Running:
    def __init__(self) -> None:
        self._allow: bool | None = None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self._allow = item.stash.get(POLICY, None)
        with in_force(self._allow):
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if (mark := item.get_closest_marker("float64")) and not marked_policies(mark):
            pytest.fail(
                "the float64 marker takes one of 'on', 'off', 'both', True and False, "
                f"not {(*mark.args, *mark.kwargs.items())}",
                pytrace=False,
            )

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        if request.scope == "function":
            return (yield)
        # Tests share this fixture, so none may sway its set-up or tear-down, nor it them.
        allow, teardown = self._allow, ExitStack()
        request.addfinalizer(teardown.close)
        try:
            with in_force(allow):
                return (yield)
        finally:
            request.addfinalizer(lambda: teardown.enter_context(in_force(allow)))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None]:
        with restored():
            return (yield)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> Generator[None]:
        try:
            return (yield)
        finally:
            if nextitem is not None and nextitem.stash.get(POLICY, None) != self._allow:
                # Tests with no policy may have changed the flag, so their fixtures end here.
                item.session._setupstate.teardown_exact(None)
