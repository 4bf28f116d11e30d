import subprocess
import sys
import threading
import weakref

import numpy
import pytest

import npcompat as np
from tests.optional import require

optimize, integrate = require("scipy.optimize"), require("scipy.integrate")
pytestmark = pytest.mark.usefixtures("off")


def dtype_now():
    return np.zeros(1).dtype.name


def called_back(function):
    """Return what `function` gives inside a solver's callback."""
    results = []
    integrate.fixed_quad(lambda x: results.append(function()) or x, 0, 1)
    return results[0]


def deep(function, depth=12):
    return deep(function, depth - 1) if depth else function()


def test_a_callback_has_float64_on_at_any_depth_and_only_while_it_runs():
    for _ in range(2):
        assert deep(dtype_now) == "float32"
        assert called_back(lambda: [deep(dtype_now), dtype_now()]) == ["float64"] * 2
        assert called_back(np.is_allow_float64) and not np.is_allow_float64()


def test_a_callback_can_opt_out_and_a_solver_inside_it_is_on_again():
    @np.allow_float64(False)
    def callback():
        return deep(dtype_now), called_back(dtype_now), dtype_now()

    assert called_back(callback) == ("float32", "float64", "float32")


def test_a_generator_follows_whoever_resumes_it_unless_it_has_its_own_scope():
    def steps():
        while True:
            yield deep(dtype_now)

    free, scoped = steps(), np.allow_float64(False)(steps)()
    assert [next(free), called_back(free.__next__), next(free)] == ["float32", "float64", "float32"]
    assert {next(scoped), called_back(scoped.__next__), next(scoped)} == {"float32"}
    assert called_back(lambda: (next(scoped), dtype_now())) == ("float32", "float64")


def test_another_thread_is_not_a_callback():
    seen = []
    thread = threading.Thread(target=np.bind_policy(lambda: seen.append(dtype_now())))
    called_back(lambda: (thread.start(), thread.join()))
    assert seen == ["float32"]


def test_linear_operators_stay_single():
    linalg = require("scipy.sparse.linalg")
    operator = linalg.LinearOperator((3, 3), lambda v: np.multiply(v, np.full(3, 2.0)), dtype="f4")
    assert linalg.cg(operator, np.ones(3))[0].dtype == "float32"


def test_the_search_keeps_no_frame_alive_and_suits_a_later_tracer():
    def holder():
        array = numpy.zeros(1)
        deep(dtype_now)
        before = sys.gettrace()
        sys.settrace(lambda *event: None)
        sys.settrace(before)
        return weakref.ref(array)

    assert holder()() is None


@pytest.mark.parametrize("order", ["solver ours off", "ours solver off", "ours off solver"])
def test_the_order_of_imports_does_not_matter(order):
    lines = {
        "solver": "from scipy.optimize import minimize",
        "ours": "import npcompat as np",
        "off": "np.set_allow_float64(False)",
    }
    program = "\n".join(lines[word] for word in order.split())
    program += """
print(minimize(lambda w: np.sum(np.square(w - 3)), [0.]).x.round(5))
minimize(lambda w: (w[0] - 3) ** 2, np.zeros(1))"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "[3.]\n" and "start is float32" in result.stderr


def test_without_a_solver_reading_the_policy_calls_nothing():
    program = """
import sys, npcompat as np
from npcompat._policy import current
np.set_allow_float64(False)
calls = []
sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame))
current().allow
assert not calls
"""
    subprocess.run([sys.executable, "-c", program], check=True)
