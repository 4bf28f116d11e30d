import math

import numpy
import pytest

import npcompat as np
from tests.optional import require

optimize = require("scipy.optimize")
T = numpy.linspace(0, 4, 30)
Y = 2.5 * numpy.exp(-1.3 * T)
single = np.allow_float64(False)


def bowl(w):
    return np.sum(np.square(w - 3))


@pytest.mark.parametrize("method", ["BFGS", "CG", "L-BFGS-B"])
@pytest.mark.parametrize("start", [0, 1])
def test_a_single_start_is_refused(off, method, start):
    with pytest.raises(ValueError, match=r"start is float32.*x0\.tolist\(\)"):
        optimize.minimize(lambda w: ((w - 3) ** 2).sum(), np.full(2, start, float), method=method)


@pytest.mark.parametrize(
    "solve",
    [
        lambda: optimize.minimize(single(bowl), [0.0]),
        lambda: optimize.minimize(single(lambda w: float(bowl(w))), [1.3, 7], method="SLSQP"),
        lambda: optimize.curve_fit(single(lambda t, a, k: a * np.exp(-k * t)), T, Y),
        lambda: optimize.least_squares(single(lambda p: np.exp(-p * T) - Y), [1.0]),
        lambda: optimize.fsolve(single(lambda x: np.exp(x) - Y[:1]), [0.5]),
    ],
)
def test_a_callback_that_opts_out_of_what_it_needs_is_refused(allowed, solve):
    with pytest.raises(ValueError, match=r"computes in float32.*jac="):
        solve()


def test_a_callback_that_fills_a_single_buffer_is_refused(off):
    buffer = np.zeros(2)

    def cost(w):
        buffer[:] = w
        return float(bowl(buffer))

    with pytest.raises(ValueError, match="computes in float32"):
        optimize.minimize(cost, [1, 2])


def test_the_advice_works(off):
    for remedy in ({"jac": lambda w: 2 * (w - 3)}, {"options": {"eps": 1e-3}}):
        assert optimize.minimize(single(bowl), [0.0], **remedy).x == pytest.approx(3, abs=1e-2)
    found = optimize.curve_fit(single(lambda t, a, k: a * np.exp(-k * t)), T, Y, epsfcn=1e-6)
    assert found[0] == pytest.approx([2.5, 1.3], rel=1e-3)


@pytest.mark.parametrize(
    "cost",
    [
        lambda w: 7.0,
        lambda w: 10 + w @ w,
        lambda w: (w[0] - 3) ** 2,
        lambda w: 1e9 + 1e-3 * w[0],
        lambda w: 1 + max(w[0] - 1e-4, 0),
    ],
    ids=["constant", "at the minimum", "unused parameter", "too flat for double", "hinge"],
)
def test_a_function_that_is_flat_in_double_gets_scipys_answer(off, cost):
    found = optimize.minimize(cost, [0.0, 0.0])
    with np.allow_float64(True):
        expected = optimize.minimize(cost, [0.0, 0.0])
    assert found.x.tolist() == expected.x.tolist()


def test_on_a_single_start_is_scipys_business():
    with single:
        start = np.ones(1)
    assert optimize.minimize(bowl, start, method="L-BFGS-B").x == pytest.approx(3, abs=1e-2)


@pytest.mark.parametrize("method", ["RK45", "LSODA"])
def test_a_time_that_solve_ivp_would_drop_is_reported_at_the_call(off, method):
    solve_ivp, times = require("scipy.integrate").solve_ivp, np.linspace(0, 0.1, 3)
    with pytest.warns(RuntimeWarning, match="Pass t_span=") as caught:
        solve_ivp(lambda t, y: -y, (0, 0.1), [1], method, times)
    assert caught[0].filename == __file__
    assert len(solve_ivp(lambda t, y: -y, (times[0], times[-1]), [1], method, times).t) == 3


def partly_single(p):
    return Y - p[0] * np.exp(-math.exp(p[1]) * T.astype("f"))


@pytest.mark.parametrize(
    "solve",
    [
        lambda: optimize.minimize(
            lambda p: np.sum(partly_single(p) ** 2), [1, 1], method="L-BFGS-B"
        ),
        lambda: optimize.least_squares(partly_single, [1, 1]),
        lambda: optimize.curve_fit(lambda _, *p: Y - partly_single(p), T, Y, [1, 1]),
        lambda: optimize.minimize(
            lambda p: bowl(p.astype("f")) + 0.1 * p @ p, [1, 1], method="L-BFGS-B"
        ),
    ],
)
def test_a_double_function_with_a_single_part_is_refused(off, solve):
    with pytest.raises(ValueError, match="computes in float32"):
        solve()


def test_a_kink_just_ahead_is_no_blindness(off):
    result = optimize.minimize(lambda w: max(w[0] - 1e-5, 0) + (w[1] - 1) ** 2 + 0.1, [0.0, 0])
    assert result.x == pytest.approx([0, 1], abs=1e-5)


@pytest.mark.parametrize("method", ["SLSQP", "BFGS", "L-BFGS-B", "CG"])
@pytest.mark.parametrize("weight", [1e-6, 1])
def test_a_double_penalty_does_not_hide_a_single_loss(off, method, weight):
    def fit(t):
        def cost(p):
            return float(np.sum((float(p[0]) * t - 2.5 * t) ** 2)) + weight * p[0] ** 2

        return optimize.minimize(cost, [1.0], method=method).x[0]

    assert fit(T) == pytest.approx(2.5, rel=0.01)
    with pytest.raises(ValueError, match="computes in float32"):
        fit(T.astype("f"))
