"""npcompat's pytest plugin: the options, the marker and the fixture.

pytest loads this into every run, so it lives outside the package: a project that never asks for
a policy does not have NumPy imported ahead of its own conftest.py. `npcompat._pytest_plugin`
does the work, once asked.
"""

import re
from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from npcompat._pytest_plugin import PolicyRunner

_CHOICES = ("on", "off", "both")
_RUNNER = pytest.StashKey["PolicyRunner"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("npcompat", "testing with and without float64")
    about = "run tests with float64 on, off or both"
    group.addoption("--float64", choices=_CHOICES, help=about)
    parser.addini("float64", about)
    about = "packages whose `numpy` and operators follow the policy, separated by commas"
    group.addoption("--float64-packages", action="append", metavar="NAMES", help=about)
    parser.addini("float64_packages", about, type="args")


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # Ahead of conftest.py, which may import the packages.
    _read_options(early_config, vars(early_config.known_args_namespace))


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "float64(policy): run with float64 'on', 'off' or 'both'")
    if _RUNNER not in config.stash:
        _read_options(config, vars(config.option))


def _read_options(config: pytest.Config, options: dict[str, Any]) -> None:
    choice = options.get("float64") or config.getini("float64") or None
    if choice not in (*_CHOICES, None):
        raise pytest.UsageError(f"the float64 setting must be on, off or both, not {choice!r}")
    lists = options.get("float64_packages") or config.getini("float64_packages")
    packages = re.findall(r"[^\s,]+", " ".join(lists))
    if choice or packages:
        _start(config, choice, packages)


def _start(config: pytest.Config, choice: str | None, packages: list[str]) -> None:
    from npcompat._pytest_plugin import PolicyRunner

    config.stash[_RUNNER] = PolicyRunner(config, choice, packages)
    config.pluginmanager.register(config.stash[_RUNNER], "npcompat-policy")


def _runner(
    config: pytest.Config, nodes: Sequence[pytest.Item | pytest.Collector]
) -> "PolicyRunner | None":
    """Return the runner if an option, or a marker on one of these nodes, has asked for it."""
    if _RUNNER not in config.stash and any(node.get_closest_marker("float64") for node in nodes):
        # A project that declares a float64 marker of its own means something else by it.
        declared = [line for line in config.getini("markers") if re.match(r"float64\b", line)]
        marks = (mark for node in nodes for mark in node.iter_markers("float64"))
        if len(declared) == 1 or any(mark.args for mark in marks):
            _start(config, None, [])
    return config.stash.get(_RUNNER, None)


# The older style of wrapper, so that loading this cannot break a run under an old pytest.
@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    # Here and no later, so that the new ids can be selected by name, by -k and by --lf.
    outcome = yield
    if outcome.excinfo:
        return
    report = outcome.get_result()
    if runner := _runner(collector.config, report.result):
        report.result = [
            copy
            for node in report.result
            for copy in (runner.expand(node) if isinstance(node, pytest.Item) else [node])
        ]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if runner := _runner(config, items):
        items[:] = runner.schedule(items)


@pytest.fixture
def float64_allowed() -> Iterator[bool]:
    """Whether this test runs with float64 on. If the test changes that, it is restored."""
    from npcompat._policy import is_allow_float64
    from npcompat._pytest_plugin import restored

    with restored():
        yield is_allow_float64()
