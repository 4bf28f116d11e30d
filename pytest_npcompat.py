"""npcompat's pytest plugin: the options, the marker and the fixture.

pytest loads this into every run, so it lives outside the package: a project that never asks for
a policy does not have NumPy imported ahead of its own conftest.py. `npcompat._pytest_plugin`
does the work, once asked.
"""

import argparse
import os
import re
import sys
from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from npcompat._pytest_plugin import Plugin

_PLUGIN = pytest.StashKey["Plugin"]()
# The environment and sys.path before any conftest.py or test has changed them.
_AT_START = pytest.StashKey[tuple[dict[str, str], list[str]]]()

# The options that take names and have a twin in the ini file.
_LISTS = {
    "float64_packages": "packages whose `numpy` and operators follow the policy",
    "float64_keep": "MODULE or MODULE:FUNCTION to keep in double while float64 is off",
    "float64_accept": "kinds of failure to expect while float64 is off: rounding, dtype",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("npcompat", "testing with and without float64")
    about = "run tests with float64 on, off or both"
    group.addoption("--float64", choices=("on", "off", "both"), help=about)
    parser.addini("float64", about)
    for name, about in _LISTS.items():
        option = "--" + name.replace("_", "-")
        group.addoption(option, action="append", metavar="A,B", help=about)
        parser.addini(name, about, type="args")
    about = "write the kind of each failure with float64 off to this file, as JSON"
    group.addoption("--float64-report", metavar="FILE", help=about)
    about = "seconds, beyond ten times its time with float64 on, after which a test stalls"
    parser.addini("float64_patience", about, default="5")
    group.addoption("--float64-job", help=argparse.SUPPRESS)


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # Ahead of conftest.py, which may import the packages.
    _start_if_asked(early_config, early_config.known_args_namespace)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "float64(policy): run with float64 'on', 'off' or 'both'")
    if _AT_START not in config.stash:
        _start_if_asked(config, config.option)


def _start_if_asked(config: pytest.Config, options: argparse.Namespace) -> None:
    config.stash[_AT_START] = dict(os.environ), list(sys.path)
    asked = [value for name, value in vars(options).items() if name in ("float64", *_LISTS)]
    asked += [options.float64_report, options.float64_job]
    if any(asked) or any(map(config.getini, ("float64", *_LISTS))):
        _start(config, options)


def _start(config: pytest.Config, options: argparse.Namespace) -> "Plugin":
    from npcompat._pytest_plugin import Plugin

    config.stash[_PLUGIN] = Plugin(config, options, *config.stash[_AT_START])
    return config.stash[_PLUGIN]


def _start_if_marked(
    config: pytest.Config, nodes: Sequence[pytest.Item | pytest.Collector]
) -> "Plugin | None":
    """Return the plugin if an option, or a marker on one of these nodes, has asked for it."""
    if _PLUGIN not in config.stash and any(node.get_closest_marker("float64") for node in nodes):
        # A project that declares a float64 marker of its own means something else by it.
        declared = [line for line in config.getini("markers") if re.match(r"float64\b", line)]
        marks = (mark for node in nodes for mark in node.iter_markers("float64"))
        if len(declared) == 1 or any(mark.args for mark in marks):
            _start(config, config.option)
    return config.stash.get(_PLUGIN, None)


# The hooks below may be under way when a marker starts the plugin, too late for it to join them.
# The wrappers are in the older style, so that loading this cannot break a run under an old pytest.


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    # Here and no later, so that the new ids can be selected by name, by -k and by --lf.
    outcome = yield
    if outcome.excinfo:
        return
    report = outcome.get_result()
    if plugin := _start_if_marked(collector.config, report.result):
        plugin.selection.collected(report.result)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if plugin := _start_if_marked(config, items):
        plugin.selection.schedule(items)


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    # xdist's controller collects nothing, so it learns of markers from its workers.
    if (told := getattr(node, "workeroutput", {}).get("float64")) is not None:
        plugin = node.config.stash.get(_PLUGIN, None) or _start(node.config, node.config.option)
        plugin.selection.files_elsewhere.update(told)


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_runtestloop(session: pytest.Session) -> Generator[None, Any, None]:
    # The innermost wrapper, so that pytest-cov's report includes the second run.
    outcome = yield
    if not outcome.excinfo and (plugin := session.config.stash.get(_PLUGIN, None)):
        try:
            plugin.finish(session)
        except BaseException as error:
            outcome.force_exception(error)


@pytest.fixture
def float64_allowed() -> Iterator[bool]:
    """Whether this test runs with float64 on. If the test changes that, it is restored."""
    from npcompat._policy import is_allow_float64
    from npcompat._pytest_plugin import restored

    with restored():
        yield is_allow_float64()
