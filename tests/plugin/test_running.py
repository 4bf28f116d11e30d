"""Options, markers and fixtures: each test runs under the policy in its id."""

import json
import re
import textwrap
from pathlib import Path

import pytest

from tests.optional import require

# Every test in a file that begins with this checks that it runs under the policy in its id.
HONEST = """
import pytest
import npcompat as np

@pytest.fixture(autouse=True)
def _honest(request):
    assert np.is_allow_float64() == ("float64_off" not in request.node.nodeid)
"""


def honest(body):
    return HONEST + textwrap.dedent(body)


def test_installed_and_not_asked_it_does_nothing(project):
    run = project(
        env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "", "PYTEST_PLUGINS": ""},
        conftest="""
            import os, sys
            assert "npcompat" not in sys.modules
            os.environ["NPCOMPAT_ALLOW_FLOAT64"] = "0"
        """,
        test_a="""
            import npcompat as np

            def test_z(pytestconfig):
                assert pytestconfig.pluginmanager.has_plugin("npcompat")
                assert not pytestconfig.pluginmanager.has_plugin("npcompat-policy")
                assert not np.is_allow_float64()
        """,
    )
    assert run.check(1) == ["test_z"]


def test_a_project_s_own_float64_marker_does_not_wake_it(project):
    run = project(
        test_a="""
            import sys, pytest

            @pytest.mark.float64
            def test_a():
                assert "numpy" not in sys.modules
        """,
        **{"pytest.ini": "[pytest]\nmarkers = float64: needs a GPU with doubles"},
    )
    assert run.check(1) == ["test_a"]


PLAIN = honest("""
    def test_a(float64_allowed):
        assert np.ones(1).dtype == ("f8" if float64_allowed else "f4")

    @pytest.mark.parametrize("n", [1])
    def test_b(n):
        assert n == 1
""")
ON, OFF = ([f"test_a[float64_{x}]", f"test_b[1-float64_{x}]"] for x in ("on", "off"))


@pytest.mark.parametrize(
    ("setting", "arguments", "expected"),
    [
        ("", ["--float64=on"], ON),
        ("", ["--float64", "both"], ON + OFF),
        ("float64 = off", [], OFF),
        ("float64 = both", ["--float64=off"], OFF),
        ("addopts = --float64=both", ["-k", "float64_off"], OFF),
        ("float64 = both", [f"test_a.py::{OFF[1]}"], OFF[1:]),
    ],
)
def test_the_option_and_its_twin(project, setting, arguments, expected):
    files = {"test_a": PLAIN, "pytest.ini": f"[pytest]\n{setting}"}
    run = project(*arguments, env={"NPCOMPAT_ALLOW_FLOAT64": "0"}, **files)
    assert run.check(len(expected)) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--float64=maybe"], "invalid choice: 'maybe'"),
        (["-o", "float64=maybe"], "on, off or both, not 'maybe'"),
        (["--float64-packages=numpy"], "numpy cannot be instrumented"),
        (["--float64-packages=json"], "json is already imported"),
        (["--float64-packages=misspelt"], "no package named 'misspelt'"),
        (["--float64=both", "--float64-keep=misspelt"], "--float64-keep misspelt matches nothing"),
        (["--float64-keep=test_a:misspelt"], "defines no function or class misspelt"),
        (["--float64-keep=a:b:c"], "--float64-keep"),
        (["--float64-accept=wrong"], "takes rounding and dtype, not 'wrong'"),
        (["--float64-report=."], "is a folder"),
        (["--float64=both", "-ofloat64_patience=soon"], "seconds above zero, not 'soon'"),
    ],
)
def test_bad_settings(project, arguments, message):
    run = project(*arguments, test_a=PLAIN)
    assert run.status != 0
    assert message in run.output
    assert not run.passed
    assert "Traceback" not in run.output


@pytest.mark.parametrize("arguments", [[], ["--float64=both"]])
def test_markers_win_wherever_they_are(project, arguments):
    run = project(
        *arguments,
        conftest="""
            def pytest_collection_modifyitems(items):
                import pytest
                for item in items:
                    if "late" in item.name:
                        item.add_marker(pytest.mark.float64("off"))
        """,
        test_a=honest("""
            @pytest.mark.float64(False)
            class TestClass:
                def test_inherited(self): ...

                @pytest.mark.float64(policy="both")
                def test_closest(self): ...

            @pytest.mark.parametrize("n", [pytest.param(1, marks=pytest.mark.float64("on"))])
            def test_parameter(n): ...

            def test_late(): ...
        """),
    )
    assert run.check(5) == [
        "TestClass::test_closest[float64_on]",
        "test_parameter[1-float64_on]",
        "TestClass::test_inherited[float64_off]",
        "TestClass::test_closest[float64_off]",
        "test_late[float64_off]",
    ]


def test_a_bad_marker_is_an_error_of_its_test_alone(project):
    forms = ["", "('no')", "(None)", "('on', 'off')", "(allow=True)"]
    tests = "".join(f"@pytest.mark.float64{x}\ndef test_{n}(): ...\n" for n, x in enumerate(forms))
    run = project(test_a=honest(f"{tests}def test_good(): ..."))
    assert (run.passed, len(run.failed)) == (["test_good"], len(forms))
    assert "takes one of 'on', 'off', 'both', True and False, not ('no',)" in run.output


FIXTURES = honest("""
    def made_under_one_policy():
        allowed = np.is_allow_float64()
        yield np.ones(1)
        assert np.is_allow_float64() == allowed

    SCOPES = ["session", "package", "module", "class"]
    for scope in SCOPES:
        globals()[scope] = pytest.fixture(made_under_one_policy, scope=scope, name=scope)

    @pytest.fixture(scope="module", params=[1, 2])
    def meddling():
        np.set_allow_float64(not np.is_allow_float64())
        yield
        np.set_allow_float64(not np.is_allow_float64())

    class TestShared:
        @pytest.mark.parametrize("scope", SCOPES)
        def test_it(self, meddling, scope, request):
            assert request.getfixturevalue(scope).dtype == np.default_float_type()
            np.set_allow_float64(not np.is_allow_float64())
""")


def test_shared_fixtures_belong_to_one_policy(project):
    project("--float64=both", test_a=FIXTURES).check(16)


def test_shared_fixtures_under_another_plugin_s_order(project):
    conftest = """
        import random, pytest

        @pytest.hookimpl(wrapper=True)
        def pytest_collection_modifyitems(items):
            yield
            random.Random(0).shuffle(items)
    """
    project("--float64=both", test_a=FIXTURES, conftest=conftest).check(16)


def test_a_session_fixture_is_made_once_for_each_policy(project):
    conftest = """
        import pytest

        @pytest.fixture(scope="session", autouse=True)
        def server():
            print("starting the server")
    """
    run = project("--float64=both", conftest=conftest, test_a=PLAIN, test_b=PLAIN)
    run.check(8)
    assert run.output.count("starting the server") == 2
    marked = "import pytest\n@pytest.mark.float64('on')\ndef test_a(): ..."
    run = project(test_b=marked)
    assert run.check(3) == ["test_a", "test_b[1]", "test_a[float64_on]"]
    assert run.output.count("starting the server") == 2


def test_threads_and_processes_follow(project):
    project(
        "--float64=both",
        test_a=honest("""
            import subprocess, sys
            from concurrent.futures import ThreadPoolExecutor

            def test_a(float64_allowed):
                with ThreadPoolExecutor() as pool:
                    assert pool.submit(np.is_allow_float64).result() == float64_allowed
                code = "import npcompat; exit(npcompat.is_allow_float64())"
                assert subprocess.call([sys.executable, "-c", code]) == float64_allowed
        """),
    ).check(2)


def test_a_single_policy_holds_for_imports_too(project):
    conftest = "import npcompat as np\nassert np.ones(1).dtype == 'f4'"
    project("--float64=off", conftest=conftest, test_a=PLAIN).check(2)


@pytest.mark.parametrize(
    ("arguments", "mark", "fixture"),
    [
        (["--float64=on"], "", ""),
        ([], "@pytest.mark.float64(True)", ""),
        ([], "", "float64_allowed"),
    ],
)
def test_a_changed_flag_is_restored_even_after_a_failure(project, arguments, mark, fixture):
    run = project(
        *arguments,
        test_a=honest(f"""
            def test_careless({fixture}):
                np.set_allow_float64(False)
                np.allow_float64(False).__enter__()
                assert False

            def test_next(): ...

            {mark}
            def test_last(): ...
        """),
    )
    assert (len(run.failed), len(run.passed)) == (1, 2), run.output


def test_unittest_and_doctests_run_under_both(project):
    run = project(
        "--float64=both",
        "--doctest-modules",
        test_a=honest('''
            import unittest

            class TestOld(unittest.TestCase):
                @classmethod
                def setUpClass(cls):
                    cls.data = np.ones(1)

                def test_it(self):
                    self.assertEqual(self.data.dtype, np.default_float_type())

            def documented():
                """
                >>> np.ones(1).dtype
                dtype('float64')
                """
        '''),
    )
    assert run.failed == ["test_a.documented[float64_off]"], run.output
    assert len(run.passed) == 3
    assert "TestOld::test_it[float64_off]" in run.passed


def test_hypothesis_methods(project):
    project(
        *["--float64=both", "-p", "_hypothesis_pytestplugin"],
        test_a=honest("""
            from hypothesis import given, strategies

            class TestProperty:
                @given(strategies.booleans())
                def test_it(self, flag): ...
        """),
    ).check(2)


def test_last_failed_reruns_one_policy(project):
    first = project("--float64=both", test_a=honest("def test_a(): assert np.is_allow_float64()"))
    again = project("--float64=both", "--lf")
    assert (again.passed, again.failed) == ([], first.failed) == ([], ["test_a[float64_off]"])


PACKAGE = {
    "solver/__init__.py": """
        import numpy

        def ramp(n):
            if n > 100:
                return None
            return numpy.arange(n) / 2
    """,
    "conftest": "import solver",
    "test_solver": honest("""
        import solver

        def test_ramp():
            assert solver.ramp(3).dtype == np.default_float_type()
            assert (np.arange(3) / 2).dtype == "f8"
    """),
}


@pytest.mark.parametrize("option", ["--float64-packages=solver", "-ofloat64_packages=solver"])
def test_packages_are_instrumented_before_a_conftest_imports_them(project, option):
    project("--float64=both", option, **PACKAGE).check(2)
    assert project("--float64=both").failed == ["test_ramp[float64_off]"]


def test_tests_inside_the_package_keep_their_assertion_messages(project):
    inside = """
        import numpy

        def test_inside():
            expected = "nothing"
            assert (numpy.arange(3) / 2).dtype.name == expected
    """
    files = {**PACKAGE, "solver/test_inside.py": inside}
    run = project("--float64=off", "--float64-packages=solver, test_solver", "solver", **files)
    assert "assert 'float32' == 'nothing'" in run.output
    assert "assert 'float64' == 'nothing'" in project("--float64=off", "solver").output


def test_with_xdist_and_coverage(project, tmp_path):
    require("xdist"), require("pytest_cov")
    project(
        *["--float64=both", "--float64-packages=solver", "-p", "xdist.plugin", "-n2"],
        *["-p", "pytest_cov.plugin", "--cov=solver", "--cov-report=json"],
        test_a=FIXTURES,
        **PACKAGE,
    ).check(18)
    [covered] = json.loads((tmp_path / "coverage.json").read_text())["files"].values()
    assert (covered["executed_lines"], covered["missing_lines"]) == ([2, 4, 5, 7], [6])


def test_the_example_in_the_docs(project):
    page = (Path(__file__).parents[2] / "docs" / "testing.md").read_text(encoding="utf-8")
    project(test_docs=re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]).check(3)


KEPT = {
    "lib": """
        import numpy as np

        def gap(t):
            return (np.ones(1) * t + 30 - t)[0]

        def ones():
            return np.ones(1)
    """,
    "test_a": """
        import lib

        def test_gap():
            assert lib.gap(1.7e9) == 30

        def test_rest():
            assert lib.ones().dtype == "f4"
    """,
}


@pytest.mark.parametrize("option", ["--float64-keep=lib:gap", "-ofloat64_keep=lib:gap"])
def test_a_kept_function_stays_in_double(project, option):
    options = ["--float64=off", "--float64-packages=lib"]
    assert project(*options, **KEPT).failed == ["test_gap[float64_off]"]
    project(*options, option).check(2)
