import inspect
import types
import warnings

import numpy
import pytest

import npcompat as np
from tests.instrument.programs import execute
from tests.optional import require

require("scipy")
from tests.neighbours.solvers import programs  # noqa: E402

NAMES = [
    name
    for name, function in inspect.getmembers(programs, inspect.isfunction)
    if not function.__code__.co_argcount and name != "samples"
]
# What is reported, with float64 off, in place of an answer.
REPORTED = {"curve_fit_of_a_python_float_times_single_data": "computes in float32"}
REPORTED_UNINSTRUMENTED = {
    **REPORTED,
    "maximum_likelihood_from_moments": "start is float32",
    "minimize_by_truncated_newton_with_a_gradient": "expected 'float64_t'",  # SciPy's own
    "minimize_by_newton_with_a_gradient": "start is float32",
    "minimize_from_ones": "start is float32",
    "minimize_from_zeros": "start is float32",
    "minimize_operators_alone": "start is float32",
    "minimize_scipys_own_function": "start is float32",
    "solve_ivp_at_given_times": "Pass t_span=",
}


def check(module, name, reported):
    for library in ("lmfit", "statsmodels"):
        if name.startswith(library):
            require(library)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        warnings.filterwarnings("error", "float32 has rounded")
        if name in reported and not np.is_allow_float64():
            with pytest.raises((ValueError, RuntimeWarning), match=reported[name]):
                getattr(module, name)()
        else:
            found, right = getattr(module, name)()
            numpy.testing.assert_allclose(found, right, rtol=1e-3)


@pytest.mark.parametrize("name", NAMES)
def test_a_program_is_right_or_says_what_is_wrong(name, allowed):
    check(programs, name, REPORTED_UNINSTRUMENTED)


@pytest.fixture(scope="module")
def instrumented():
    source = inspect.getsource(programs).replace("import npcompat as np", "import numpy as np")
    return types.SimpleNamespace(**execute(source))


@pytest.mark.parametrize("name", NAMES)
def test_instrumented_it_gets_a_double_start(instrumented, name, allowed):
    check(instrumented, name, REPORTED)


def test_what_the_callback_owns_is_not_swapped_for_a_copy(off):
    source = """
        import numpy as np
        from scipy.optimize import minimize

        def cost(w, calls):
            calls += 1
            dtypes.add(w.dtype.name)
            return (w[0] - 3) ** 2, 2 * (w - 3)

        calls, dtypes = np.zeros(1), set()
        minimize(cost, np.zeros(1), (calls,), jac=True, method="TNC")
        counted, dtypes = calls[0], set()
        minimize(cost, np.zeros(1), (calls,), jac=True, options={"maxiter": 0})
    """
    names = execute(source)
    assert names["counted"] > 0 and names["dtypes"] == {"float32"}
