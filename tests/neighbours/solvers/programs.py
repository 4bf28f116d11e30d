"""Ordinary uses of solvers. Each returns what it found and what is right.

The tests import this file as it is, and instrumented.
"""

import math

from scipy import integrate, optimize, stats

import npcompat as np


def bowl(w):
    return np.sum(np.square(w - 3)) + 5


def rosenbrock(w):
    return np.sum(100 * np.square(w[1:] - w[:-1] ** 2) + np.square(1 - w[:-1]))


def decay(t, a, k):
    return a * np.exp(-k * t)


def samples():
    t = np.linspace(0, 4, 30)
    return t, decay(t, 2.5, 1.3)


def oscillator(t, y):
    slope = np.zeros(2)
    slope[0], slope[1] = y[1], -y[0]
    return slope


def minimize_from_a_list():
    return optimize.minimize(bowl, [0.0]).x, 3


def minimize_from_zeros():
    return optimize.minimize(bowl, np.zeros(2)).x, 3


def minimize_from_ones():
    return optimize.minimize(bowl, np.ones(2), method="CG").x, 3


def minimize_operators_alone():
    return optimize.minimize(lambda w: ((w - 3) ** 2).sum(), x0=np.zeros(2)).x, 3


def minimize_scipys_own_function():
    return optimize.minimize(optimize.rosen, np.array([1.3, 0.7, 0.8]), tol=1e-9).x, 1


def minimize_a_python_float():
    return optimize.minimize(lambda w: float(rosenbrock(w)), [-1.2, 1]).x, 1


def minimize_with_a_gradient():
    return optimize.minimize(bowl, np.zeros(2), jac=lambda w: 2 * (w - 3), method="L-BFGS-B").x, 3


def minimize_by_truncated_newton_with_a_gradient():
    start = np.zeros(2)
    return optimize.minimize(bowl, start, jac=lambda w: 2 * (w - 3), method="TNC").x, 3


def minimize_by_newton_with_a_gradient():
    found = optimize.minimize(
        rosenbrock, np.zeros(3), jac=optimize.rosen_der, method="Newton-CG", tol=1e-9
    )
    return found.x, 1


def minimize_within_bounds():
    return optimize.minimize(bowl, [0, 0], bounds=[(0, 2), (0, 9)]).x, [2, 3]


def minimize_under_a_constraint():
    on_line = {"type": "eq", "fun": lambda w: np.sum(w) - 2}
    return optimize.minimize(bowl, [0, 0], constraints=on_line).x, 1


def minimize_in_a_trust_region():
    circle = optimize.NonlinearConstraint(lambda w: np.dot(w, w), 0, 2)
    return optimize.minimize(bowl, [0.5, 0.2], constraints=circle, method="trust-constr").x, 1


def minimize_by_simplex():
    return optimize.minimize(rosenbrock, np.zeros(2), method="Nelder-Mead").x, 1


def minimize_by_powell():
    return optimize.minimize(rosenbrock, [0, 0], method="Powell").x, 1


def maximum_likelihood_from_moments():
    data = np.random.default_rng(0).normal(2, 3, 200)

    def cost(p, data):
        return np.sum(np.square((data - p[0]) / p[1]) / 2 + np.log(p[1]))

    found = optimize.minimize(cost, [np.median(data), np.std(data) + 1], args=(data,))
    return found.x, [np.mean(data), np.std(data)]


def fmin_l_bfgs_b():
    return optimize.fmin_l_bfgs_b(bowl, [0.0], approx_grad=True)[0], 3


def minimize_scalar():
    return optimize.minimize_scalar(lambda x: np.cosh(x - 2) + 1e4).x, 2


def basinhopping():
    return optimize.basinhopping(bowl, [0.0], niter=2, seed=0).x, 3


def differential_evolution():
    return optimize.differential_evolution(bowl, [(-9, 9)] * 2, seed=0, maxiter=3).x, 3


def dual_annealing():
    return optimize.dual_annealing(bowl, [(-9, 9)], seed=0, maxiter=5).x, 3


def curve_fit():
    return optimize.curve_fit(decay, *samples(), p0=[1, 1])[0], [2.5, 1.3]


def curve_fit_from_an_array():
    return optimize.curve_fit(decay, *samples(), p0=np.ones(2))[0], [2.5, 1.3]


def curve_fit_within_bounds():
    return optimize.curve_fit(decay, *samples(), bounds=(0, 5))[0], [2.5, 1.3]


def curve_fit_of_a_python_float_times_single_data():
    t, y = samples()
    found = optimize.curve_fit(lambda _, a, k: a * np.exp(-math.fabs(k) * t), t, y)
    return found[0], [2.5, 1.3]


def least_squares():
    t, y = samples()
    return optimize.least_squares(lambda p: decay(t, *p) - y, np.ones(2)).x, [2.5, 1.3]


def leastsq():
    t, y = samples()
    return optimize.leastsq(lambda p: np.subtract(decay(t, *p), y), [1, 1])[0], [2.5, 1.3]


def fsolve():
    found = optimize.fsolve(lambda v: [np.exp(v[0]) - 2, np.sum(v) - 1], np.zeros(2))
    return found, [math.log(2), 1 - math.log(2)]


def root_by_krylov():
    return optimize.root(lambda v: np.tanh(v) - 0.5, [0, 0], method="krylov").x, math.atanh(0.5)


def brentq():
    return 1e9 * (optimize.brentq(lambda x: np.log(x) - 1e-9, 0.5, 2, xtol=1e-15) - 1), 1


def newton():
    return optimize.newton(lambda x: np.cos(x) - x, 1.0), 0.7390851


def approx_fprime():
    return optimize.approx_fprime([1.0, 2.0], bowl), [-4, -2]


def quad():
    return 1e9 * (integrate.quad(np.exp, 0, 1)[0] - math.e + 1) + 1, 1


def dblquad():
    area = integrate.dblquad(lambda y, x: np.exp(-x * x - y * y), -6, 6, -6, 6)[0]
    return 1e7 * (area - math.pi) + 1, 1


def solve_ivp():
    found = integrate.solve_ivp(oscillator, (0, 1), np.array([1.0, 0]), rtol=1e-12, atol=1e-12)
    return 1e7 * (found.y[0, -1] - math.cos(1)) + 1, 1


def solve_ivp_at_given_times():
    times = np.linspace(0, 0.1, 3)
    found = integrate.solve_ivp(oscillator, (0, 0.1), [1, 0], t_eval=times)
    return found.y[0], [1, math.cos(0.05), math.cos(0.1)]


def solve_ivp_when_stiff():
    def slope(t, y):
        return np.array([-1000 * (y[0] - np.cos(t))])

    found = integrate.solve_ivp(slope, (0, 1), [0], method="BDF", rtol=1e-7, atol=1e-9)
    return found.y[0, -1], math.cos(1) + math.sin(1) / 1000


def odeint():
    path = integrate.odeint(oscillator, np.array([1.0, 0]), np.linspace(0, 2, 5), tfirst=True)
    return path[-1], [math.cos(2), -math.sin(2)]


def solve_bvp():
    x = np.linspace(0, 1, 5)
    found = integrate.solve_bvp(
        lambda x, y: np.vstack([y[1], -y[0]]),
        lambda a, b: np.array([a[0], b[0] - 1]),
        x,
        np.zeros((2, 5)),
        tol=1e-6,
    )
    return found.sol(0.5)[0], math.sin(0.5) / math.sin(1)


def moment_of_a_distribution():
    return stats.norm.expect(lambda x: np.square(x)), 1


def lmfit_model():
    import lmfit

    t, y = samples()
    return list(lmfit.Model(decay).fit(y, t=t, a=1, k=1).best_values.values()), [2.5, 1.3]


def lmfit_minimize():
    import lmfit

    found = lmfit.minimize(
        lambda p: bowl(np.array([p["w"].value])), lmfit.create_params(w=0), method="lbfgsb"
    )
    return found.params["w"].value, 3


def statsmodels_likelihood():
    from statsmodels.base.model import GenericLikelihoodModel

    class Exponential(GenericLikelihoodModel):
        def loglikeobs(self, params):
            return np.subtract(params[0], np.exp(params[0]) * self.endog)

    waits = np.random.default_rng(0).exponential(2, 100)
    found = Exponential(waits, np.ones((100, 1))).fit(np.zeros(1), method="bfgs", disp=0)
    return [*found.params, *found.bse], [-np.log(np.mean(waits)), 0.1]


def statsmodels_derivative():
    from statsmodels.tools.numdiff import approx_hess

    return approx_hess(np.ones(2), bowl).diagonal(), 2


def lmfit_from_guesses_in_the_data():
    import lmfit

    t, y = samples()
    guesses = lmfit.Parameters()
    guesses.add("a", np.max(y) - 1)
    guesses.add("k", np.mean(t))
    found = lmfit.minimize(lambda p: decay(t, p["a"], p["k"]) - y, guesses)
    return [found.params["a"].value, found.params["k"].value], [2.5, 1.3]
