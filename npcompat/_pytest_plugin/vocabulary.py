"""The functions that assertions are written with, and how to find them in a syntax tree."""

import ast
import re
from collections.abc import Callable, Mapping
from typing import Any

from npcompat._pytest_plugin.closeness import Tolerance

#: Where an expression stands in its file, which identifies it.
Span = tuple[Any, ...]
#: Added to a span for the rounds of a comprehension, for what a test's own function returned, and
#: for data: the operands of a subtraction, or of a function that is not in these tables.
ROUNDS, RETURNED, GIVEN = "rounds", "returned", "given"


def _numpy(rtol: float = 0, atol: float = 0, equal_nan: bool = True) -> Tolerance:
    return Tolerance(rtol, atol, equal_nan=equal_nan, broadcasts=False)


def _assert_allclose(rtol: float = 1e-7, atol: float = 0, equal_nan: bool = True) -> Tolerance:
    return _numpy(rtol, atol, equal_nan)


def _almost_equal(decimal: int) -> Tolerance:
    return Tolerance(0, 1.5 * 10.0**-decimal, None, "decimal", equal_nan=True, broadcasts=False)


def _isclose(rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Tolerance:
    return Tolerance(rtol, atol, equal_nan=equal_nan)


def _math_isclose(rel_tol: float = 1e-9, abs_tol: float = 0) -> Tolerance:
    return Tolerance(rel_tol, abs_tol, "rel_tol", "abs_tol")


def _unittest_almost_equal(places: int = 7, delta: float | None = None, **_: str) -> Tolerance:
    if delta is None:
        return Tolerance(0, 0.5 * 10.0**-places, None, "places")
    return Tolerance(0, delta, None, "delta")


_EPSILON = 2.0**-52
_EXACT = "", lambda: Tolerance(broadcasts=False)

#: Functions of two values: their further parameters, and the tolerance that those amount to.
COMPARISONS: dict[str, tuple[str, Callable[..., Tolerance]]] = {
    "assert_allclose": ("rtol atol equal_nan", _assert_allclose),
    "assert_close": ("rtol atol equal_nan", _numpy),
    "assert_equal": ("", _numpy),
    "assert_array_equal": ("", _numpy),
    "assert_almost_equal": ("decimal", lambda decimal=7: _almost_equal(decimal)),
    "assert_array_almost_equal": ("decimal", lambda decimal=6: _almost_equal(decimal)),
    "assert_approx_equal": ("significant", lambda significant=7: _numpy(10.0**-significant)),
    "assert_array_almost_equal_nulp": ("nulp", lambda nulp=1: _numpy(nulp * _EPSILON)),
    "assert_array_max_ulp": ("maxulp", lambda maxulp=1: _numpy(maxulp * _EPSILON)),
    "allclose": ("rtol atol equal_nan", _isclose),
    "isclose": ("rtol atol equal_nan", _isclose),
    "math.isclose": ("rel_tol abs_tol", _math_isclose),
    "array_equal": ("equal_nan", lambda equal_nan=False: _numpy(equal_nan=equal_nan)),
    "assertAlmostEqual": ("places msg delta", _unittest_almost_equal),
    **dict.fromkeys(
        [
            "assertEqual",
            "assertListEqual",
            "assertTupleEqual",
            "assertSequenceEqual",
            "assertDictEqual",
        ],
        _EXACT,
    ),
}
#: A project's own test of two values, such as `near_eq(a, b)`.
NEARNESS = re.compile(
    r"^(is_?|are_?|all_?)?(near(ly)?|close|almost|approx)(_?(eq|equals?|equivalent|to))?$"
)
#: Assertions that stand for an operator.
ORDERINGS: dict[str, type[ast.cmpop]] = {
    "assert_array_less": ast.Lt,
    "assertLess": ast.Lt,
    "assertLessEqual": ast.LtE,
    "assertGreater": ast.Gt,
    "assertGreaterEqual": ast.GtE,
    "assertIs": ast.Is,
    "assertIn": ast.In,
}
#: Assertions that their argument is true, or false.
TRUTHS = {"assert_": True, "assertTrue": True, "assertFalse": False}
#: Functions that measure how far their argument is from zero.
MAGNITUDES = frozenset(
    {
        "abs",
        "absolute",
        "fabs",
        "norm",
        "max",
        "amax",
        "mean",
        "sum",
        "sqrt",
        "square",
        "float",
        "item",
    }
)
_TESTS = {"all", "any", "bool", "isinstance", "issubdtype", "assertIsInstance"}


def is_known(name: str) -> bool:
    tables = COMPARISONS, ORDERINGS, TRUTHS, MAGNITUDES, _TESTS
    return any(name in table for table in tables) or bool(NEARNESS.search(name))


def span(node: ast.expr | ast.stmt) -> Span:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


def literal(node: ast.expr) -> tuple[Any, ...]:
    """Return the value of a literal in a tuple, which is empty for anything else."""
    try:
        return (ast.literal_eval(node),)
    except (ValueError, TypeError):
        return ()


def called_name(call: ast.Call, names: Mapping[str, Any]) -> str:
    """Return the function's own name, whatever the module has imported it as."""
    function: object = None
    match call.func:
        case ast.Name(name):
            function = names.get(name)
        case ast.Attribute(owner, name):
            if name == "isclose" and ast.unparse(owner) in ("math", "cmath"):
                return "math.isclose"
        case _:
            return ""
    own_name = str(getattr(function, "__name__", name))
    if own_name == "isclose" and getattr(function, "__module__", "") in ("math", "cmath"):
        return "math.isclose"
    return own_name if is_known(own_name) else name


def subject(call: ast.Call) -> ast.expr:
    """Return the `x` of `f(x)` or of `x.f()`."""
    return call.args[0] if call.args else getattr(call.func, "value", call.func)
