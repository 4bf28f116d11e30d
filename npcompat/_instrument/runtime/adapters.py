"""What instrumented code calls, or reads, in place of things that would mishandle single data."""

from collections.abc import Callable
from typing import Any

from npcompat._instrument.runtime import python_floats, raw_memory
from npcompat._instrument.runtime.solver_starts import starts_in_double
from npcompat._types import Rule

_LINES: list[tuple[Rule, str, str]] = [
    (python_floats.is_instance, "builtins", "isinstance"),
    (python_floats.compares_exactly, "builtins", "max min"),
    (python_floats.rounds_in_double, "builtins", "round"),
    (python_floats.sums_in_double, "builtins", "sum"),
    (python_floats.writes_json, "json", "dump dumps"),
    (python_floats.takes_floats, "json.JSONEncoder", "encode iterencode"),
    (python_floats.takes_floats, "random", "Random Random.seed"),
    (python_floats.takes_floats, "datetime", "date.fromtimestamp datetime.fromtimestamp timedelta"),
    (python_floats.takes_floats, "decimal", "Decimal Decimal.from_float"),
    (python_floats.takes_floats, "fractions", "Fraction"),
    (python_floats.takes_floats, "threading", "Event.wait Thread.join Timer"),
    (python_floats.takes_floats, "time", "sleep"),
    (python_floats.takes_floats, "sqlite3.Connection", "execute executemany"),
    (python_floats.takes_floats, "sqlite3.Cursor", "execute executemany"),
    (python_floats.takes_floats, "lmfit", "create_params Model.make_params Parameters.set"),
    (raw_memory.view, "numpy.ndarray", "view"),
    (raw_memory.view, "numpy.ma.MaskedArray", "view"),
    (raw_memory.gives_bytes, "numpy.ndarray", "tobytes tofile"),
    (raw_memory.gives_bytes, "builtins", "bytearray bytes memoryview.tobytes"),
    (raw_memory.reads_bytes, "numpy", "frombuffer fromfile memmap"),
    (raw_memory.unpacks, "struct", "iter_unpack unpack unpack_from"),
    (raw_memory.unpacks, "struct.Struct", "iter_unpack unpack unpack_from"),
    (raw_memory.unpacks, "array", "array array.frombytes"),
    (raw_memory.unpacks, "builtins.memoryview", "cast"),
    (raw_memory.data_as, "numpy._core._internal._ctypes", "data_as"),
    (raw_memory.cast, "ctypes", "cast"),
    # Methods of the classes of ctypes' types.
    (raw_memory.over_memory, "builtins.type", "from_address from_buffer from_buffer_copy"),
    (
        starts_in_double,
        "scipy.optimize",
        """anderson approx_fprime basinhopping bisect bracket brent brenth brentq broyden1 broyden2
        brute check_grad curve_fit diagbroyden differential_evolution direct dual_annealing
        excitingmixing fixed_point fmin fmin_bfgs fmin_cg fmin_cobyla fmin_l_bfgs_b fmin_ncg
        fmin_powell fmin_slsqp fmin_tnc fminbound fsolve golden least_squares leastsq
        linearmixing lsq_linear minimize minimize_scalar newton newton_krylov ridder root
        root_scalar shgo toms748""",
    ),
    (
        starts_in_double,
        "scipy.optimize.elementwise",
        "bracket_minimum bracket_root find_minimum find_root",
    ),
    (
        starts_in_double,
        "scipy.integrate",
        "cubature fixed_quad nsum odeint quad quad_vec solve_bvp solve_ivp tanhsinh",
    ),
    (starts_in_double, "scipy.differentiate", "derivative hessian jacobian"),
    (starts_in_double, "lmfit", "Model.fit"),
    (starts_in_double, "statsmodels.base.model", "GenericLikelihoodModel.fit LikelihoodModel.fit"),
    (
        starts_in_double,
        "statsmodels.tools.numdiff",
        "approx_fprime approx_fprime_cs approx_hess1 approx_hess2 approx_hess3 approx_hess_cs",
    ),
]

#: By where the called object can be found. An adapter returns what to call while float64 is off.
CALLS: dict[str, Rule] = {
    f"{place}.{name}": adapter for adapter, place, names in _LINES for name in names.split()
}
#: By the attribute's name. Given its owner and its value, an adapter returns the value to use.
ATTRIBUTES: dict[str, Callable[[Any, Any], Any]] = {"ctypes": raw_memory.notes_address}
