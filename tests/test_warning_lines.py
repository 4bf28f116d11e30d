import pickle
import subprocess
import sys
import warnings

import numpy
import pytest

import npcompat as np

CALLS = [
    "np.log(np.zeros(1))",
    "np.log(np.zeros(300_000, int))",
    "np.log(0)",
    "np.divide([1.0], 0)",
    "np.sqrt(np.full(2, -1.0), out=np.zeros(2))",
    "np.divide.outer([1.0], [0])",
    "np.multiply.reduce(np.full(99, 1e30))",
    "np.nanmean([np.nan])",
    "np.nanmax([np.nan])",
    "np.nanvar([1.0], ddof=1)",
    "np.polyfit([1, 1], [1, 2], 1)",
    "np.cov([1.0])",
    "np.array(np.ones(1, complex), float)",
    "np.loadtxt([])",
    "np.random.random_integers(3)",
    "np.random.default_rng().multivariate_normal([0, 0], [[1, 2], [2, 1]])",
]


def run(source, *filters):
    """Return the lines of the program that warnings name, under fresh filters."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.resetwarnings()
        for action, conditions in filters:
            warnings.filterwarnings(action, **conditions)
        exec(compile(source, "program.py", "exec"), {"np": np, "__name__": "program"})
    return sorted((w.lineno, w.category.__name__) for w in caught if w.filename == "program.py")


@pytest.mark.parametrize("call", CALLS)
def test_each_line_is_named_once_as_when_on(call):
    source = f"for _ in range(2):\n  {call}\n  {call}"
    expected = run(source)
    with np.allow_float64(False):
        assert set(run(source)) == set(expected) and {line for line, _ in expected} == {2, 3}


def test_actions_count_as_when_on(allowed):
    source = "for _ in range(2):\n  np.log(np.zeros(1))\n  np.log(np.zeros(1))"
    counts = [len(run(source, (action, {}))) for action in ("always", "default", "once", "ignore")]
    assert counts == [4, 2, 1, 0]


def test_filters_by_module_and_line_see_the_callers(allowed):
    source = "np.log(np.zeros(1))\nnp.log(np.zeros(1))"
    assert run(source, ("error", {}), ("ignore", {"module": "program"})) == []
    assert run(source, ("ignore", {}), ("default", {"lineno": 2})) == [(2, "RuntimeWarning")]
    with pytest.raises(RuntimeWarning):
        run(source, ("ignore", {}), ("error", {"module": "program"}))


def test_overflow_in_rounding_names_the_line(off):
    assert run("\nnp.exp([100.0])") == [(2, "RuntimeWarning")]


def test_the_filters_stay_plain_data(off):
    warnings.filterwarnings("ignore", module="nothing")
    assert pickle.loads(pickle.dumps(warnings.filters)) == warnings.filters


def test_errstate_still_raises(off):
    with numpy.errstate(all="raise"), pytest.raises(FloatingPointError):
        np.log(np.zeros(1))


def test_a_script_sees_deprecations_and_nothing_is_hooked_until_off():
    program = """import warnings, numpy.random
before = warnings._showwarnmsg, list(warnings.filters)
import npcompat as np
np.zeros(1)
assert (warnings._showwarnmsg, warnings.filters) == before
np.set_allow_float64(False)
np.allow_float64(False)(warnings.warn)("old", DeprecationWarning)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stderr.startswith("<string>:7: DeprecationWarning: old")
