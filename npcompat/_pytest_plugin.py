"""Runs pytest's tests under the policies that they ask for. `pytest_npcompat` starts it."""

import copy
import importlib.util
import sys
import unittest
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import pytest

from npcompat._policy import ENVIRONMENT_VARIABLE, PROCESS, _scope

_POLICIES = {"on": (True,), "off": (False,), "both": (True, False)}
_LABELS = {True: "float64_on", False: "float64_off"}
_POLICY = pytest.StashKey[bool]()


@contextmanager
def restored() -> Iterator[None]:
    """Undo whatever the block does to the flag, a scope that it never leaves included."""
    scope, allow, origin = _scope.get(), PROCESS.allow, PROCESS.origin
    try:
        yield
    finally:
        _scope.set(scope)
        PROCESS.allow, PROCESS.origin = allow, origin


@contextmanager
def _in_force(allow: bool | None) -> Iterator[None]:
    """Set the flag for the process and its children, since a scope would not reach threads."""
    if allow is None:
        yield
        return
    with restored(), pytest.MonkeyPatch.context() as patch:
        patch.setenv(ENVIRONMENT_VARIABLE, str(int(allow)))
        _scope.set(PROCESS)
        PROCESS.allow, PROCESS.origin = allow, "pytest"
        yield


def _marked_policies(mark: pytest.Mark) -> tuple[bool, ...]:
    """Return the policies that a marker names; none if it is malformed."""
    match [*mark.args, *mark.kwargs.values()]:
        case [bool(allow)] if mark.kwargs.keys() <= {"policy"}:
            return (allow,)
        case [str(choice)] if mark.kwargs.keys() <= {"policy"}:
            return _POLICIES.get(choice, ())
    return ()


def _twin(item: pytest.Item) -> pytest.Item | None:
    """Return a second item for the same test, if it is of a kind that pytest itself collects.

    Parametrising would miss unittest's tests, doctests, and marks on single parameters.
    """
    details: dict[str, Any]
    if isinstance(item, pytest.Function):
        details = {"originalname": item.originalname, "fixtureinfo": item._fixtureinfo}
        details["callspec"] = getattr(item, "callspec", None)
    elif isinstance(item, pytest.DoctestItem):
        details = {"runner": item.runner, "dtest": copy.copy(item.dtest)}
        details["dtest"].globs = dict(item.dtest.globs)
    else:
        return None
    parent: Any = item.parent
    twin = type(item).from_parent(parent, name=item.name, **details)
    twin.own_markers[:] = item.own_markers
    twin.keywords.update(item.keywords)
    return twin


def _assign(item: pytest.Item, allow: bool) -> None:
    """Give the item its policy, and put that in its id as pytest does for a parameter."""

    def labelled(text: str) -> str:
        label = _LABELS[allow]
        return f"{text[:-1]}-{label}]" if text.endswith("]") else f"{text}[{label}]"

    item.stash[_POLICY] = allow
    item.extra_keyword_matches.add(_LABELS[allow])
    node: Any = item
    if hasattr(node, "_nodeid"):
        node._nodeid = labelled(item.nodeid)
    else:  # pytest 9.2 and later
        node._id = node._id.parse(labelled(item.nodeid))
    # unittest finds a test's method by this name.
    if not issubclass(getattr(item, "cls", None) or object, unittest.TestCase):
        item.name = labelled(item.name)


def _exists(package: str) -> bool:
    try:
        return package in sys.modules or importlib.util.find_spec(package) is not None
    except ModuleNotFoundError:
        return False


class PolicyRunner:
    """The hooks that are registered only once an option or a marker has asked for a policy."""

    def __init__(self, config: pytest.Config, choice: str | None, packages: list[str]) -> None:
        self._policies = _POLICIES[choice] if choice else ()
        self._running: bool | None = None
        self._unchecked = list(packages)
        self._header = f"npcompat: float64 {choice or 'as marked'}"
        session = ExitStack()
        config.add_cleanup(session.close)
        session.enter_context(restored())
        if len(self._policies) == 1:
            # Then it can hold for imports and for parameters too.
            session.enter_context(_in_force(self._policies[0]))
        if packages:
            from npcompat._instrument import instrument

            self._header += f", instrumenting {', '.join(packages)}"
            try:
                session.callback(instrument(*packages).undo)
            except (RuntimeError, ValueError) as error:
                raise pytest.UsageError(f"--float64-packages: {error}") from error

    def _wanted(self, item: pytest.Item) -> tuple[bool, ...]:
        mark = item.get_closest_marker("float64")
        return self._policies if mark is None else _marked_policies(mark)

    def expand(self, item: pytest.Item) -> list[pytest.Item]:
        """Return one item for each policy that the test is to run under."""
        policies = self._wanted(item)
        if not policies or _POLICY in item.stash:
            return [item]
        copies = [item]
        if len(policies) > 1 and (twin := _twin(item)):
            copies.append(twin)
            for each in copies:
                # Without this mark, Hypothesis objects to a method that runs twice.
                each.add_marker(pytest.mark.parametrize((), []))
        for each, allow in zip(copies, policies, strict=False):
            _assign(each, allow)
        return copies

    def schedule(self, items: list[pytest.Item]) -> list[pytest.Item]:
        """Group the tests by policy, as each change of policy makes the fixtures anew."""
        # Expanded once more, for markers that a conftest.py has added since collection.
        expanded = [each for item in items for each in self.expand(item)]
        order = [None, True, False]
        return sorted(expanded, key=lambda item: order.index(item.stash.get(_POLICY, None)))

    def pytest_report_header(self) -> str:
        return self._header

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self._running = item.stash.get(_POLICY, None)
        with _in_force(self._running):
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        # No sooner, since collection may add to sys.path. A misspelt name would test nothing.
        while self._unchecked:
            if not _exists(package := self._unchecked.pop()):
                item.session.shouldstop = f"--float64-packages: no package named {package!r}"
                pytest.fail(item.session.shouldstop, pytrace=False)
        if (mark := item.get_closest_marker("float64")) is None:
            return
        if not (policies := _marked_policies(mark)):
            pytest.fail(
                "the float64 marker takes one of 'on', 'off', 'both', True and False, "
                f"not {(*mark.args, *mark.kwargs.items())}",
                pytrace=False,
            )
        if item.stash.get(_POLICY, None) not in policies:
            pytest.skip(f"marked to run with {_LABELS[policies[0]]} only")

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        if request.scope == "function":
            return (yield)
        # Tests share this fixture, so none may sway its set-up or tear-down, nor it them.
        allow, teardown = self._running, ExitStack()
        request.addfinalizer(teardown.close)
        try:
            with _in_force(allow):
                return (yield)
        finally:
            request.addfinalizer(lambda: teardown.enter_context(_in_force(allow)))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        with restored():
            return (yield)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> Generator[None, None, None]:
        try:
            return (yield)
        finally:
            if nextitem is not None and nextitem.stash.get(_POLICY, None) != self._running:
                # As at the end of the session, so that no value outlives its policy.
                item.session._setupstate.teardown_exact(None)
