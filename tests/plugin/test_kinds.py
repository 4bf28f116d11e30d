"""Each way of writing a failure gets its kind. One run under both policies serves every test."""

import re
import textwrap

import pytest

from tests.plugin.runs import run_pytest

LIBRARY = """
import dataclasses
import numpy as np

def pick(on, off):
    return np.array(on if np.ones(1).dtype.itemsize == 8 else off)[()]

def third(n=()):
    return np.ones(n) / 3

def lost(x):
    x = np.array(x, dtype=float)
    return (x + 1) - 1 - x

def misfit(x):
    return abs(lost(x)).max()

def factor():
    return np.linalg.cholesky(np.array([[1, 1], [1, 1 + 1e-10]]))

def insists():
    assert abs(float(third()) - 1 / 3) < 1e-12

def lib_assert_equal(a, b):
    assert a == b

@dataclasses.dataclass
class Point:
    name: str
    x: float
"""
HELPERS = """
import numpy as np

def check_two(first, second):
    np.testing.assert_allclose(first, 1 / 3, rtol=1e-12)
    np.testing.assert_allclose(second, 1)

def checked(x):
    np.testing.assert_allclose(x, 1 / 3, rtol=1e-12)
    return x
"""
HEADER = """
import math, sys, unittest
import numpy as np, pytest
from numpy.testing import *
from numpy.testing import assert_array_almost_equal as aae
from pytest import approx
import npcompat
from helpers import check_two, checked
from lib import Point, factor, insists, lib_assert_equal, lost, misfit, pick, third

T = 1 / 3
TINY = np.array([1e-9, 2e-9])
case = unittest.TestCase()

def near_eq(a, b):
    return abs(a - b) < 1e-15

def is_third(a):
    if a > 1:
        return False
    return math.isclose(a, T)

def gap(a, b):
    return np.abs(a - b).max()

def rounds():
    assert_allclose(third(), T, rtol=1e-12)
"""
# In these, `x` is a third, `bad` is 1 or 1.5, and `noise` is 1e-17 or 4e-8.
CASES = {
    "rounding": [
        "assert_allclose(x, T, rtol=1e-12)",
        "assert_allclose(actual=third(3), desired=[T] * 3, rtol=0, atol=1e-14)",
        "aae(third(2), [T, T], 12)",
        "assert_almost_equal(float(x), T, decimal=12)",
        "assert_approx_equal(x, T, significant=12)",
        "assert_array_equal(third(2), np.full(2, T))",
        "assert_equal({'a': [float(x), 'b']}, {'a': [T, 'b']})",
        "assert_array_almost_equal_nulp(np.float64(x), T)",
        "assert_array_less(abs(third(2) - np.full(2, T)), 1e-14)",
        "assert_(np.allclose(float(x), T, 1e-12, 0))",
        "npcompat.testing.assert_close(float(x), np.float64(T))",
        "assert float(x) == approx(T, rel=1e-12)",
        "assert approx({'a': T}, abs=1e-12) == {'a': float(x)}",
        "assert third(2).tolist() == approx([T, T], rel=1e-12)",
        "assert np.allclose(third(2), [T, T], rtol=1e-12, atol=0)",
        "assert np.isclose(third(2), [T, T], rtol=1e-12, atol=0).all()",
        "assert math.isclose(x, T)",
        "assert math.isclose(noise, 0, abs_tol=1e-12)",
        "assert float(x) == T",
        "assert abs(float(x) - T) < 1e-12",
        "assert 1e-12 > np.abs(third(2) - np.full(2, T)).max()",
        "assert not np.any(abs(third(2) - np.full(2, T)) > 1e-12)",
        "assert all(abs(float(y) - T) < 1e-12 for y in third(3))",
        "assert max(abs(float(y) - T) for y in third(3)) < 1e-12",
        "error = np.linalg.norm(third(2) * 1e6 - np.full(2, T) * 1e6)\nassert error < 1e-6",
        "ok = math.isclose(x, T)\nassert ok",
        "assert float(x) == -T or float(x) == T",
        "assert x > 0 and float(x) == T",
        "assert T - 1e-12 < float(x) < T + 1e-12",
        "assert noise < 1e-12",
        "assert -noise >= -1e-12",
        "assert_allclose(pick([1, 0.0], [1, 4e-8]), [1, 0], atol=1e-12)",
        "assert_allclose(pick([1, 1e-3], [1, 1.0002e-3]), [1, 1e-3])",
        "assert near_eq(float(x), T)",
        "assert Point('a', float(x)) == Point('a', T)",
        "case.assertAlmostEqual(T, float(x), places=12)",
        "case.assertAlmostEqual(0, noise, delta=1e-12)",
        "case.assertEqual([T], [float(x)])",
        "case.assertLess(abs(float(x) - T), 1e-12)",
        "case.assertTrue(math.isclose(x, T))",
        "check_two(x, 1)\nrounds()",
        "for _ in range(3):\n    with np.errstate(all='raise'):\n        rounds()",
        "rounds()\nif x.dtype == 'f4':\n    pytest.skip()",
        "return rounds()",
        "assert is_third(x)",
        "y = z = checked(x)\nassert y is z is x",
        "lib_assert_equal(float(x), T)",
        "assert gap(third(2) * 1e6, np.full(2, T * 1e6)) < 1e-6",
        "y = third(2) * 1e3 - np.full(2, T * 1e3)\nerror = abs(y).max()\nassert error < 1e-9",
        "y = pick([1.0, -1.0], [1.0000001, -1.0])\nassert abs(np.mean(y - 0.0)) < 1e-12",
        "assert pick(1.0, 0.9999999) >= 1.0 - 1e-12",
        "assert abs(x - x) < 1e-80",
        "assert_allclose(noise, math.cos(math.pi / 2), atol=1e-12)",
        "assert misfit([0.1, 0.7]) < 1e-15",
        "assert round(float(x) - T, 10) == 0",
        "r = lost([0.1, 0.7])\nassert abs(r[0]) < 1e-15\nassert all(abs(y) < 1e-15 for y in r)",
        "tol = 1e-12\nassert noise == approx(0, 1e-9, abs=tol)",
        "y = np.array([0.1, 0.7])\nr = lost(y)\nerror = np.linalg.norm(r)\nassert error < 1e-15",
        "aae(pick([3, 4.5e-5], [3, 4.3e-5]), [3, 4.5e-5])",
        "assert 3e3 == approx(pick([3e3, 3e3], [3000.1, 2999.9]))",
        "assert pick([T, np.nan], [T, np.nan]).tolist() == approx([T, np.nan], 1e-12, nan_ok=True)",
        "assert [float(x), bad] == [approx(T, rel=1e-12), approx(1, abs=1)]",
    ],
    "dtype": [
        "assert x.dtype == np.float64",
        "assert x.dtype == float",
        "assert x.dtype == 'f8'",
        "assert x.dtype.name == 'float64'",
        "assert x.dtype in (np.float64, np.complex128)",
        "assert type(x) is np.float64",
        "assert isinstance(x, float)",
        "assert np.issubdtype(x.dtype, np.float64)",
        "assert third(3).nbytes == 24",
        "assert x.dtype.char == 'd'",
        "assert np.finfo(x.dtype).eps < 1e-10",
        "assert npcompat.finfo(float).eps == 2.0**-52",
        "assert repr(third(1) * 3) == 'array([1.])'",
        "assert_equal(x.dtype, np.dtype(float))",
        "assert_array_equal(third(2) * 3, np.ones(2), strict=True)",
        "case.assertIsInstance(x, float)",
        "rounds()\ncase.assertEqual(x.dtype, np.float64)",
    ],
    "wrong": [
        "assert_allclose(bad, 1)",
        "assert_allclose(pick(1.0, 1.001), 1)",
        "assert_allclose(pick(1.0, np.nan), 1)",
        "assert_allclose(pick(1e300, np.inf), 1e300)",
        "assert_allclose(pick(1e-50, 0.0), 1e-50)",
        "assert_allclose(pick(1e-9, 2e-9), 1e-9)",
        "assert_allclose(pick([1e6, 1e-3], [1e6, 2e-3]), [1e6, 1e-3])",
        "assert_allclose(pick([1e8, 0.0], [1e8, 5.5]), [1e8, 0])",
        "assert_allclose(pick([1, 1e-9], [1, 0.0]), [1, 1e-9])",
        "assert_allclose(pick([T], [[T]]), [T], rtol=1e-12)",
        "assert_allclose(pick(100_000.0, 100_001.0), 100_000)",
        "assert_array_equal(third(2) * 3 * bad, np.ones(2), strict=True)",
        "assert np.allclose(pick([T, 1], [T, np.nan]), pick([T, 1], [T + 1e-7, np.nan]), 0, 0)",
        "assert float(pick(1e-9, 0.0)) == approx(1e-9)",
        "assert abs(float(pick(1e-9, 0.0)) - 1e-9) < 1e-15",
        "error = abs(pick(1e-9, 2e-9) - 1e-9)\nassert error < 1e-15",
        "assert abs(pick(1.0, 1 + 1e-7) - 1) / 1e-7 < 1e-3",
        "assert pick(1e-25, 1e-7) < 1e-20",
        "assert pick(0.0, 0.01) < 1e-12",
        "assert pick(1e-50, 0.0) > 0",
        "assert pick(1e-9, -1e-9) >= 0",
        "assert pick(1e-11, 0.0) >= 1e-12",
        "assert pick(1 + 1e-10, 1.0) > 1",
        "assert pick(1 + 1e-10, 1.0) != 1",
        "assert pick(1 - 1e-9, 1 + 1e-7) < pick(1.0, 1.0)",
        "assert pick(1_000_000, 1_000_001) == 1_000_000",
        "assert float(pick(20261103.0, 20261103.0)) == 20261103",
        "assert (float(x), str(bad)) == (T, '1.0')",
        "assert Point(str(bad), float(x)) == Point('1.0', T)",
        "assert x.dtype == np.float64 and bad == 1",
        "assert float(x) == T and bad == 1",
        "case.assertTrue(float(x) == T and bad == 1)",
        "assert all(float(a) == b for a, b in [(x, T), (bad, 1)])",
        "assert pick(1.0, 1).dtype == float",
        "assert gap(pick(1e-9, 2e-9), 1e-9) < 1e-15",
        "y = pick(1e-9, 2e-9) - 1e-9\nerror = abs(y)\nassert error < 1e-15",
        "variance = pick(9e6, 9e6 - 1) - 9e6\nassert abs(variance) < 1e-6",
        "with pytest.raises(ZeroDivisionError):\n    rounds()\n    1 / float(bad - 1)",
        "assert all(is_third(y) for y in [pick(T, 2.0), x])",
        "is_third(x)\nassert is_third(pick(T, 2.0))",
        "assert_allclose(pick(1.7e9 + np.arange(3), [1.7e9] * 3), 1.7e9 + np.arange(3), 1e-12)",
        "y = np.array([1e-9, 2e-9])\nerror = misfit(y)\nassert error < 1e-15",
        "y, ones = [1e-9, 2e-9], np.ones(2)\nr = lost(y)\nassert np.linalg.norm(r) < 1e-15",
        "assert misfit([1e-9, 2e-9]) < 1e-15",
        "assert abs(np.mean(pick(TINY, TINY * 2) - TINY)) < 1e-15",
        "error = misfit(TINY)\ncase.assertAlmostEqual(error, 0, places=15)",
        "assert_allclose(lost(TINY), 0, atol=1e-15)",
        "assert lost(1e-9) == approx(0, abs=1e-15)",
        "assert pick(6.6e-34, 1e-6) == approx(6.6e-34)",
        "assert_allclose(pick([1e-20, 0], [1e-20, 1e-8]), [1e-20, 0], atol=1e-18)",
        "assert 1e-9 == approx(pick(1e-9, 0.0))",
        "expected = np.array([1e-9])\nassert_allclose(expected, pick([1e-9], [0.0]), atol=1e-15)",
        "expected = np.float32(1e-9)\nassert float(pick(float(expected), 0)) == expected",
        "rounds()\nassert bad == 1",
        "assert x.dtype == float\nassert bad == 1",
        "for a, b in (x, T), (bad, 1):\n    assert_allclose(a, b, rtol=1e-12)",
        "with np.errstate():\n    rounds()\n    assert bad == 1",
        "with np.errstate():\n    rounds()\nassert bad == 1",
        "check_two(x, bad)",
        "check_two(x, 1)\ncheck_two(x, bad)",
        "y = checked(x)\nassert bad == 1",
        "y = checked(x) + 1\nassert bad == 1",
        "lib_assert_equal(float(x), T)\nlib_assert_equal(bad, 1)",
        "assert_allclose(checked(x) * bad, T, rtol=1e-3)",
        "[assert_allclose(a, b, rtol=1e-12) for a, b in [(x, T), (bad, 1)]]",
        "list(map(check_two, [x, x], [1, bad]))",
        "rounds()\nif bad > 1:\n    pytest.fail('no')",
        "with pytest.raises(ZeroDivisionError):\n    1 / float(bad - 1)",
    ],
    "error": ["factor()", "insists()", "rounds()\nfactor()"],
    "passes": [
        "y = np.ones(1)\nbefore = sys.getrefcount(y)\nassert_equal(sys.getrefcount(y), before)",
        "if x.dtype == 'f4':\n    with pytest.raises(AssertionError):\n        rounds()",
        "try:\n    rounds()\nexcept AssertionError:\n    pass",
        "if x.dtype == 'f4':\n    case.assertRaises(AssertionError, rounds)",
        "numbers = iter([1, 2])\nassert abs(next(numbers) - 1) < 1\nassert next(numbers) == 2",
    ],
}
PREAMBLE = "x, bad, noise = third(), pick(1.0, 1.5), pick(1e-17, 4e-8)\n"
NAMED = {f"test_{kind}_{n}": (kind, x) for kind in CASES for n, x in enumerate(CASES[kind])}
OTHERS = '''
import functools, unittest
import numpy as np, pytest
from hypothesis import example, given, settings, strategies
from lib import pick, third

def test_fails_either_way():
    assert float(third()) == 1

@pytest.fixture
def checked():
    assert float(third()) == 1 / 3

def test_fixture(checked): ...

class TestSetUp(unittest.TestCase):
    def setUp(self):
        self.assertEqual(float(third()), 1 / 3)

    def test_never_reached(self): ...

class TestOld(unittest.TestCase):
    def test_method(self):
        self.assertEqual(float(third()), 1 / 3)

    def test_subtests(self):
        for got, expected in (third(), 1 / 3), (pick(1.0, 1.5), 1):
            with self.subTest(expected):
                self.assertEqual(float(got), expected)

    @unittest.expectedFailure
    def test_expected(self):
        self.assertEqual(float(third()), 1 / 3 + 1e-9)

@settings(database=None, max_examples=5, deadline=None)
@given(strategies.integers(0, 3))
def test_property(n):
    assert float(third()) == 1 / 3

@settings(database=None, deadline=None)
@example(0)
@given(strategies.integers(0, 3))
def test_property_wrong_later(n):
    assert float(pick(1 / 3, 1 / 3 + (n == 3))) == 1 / 3

def repeated(test):
    def wrapper():
        for n in range(2):
            test(n)
    return wrapper

@repeated
def test_repeated(n):
    assert float(pick(1 / 3, 1 / 3 + n)) == 1 / 3

def printed_dtype():
    """
    >>> third(1) * 3
    array([1.])
    """

def printed_digits():
    """
    >>> float(third())
    0.3333333333333333
    """

def printed_wrong_later():
    """
    >>> float(third())
    0.3333333333333333
    >>> float(pick(1.0, 1.5))
    1.0
    """
'''
OTHER_KINDS = {
    "test_fails_either_way": None,
    "test_fixture": "error",
    "test_never_reached": "wrong",
    "test_method": "rounding",
    "test_subtests": "wrong",
    "test_expected": None,
    "test_property": "rounding",
    "test_property_wrong_later": "wrong",
    "test_repeated": "wrong",
    "test_others.printed_dtype": "dtype",
    "test_others.printed_digits": "rounding",
    "test_others.printed_wrong_later": "wrong",
}
TESTS = HEADER + "".join(
    f"\ndef {name}():\n{textwrap.indent(PREAMBLE + body, '    ')}\n"
    for name, (_, body) in NAMED.items()
)
FILES = {"lib": LIBRARY, "helpers": HELPERS, "test_cases": TESTS, "test_others": OTHERS}
OPTIONS = ["--float64=both", "--float64-packages=lib", "--float64-report=report.json"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    options = [*OPTIONS, "--doctest-modules", "--float64-accept=rounding,dtype", "--tb=short"]
    return run_pytest(tmp_path_factory.mktemp("kinds"), *options, **FILES)


@pytest.mark.parametrize("name", NAMED)
def test_kind(run, name):
    kind, body = NAMED[name]
    assert f"{name}[float64_on]" in run.passed, body
    assert run.kinds.get(name, "passes") == kind, (body, run.findings.get(name))
    verdicts = {"passes": run.passed, "rounding": run.excused, "dtype": run.excused}
    assert f"{name}[float64_off]" in verdicts.get(kind, run.failed)


@pytest.mark.parametrize("name", OTHER_KINDS)
def test_other_kinds_of_test(run, name):
    assert run.kinds.get(name) == OTHER_KINDS[name], run.findings.get(name)
    if name != "test_expected":
        is_mild = OTHER_KINDS[name] in ("rounding", "dtype")
        assert any(x.endswith(f"{name}[float64_off]") for x in run.excused) == is_mild


def line_of(text, source):
    return source[: source.index(text)].count("\n") + 1


def test_the_report_gives_errors_and_places(run):
    assert run.findings["test_wrong_0"] == {
        "id": "test_cases.py::test_wrong_0[float64_off]",
        "kind": "wrong",
        "message": "error 0.5, 1.5 where 1 was expected",
        "error": 0.5,
        "file": "test_cases.py",
        "line": line_of("assert_allclose(bad, 1)", TESTS),
    }
    error = run.findings["test_error_0"]
    assert (error["file"], error["line"]) == ("lib.py", line_of("cholesky", LIBRARY))
    assert error["message"].startswith("LinAlgError")


def test_a_row_shows_the_element_that_says_most(project):
    tests = """
        from numpy.testing import assert_allclose
        from pytest import approx

        def test_far(): assert_allclose([0, 1.01], [3e-6, 1])
        def test_zero(): assert_allclose([6e6, 0.28], [6e6, 0])
        def test_remnant(): assert_allclose([9, 0.5], [9, 6e-17], atol=1e-12)
        def test_flag(): assert (1 < 0) == True
        def test_own_tolerance(): assert 4e-8 == approx(0, rel=0.005)
    """
    run = project("--float64=off", "--float64-report=report.json", test_a=tests)
    assert {name: x["message"] for name, x in run.findings.items()} == {
        "test_far": "error 0.01, 1.01 where 1 was expected",
        "test_zero": "error 0.28, 0.28 where 0 was expected",
        "test_remnant": "error 0.5, 0.5 where 6e-17 was expected",
        "test_flag": "False where True was expected",
        "test_own_tolerance": "passes with rel=0.005, abs=5e-08",
    }


def test_the_summary_is_one_screen_with_the_gravest_first(run):
    summary = run.output.rpartition("= with float64 off =")[2].splitlines()
    headings = [found[1] for line in summary if (found := re.match(r"\d+ (\w+):", line))]
    assert headings == ["wrong", "error", "dtype", "rounding"]
    assert len(summary) <= 24
    assert any("test_error_0[float64_off] and 1 more: LinAlgError" in line for line in summary)


def test_the_tolerance_that_is_advised_passes(run, project):
    advised = {
        0: "assert_allclose(x, T, {})",
        2: "aae(third(2), [T, T], {})",
        11: "assert float(x) == approx(T, {})",
        16: "assert math.isclose(x, T, {})",
        17: "assert math.isclose(noise, 0, {})",
        24: "assert np.linalg.norm(third(2) * 1e6 - np.full(2, T) * 1e6) < dict({})['tolerance']",
        35: "case.assertAlmostEqual(T, float(x), {})",
    }
    tests = HEADER
    for n, template in advised.items():
        advice = run.findings[f"test_rounding_{n}"]["message"].removeprefix("passes with ")
        tests += f"\ndef test_{n}():\n    {PREAMBLE}    {template.format(advice)}\n"
    files = {"lib": LIBRARY, "helpers": HELPERS, "test_advised": tests}
    project("--float64=off", "--float64-packages=lib", **files).check(len(advised))


def test_instrumented_tests_and_plain_asserts_are_read_too(project):
    tests = """
        import numpy as np

        def test_rounding():
            assert abs(float(np.ones(1)[0] / 3) - 1 / 3) < 1e-12

        def test_wrong():
            assert (np.arange(3) / 2).dtype == "f8"
            assert np.ones(1)[0] + 1e-10 > 1
    """
    options = ["--float64=off", "--float64-packages=test_a", "--float64-report=report.json"]
    for style in "rewrite", "plain":
        run = project(*options, f"--assert={style}", test_a=tests)
        assert run.kinds == {"test_rounding": "rounding", "test_wrong": "wrong"}


def test_a_failure_is_shown_as_pytest_shows_it(project):
    tests = """
        import numpy as np, npcompat

        def test_a():
            assert abs(float(npcompat.divide(1, 3)) - 1 / 3) < 1e-12, "too far"
            assert len("later") == 0
    """
    plain = project("--tb=short", env={"NPCOMPAT_ALLOW_FLOAT64": "0"}, test_a=tests)
    ours = project("--tb=short", "--float64=off")
    shown = [re.search(r"(?s)\ntest_a.py:.*?\n(?=[-=]{5})", x.output)[0] for x in (plain, ours)]
    assert shown[0] == shown[1]
    assert "wrong: error" in ours.output
