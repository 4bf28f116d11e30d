"""Under `both`, each policy has a process of its own, and the run still looks like one."""

import json
import re
from xml.etree import ElementTree

import pytest

from tests.optional import require

BOTH = "--float64=both"
XDIST = ["-p", "xdist.plugin", "-n2"]

STATEFUL = {
    "lib": """
        import numpy as np

        EPS = np.finfo(float).eps
        calls = []

        def settles():
            return np.ones(1)[0] + EPS > 1
    """,
    "conftest": """
        import os, pytest, lib

        assert "IMPORTED" not in os.environ
        os.environ["IMPORTED"] = "1"

        @pytest.fixture
        def eps(value=lib.EPS):
            return value
    """,
    "test_a": """
        import pytest, npcompat as np, lib

        def test_constant():
            assert lib.settles()

        def test_conftest(eps):
            assert eps < 1e-10

        @pytest.mark.parametrize("x", [np.ones(1)], ids=["ones"])
        def test_parameter(x):
            assert x.dtype == np.default_float_type()

        @pytest.mark.parametrize("eps", [float(lib.EPS)], ids="{:.0e}".format)
        def test_id(eps): ...

        def test_state():
            lib.calls.append(1)
            assert lib.calls == [1]

        @pytest.mark.float64("both")
        def test_marked():
            assert lib.EPS.dtype == np.default_float_type()
    """,
}


def test_each_verdict_is_that_of_its_policy_alone(project):
    both = project(BOTH, "--float64-packages=lib", **STATEFUL)
    assert (len(both.passed), both.failed) == (11, ["test_conftest[float64_off]"]), both.output
    on, off = (project(f"--float64={x}", "--float64-packages=lib") for x in ("on", "off"))
    assert (set(both.passed), both.failed) == ({*on.passed, *off.passed}, on.failed + off.failed)


SELECTABLE = """
    import unittest, pytest, npcompat as np

    @pytest.fixture(autouse=True)
    def _consults():
        np.ones(1)

    def test_plain(): ...

    @pytest.mark.parametrize("n", [1, np.ones(1).itemsize])
    def test_sized(n): ...

    @pytest.mark.float64("off")
    def test_marked(): ...

    class TestOld(unittest.TestCase):
        def test_it(self): ...

    def documented():
        '''
        >>> 1
        1
        '''
"""


def test_every_id_that_is_listed_can_be_selected(project):
    listed = project(BOTH, "--doctest-modules", "--collect-only", "-q", test_a=SELECTABLE)
    ids = re.findall(r"^test_a.py::(\S+)", listed.output, re.MULTILINE)
    assert "11 tests collected" in listed.output
    assert project(BOTH, "--doctest-modules").check(11) == ids
    for some in ids[::2], ids[1::2], ids[-1:]:
        run = project(BOTH, "--doctest-modules", *(f"test_a.py::{name}" for name in some))
        assert run.check(len(some)) == some


def test_plain_ids_select_both_policies(project):
    names = ["test_plain", "test_sized[1]", "TestOld::test_it", "test_marked"]
    run = project(BOTH, *(f"test_a.py::{name}" for name in names), test_a=SELECTABLE)
    assert "test_sized[1-float64_off]" in run.check(7)
    project(BOTH, "-k", "test_sized[1]").check(2)
    project(BOTH, "--deselect=test_a.py::test_sized[1]").check(7)
    project("test_a.py::test_marked[float64_off]").check(1)


@pytest.mark.parametrize("name", ["test_sized[8-float64_off]", "test_marked[float64_on]"])
def test_an_id_that_does_not_exist_is_an_error(project, name):
    run = project(BOTH, f"test_a.py::{name}", test_a=SELECTABLE)
    assert run.status not in (0, 5)
    assert "not found" in run.output


def test_keywords_count_what_both_processes_leave_out(project):
    run = project(BOTH, "-k", "test_plain or test_marked", test_a=SELECTABLE)
    run.check(3)
    assert "3 passed, 6 deselected" in run.output


FAILING = """
    import warnings, npcompat as np

    def test_off(record_property):
        record_property("size", np.ones(1).itemsize)
        warnings.warn(f"took {np.ones(1).dtype}")
        print("printed in", np.ones(1).dtype)
        assert np.is_allow_float64()

    def test_off_too():
        assert np.is_allow_float64()

    def test_neither(tmp_path):
        (tmp_path / f"{np.ones(1).dtype}.txt").touch()
"""


def test_the_second_process_s_reports_are_this_run_s(project, tmp_path):
    run = project(
        BOTH, "--junitxml=out.xml", "-ojunit_family=legacy", "--basetemp=temp", test_a=FAILING
    )
    assert run.status == 1
    assert "2 failed, 4 passed, 2 warnings" in run.output
    assert "UserWarning: took float32" in run.output
    assert "printed in float32" in run.output
    assert run.output.count("test session starts") == 1
    xml = ElementTree.parse(tmp_path / "out.xml")
    assert len(xml.findall(".//testcase")) == 6
    assert [x.get("value") for x in xml.findall(".//property")] == ["8", "4"]
    assert {x.stem for x in tmp_path.glob("temp/**/*.txt")} == {"float32", "float64"}


def test_the_debugger_runs_in_the_second_process(project):
    run = project(BOTH, "--pdb", "test_a.py::test_off", test_a=FAILING, typed="p np.ones(1)\nc\n")
    assert "array([1.], dtype=float32)" in run.output
    assert run.failed == ["test_off[float64_off]"]
    assert "wrong:" not in run.output  # it stopped where it failed, and has no kind


def test_time_in_the_debugger_is_no_stall(project):
    project("--float64=on", test_a="import time, npcompat\ndef test_a():\n    npcompat.ones(1)")
    run = project("--float64=off", "--trace", "-ofloat64_patience=1", typed="time.sleep(2)\nc\n")
    assert "Stalled" not in run.output
    run.check(1)


def test_only_the_first_process_writes_and_clears_files(project):
    tests = """
        def test_a(pytestconfig, float64_allowed):
            for name in "xmlpath", "cacheclear", "debug":
                assert bool(pytestconfig.getoption(name)) == float64_allowed
            assert not pytestconfig.getoption("pastebin")
    """
    project(BOTH, "--junitxml=out.xml", "--cache-clear", "--debug=log", test_a=tests).check(2)


def test_xdist_s_controller_knows_what_failed_before_it_heard_of_a_marker(project):
    require("xdist")
    tests = "import pytest\n@pytest.mark.float64('both')\ndef test_a(float64_allowed): assert 0"
    run = project(*XDIST, "-n1", test_a=tests)
    assert len(run.failed) == 2
    assert "1 wrong" not in run.output


def test_maxfail_counts_both_policies(project):
    tests = "import pytest\n@pytest.mark.parametrize('n', [0, 1])\ndef test_a(n): assert 0"
    assert len(project(BOTH, "--maxfail=3", test_a=tests).failed) == 3


def test_maxfail_and_last_failed(project):
    assert project(BOTH, "-x", test_a=FAILING).failed == ["test_off[float64_off]"]
    run = project(BOTH, "--lf")
    assert (run.passed, run.failed) == ([], ["test_off[float64_off]"])
    mended = "import npcompat as np\ndef test_off(): assert not np.is_allow_float64()"
    assert project(BOTH, "--lf", test_a=mended).passed == ["test_off[float64_off]"]
    run = project(BOTH)
    assert run.failed == project(BOTH, "--lf").failed == ["test_off[float64_on]"]


def test_a_module_that_cannot_be_imported_off(project):
    tests = "import npcompat as np\nassert np.ones(1).dtype == 'f8'\ndef test_a(): ..."
    run = project(BOTH, "--float64-report=report.json", test_a=tests)
    assert (run.status, run.passed) == (2, ["test_a[float64_on]"])
    assert run.kinds == {"test_a.py": "error"}


def test_a_conftest_that_cannot_be_imported_off(project):
    conftest = "import npcompat as np\nassert np.is_allow_float64(), 'needs double'"
    run = project(BOTH, conftest=conftest, test_a="def test_a(): ...")
    assert run.status == 2
    assert "needs double" in run.output


def test_a_marker_imports_only_its_own_file_again(project):
    marked = "import pytest\n@pytest.mark.float64('both')\ndef test_a(float64_allowed): ..."
    other = "import npcompat as np\nassert np.is_allow_float64()\ndef test_b(): ..."
    project(test_a=marked, test_b=other).check(3)
    require("xdist")
    project(*XDIST).check(3)


def test_from_pytest_main(project, tmp_path):
    (tmp_path / "go.py").write_text(
        "import sys, pytest\nprint('launched')\nsys.exit(pytest.main(['-rA', '--float64=both']))"
    )
    run = project(launch=["go.py"], test_a=SELECTABLE)
    run.check(9)
    assert run.output.count("launched") == 1


@pytest.mark.parametrize(
    ("launch", "options"),
    [
        (["-m", "coverage", "run", "--source=lib", "-m", "pytest"], []),
        (["-m", "pytest"], ["-p", "pytest_cov.plugin", "--cov=lib", "--cov-fail-under=100"]),
        (["-m", "pytest"], ["-p", "pytest_cov.plugin", "--cov=lib", *XDIST]),
    ],
    ids=["coverage", "pytest-cov", "xdist"],
)
def test_coverage_counts_both_policies(project, tmp_path, launch, options):
    require("xdist"), require("pytest_cov")
    library = "def f(on):\n    if on:\n        return 1\n    return 2\n"
    tests = "import lib\ndef test_a(float64_allowed): lib.f(float64_allowed)"
    run = project(BOTH, *options, launch=launch, lib=library, test_a=tests)
    run.check(2)
    assert "Coverage failure" not in run.output
    data = require("coverage").CoverageData(tmp_path / ".coverage")
    data.read()
    assert sorted(data.lines(str(tmp_path / "lib.py"))) == [1, 2, 3, 4]


STALLING = {
    "lib": """
        import numpy as np

        def converge():
            x = np.ones(1)
            while (x + 1e-10)[0] == 1: pass
    """,
    "test_a": """
        import contextlib, itertools, os, time, lib, npcompat as np

        def test_loops():
            assert float(np.divide(1, 3)) == 1 / 3
            lib.converge()

        def test_heeds_no_signal():
            np.is_allow_float64() or sum(itertools.repeat(0))

        def test_dies():
            np.is_allow_float64() or os._exit(3)

        def test_swallows_it():
            with contextlib.suppress(BaseException):
                time.sleep(0 if np.is_allow_float64() else 60)

        def test_later(): ...
    """,
}
IMPATIENT = [BOTH, "--float64-packages=lib", "--float64-report=report.json", "-ofloat64_patience=1"]


@pytest.mark.parametrize("options", [[], XDIST], ids=["alone", "xdist"])
def test_stalls_and_crashes_end_one_test_only(project, options):
    require("xdist")
    run = project(*IMPATIENT, "--float64-accept=rounding", *options, **STALLING)
    places = {name: (x["kind"], x.get("file"), x.get("line")) for name, x in run.findings.items()}
    assert places == {
        "test_loops": ("stalls", "lib.py", 6),
        "test_heeds_no_signal": ("stalls", "test_a.py", 9),
        "test_swallows_it": ("stalls", "test_a.py", 16),
        "test_dies": ("error", None, None),
    }, run.output
    assert (run.status, len(run.passed), len(run.failed)) == (1, 6, 4)
    again = project(*IMPATIENT, "test_a.py::test_loops[float64_off]")
    assert again.kinds == {"test_loops": "stalls"}


@pytest.mark.parametrize("options", [[], XDIST], ids=["alone", "xdist"])
def test_off_alone_stops_a_stall_by_an_earlier_run_s_time(project, options):
    require("xdist")
    project("--float64=on", **STALLING).check(5)
    run = project(*IMPATIENT, "--float64=off", "-k", "loops or later", *options)
    assert (run.kinds, run.passed) == ({"test_loops": "stalls"}, ["test_later[float64_off]"])
    assert (run.findings["test_loops"]["file"], run.findings["test_loops"]["line"]) == ("lib.py", 6)


def test_an_excuse_does_not_depend_on_the_other_policy(project):
    tests = "import npcompat as np\ndef test_a(): assert float(np.divide(1, 3)) == 1 / 3 + 1e-9"
    both = project(BOTH, "--float64-accept=rounding", test_a=tests)
    assert (both.status, both.failed) == (1, ["test_a[float64_on]"])
    alone = project("--float64=off", "--float64-accept=rounding")
    assert both.excused == alone.excused == ["test_a[float64_off]"]


IDLE = {
    "lib": "import numpy\ndef ones(): return numpy.ones(1)",
    "test_a": "import lib\ndef test_uses(): lib.ones()\ndef test_idle(): ...",
}


@pytest.mark.parametrize("options", [[BOTH], ["--float64=off"], [BOTH, *XDIST]])
def test_no_idle_pass(project, options):
    require("xdist")
    run = project(*options, **IDLE)
    assert (run.status, run.failed) == (1, [])
    assert "--float64-packages" in run.output.rpartition("with float64 off")[2]
    run = project(*options, "--float64-packages=lib")
    assert run.status == 0
    assert "1 of 2 tests never consulted the policy" in run.output


def test_fixtures_and_child_processes_consult_for_their_tests(project):
    tests = """
        import subprocess, sys, pytest, npcompat as np

        @pytest.fixture(scope="module")
        def data():
            return np.ones(1)

        def test_first(data): ...
        def test_second(data): ...
        def test_idle(): ...

        def test_child():
            subprocess.check_call([sys.executable, "-c", "import npcompat; npcompat.ones(1)"])
    """
    run = project("--float64=off", "-vv", test_a=tests)
    assert "1 of 4 tests never consulted the policy\n  test_a.py::test_idle[" in run.output


def test_accepted_kinds_pass_the_run(project, tmp_path):
    tests = """
        import npcompat as np

        def test_rounding():
            assert float(np.divide(1, 3)) == 1 / 3

        def test_dtype():
            assert np.ones(1).dtype == "f8"
    """
    files = {"test_a": tests, "pytest.ini": "[pytest]\nfloat64_accept = rounding dtype"}
    run = project(BOTH, "--float64-report=out/report.json", **files)
    assert (run.status, len(run.excused)) == (0, 2)
    assert len(json.loads((tmp_path / "out/report.json").read_text())["tests"]) == 2
    run = project("--float64=off", "--float64-accept=rounding")
    assert (run.status, run.failed) == (1, ["test_dtype[float64_off]"])
