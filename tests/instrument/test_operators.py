import builtins
import functools
import itertools
import tracemalloc
import warnings

import numpy
import pytest

import npcompat
from npcompat import allow_float64
from npcompat._fast.thresholds import PARALLEL
from npcompat._instrument import compile_source
from npcompat._narrow import rounded
from tests.instrument.programs import MARKED, ORDINARY, SETTINGS, evaluate, execute

LARGE = 200_000


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize(
    "expression",
    [
        "np.arange(3) / 2",
        "np.ones(2) * np.arange(2)",
        "(x > 0) * 0.5",
        "x / (x > 0).sum()",
        "np.zeros((1, 2)) - (0.5, 0.4)",
        "[0.5, 0.4] * x",
        "np.float64(1.5) * x",
        "count * dt",
        "ints * dt + x",
        "ints[1] * dt",
        "ints[1:] * x[1:]",
        "(x[0] < x[1]) * dt",
        "ints ** 0.5",
        "2.0 ** ints",
        "ints // 0.3",
        "ints % 0.3",
        "-x64",
        "+x64",
        "abs(x64)",
        "pow(ints, dt)",
        "divmod(ints, dt)[1]",
        "x64 @ x",
        "x64[0] + 1",
        "np.ma.array(x, mask=[0, 1]) * 2.0",
        "np.timedelta64(3, 's') / np.timedelta64(2, 's')",
    ],
)
def test_results_are_single_when_off_and_numpys_when_on(expression, setting):
    names = {
        "x": numpy.array([1, 2], "f4"),
        "x64": numpy.array([0.1, -0.7]),
        "ints": numpy.array([3, 7]),
        "count": numpy.int64(3),
        "dt": 0.1,
    }
    theirs = evaluate(expression, setting, None, **names)
    on = evaluate(expression, setting, **names)
    with allow_float64(False):
        off = evaluate(expression, setting, **names)
    assert (type(on), on.dtype, on.tobytes()) == (type(theirs), theirs.dtype, theirs.tobytes())
    assert off.dtype == numpy.float32
    numpy.testing.assert_allclose(off, theirs, rtol=2e-7)


OPERANDS = [
    *(numpy.arange(1, 4).astype(code) for code in "?bBqQefdFD"),
    *(numpy.dtype(code).type(3) for code in "?bqQefdFD"),
    *(True, 3, 0.1, 2j, [0.1, 0.2, 0.3], (1, 2, 3), numpy.array(0.1), numpy.arange(3, dtype=">f8")),
]


@pytest.mark.parametrize("symbol", ["+", "-", "*", "/", "//", "%", "**", "@"])
@pytest.mark.filterwarnings("ignore")
def test_every_pair_of_operands_gives_numpys_result_rounded_once(symbol, off):
    source = f"def f(a, b):\n    return a {symbol} b"
    theirs, ours = execute(source, None)["f"], execute(source)["f"]
    for a, b in itertools.product(OPERANDS * 2, OPERANDS):  # twice, as kinds are remembered
        try:
            expected = rounded(theirs(a, b))
        except (TypeError, ValueError) as error:
            with pytest.raises(type(error)):
                ours(a, b)
        else:
            if symbol == "%" and getattr(expected, "dtype", None) == "f4":
                expected = npcompat.remainder(a, b)  # which stays below the divisor
            assert repr(ours(a, b)) == repr(expected), (a, b)


SCALARS = [
    *(numpy.dtype(code).type(3) for code in "?bBiIqQefdF"),
    *(True, -2, 0.1, numpy.float32(-1e-9), numpy.float64(-0.0), numpy.float64(1e-42)),
]


@pytest.mark.parametrize(
    "statement",
    [
        *("a = a * b + a", "a = -a // b - 1", "a = (a + 1) % b", "a = abs(a - b) * 0.5", "a += b"),
        *("a %= b", "a /= b", "a = a * np.pi + b", "a = b * 2**-1 + a", "a = pow(2, -1) * a + b"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_scalars_give_in_a_function_what_arrays_without_axes_give(statement, off):
    f = execute(f"import numpy as np\ndef f(a, b):\n    {statement}\n    return a")["f"]
    for a, b in itertools.product(SCALARS * 2, SCALARS):
        if not isinstance(b, numpy.generic) and not isinstance(a, numpy.generic):
            continue
        # An array is not changed into another type, as a scalar's variable is.
        plain = statement if statement[2] == "=" else f"a = a {statement[2]} b"
        lifted = [numpy.array(x) if isinstance(x, numpy.generic) else x for x in (a, b)]
        try:
            expected = _at_module_level(plain, *lifted)
        except (TypeError, OverflowError) as error:
            with pytest.raises(type(error)):
                f(a, b)
        else:
            assert repr(f(a, b)) == repr(expected), (a, b)


@functools.cache
def _compiled(statement):
    return compile_source(f"import numpy as np\n{statement}".encode(), "<program>")


def _at_module_level(statement, a, b):
    exec(_compiled(statement), names := {"a": a, "b": b})
    return names["a"]


@pytest.mark.parametrize("name", ["max", "min"])
@pytest.mark.parametrize(
    "arguments",
    [
        "a, b",
        "[a, b]",
        "a, b, a",
        "[a, b] * 2",
        "[a, b] * 5",
        "[a, b], default=0",
        "a, b, key=float",
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_an_extreme_is_the_same_however_it_is_called(name, arguments, off):
    values = [0.0, -0.0, 1e-300, 0.1, 1e300, float("nan"), 1, *numpy.array([0, 0.1, "nan"], "f4")]
    both = execute(f"def both(f, a, b): return {name}({arguments}), f({arguments})")["both"]
    for a, b in itertools.product(values, values):
        by_name, by_object = both(getattr(builtins, name), a, b)
        assert by_name is by_object, (a, b)


@pytest.mark.parametrize(
    "call",
    ["round(v[0], 30)", "round(v[1])", "sum(v)", "sum(v, 1)", "sum(list(v))", "sum(iter(v))"],
)
@pytest.mark.filterwarnings("ignore")
def test_round_and_sum_are_the_same_however_they_are_called(call, off):
    name, v = call.partition("(")[0], numpy.array([2**34, 700, 700, 700], "f4")
    by_object = evaluate(call.replace(name, "g"), v=v, g=getattr(builtins, name))
    assert repr(evaluate(call, v=v)) == repr(by_object)


def test_large_operands_are_rounded_once_too(off):
    times = 1.7e9 + numpy.arange(LARGE) / 7
    result = evaluate("times - 1.7e9", times=times)
    numpy.testing.assert_array_equal(result, (times - 1.7e9).astype("f4"), strict=True)


def test_the_policy_is_read_at_each_operation():
    f = execute("def f(a):\n    return a / 2")["f"]
    dtypes = []
    for allow in (False, True, False):
        with allow_float64(allow):
            dtypes.append(f(numpy.arange(2)).dtype)
    assert dtypes == ["f4", "f8", "f4"]


def test_a_variable_that_stops_being_a_number_is_noticed(off):
    source = """
        def f(dt, later):
            total = 0.0
            for i in range(3):
                total = total + i * dt
                dt = later
            return total
        def g(n):
            step = 0.5
            def widen():
                nonlocal step
                step = n
            for i in range(2):
                result = step / 2
                widen()
            return result
    """
    names = execute(source)
    assert type(names["f"](0.5, 0.5)) is float
    assert names["f"](0.5, numpy.arange(2)).dtype == numpy.float32
    assert names["g"](numpy.arange(2)).dtype == numpy.float32


@pytest.mark.parametrize("scope", ["if True:", "def f():", "class C:"])
def test_in_place_operators_write_where_python_would(scope, off):
    x64, rows, totals, items = numpy.ones(3), numpy.ones((2, 2)), {"a": 1}, [1]
    holder = type("Holder", (), {"array": numpy.ones(2), "count": 1})()
    array, seen = holder.array, []
    source = f"""
        {scope}
            alias = x64
            alias += 1e-10
            x64[0] += 1e-10
            x64[1:] *= real.int64(2)
            rows[0][1] += 1e-10
            holder.array /= 3
            holder.count /= real.int64(3)
            totals["a"] += real.arange(2) / real.int64(4)
            same = items
            same += [2]
            number = 1
            number /= real.int64(3)
            seen.append(number)
        globals().get("f", int)()
    """
    execute(source, x64=x64, rows=rows, holder=holder, totals=totals, items=items, seen=seen)
    assert x64.tolist() == [1 + 1e-10 + 1e-10, 2 + 2e-10, 2 + 2e-10]
    assert rows[0, 1] == 1 + 1e-10
    assert holder.array is array
    assert array.tolist() == [1 / 3, 1 / 3]
    assert items == [1, 2]
    assert {holder.count.dtype, totals["a"].dtype, seen[0].dtype} == {numpy.dtype("f4")}


def test_an_array_that_is_known_to_be_single_is_still_updated_in_place(off):
    source = """
        def f(x, g):
            for i in range(2):
                x += 1
                x += g()
                x[0] += x[1]
    """
    x = numpy.zeros(2, "f4")
    execute(source)["f"](x, lambda: 1.0)
    assert x.tolist() == [10, 4]


def test_literals_match(off):
    x = numpy.array([0.1, 0.7], "f4")
    assert evaluate("x == [0.1, 0.7]", x=x).all()
    assert not evaluate("values != x", x=x, values=(0.1, 0.7)).any()
    assert evaluate("x64 == x64.max()", x64=numpy.array([0.1, 0.7])).tolist() == [False, True]


def test_a_long_dot_product_does_not_drift(off):
    x = numpy.full(3_000_000, 0.1, "f4")
    assert evaluate("x @ x", x=x) == pytest.approx(30_000, rel=1e-6)


def test_other_types_keep_their_own_results(off):
    x64 = numpy.ones(2)
    holder = type("Holder", (), {"__mul__": lambda self, other: x64})()
    assert evaluate("holder * np.ones(2)", holder=holder) is x64
    assert evaluate("[x64] * np.int64(2)", x64=x64)[1] is x64
    assert evaluate("pattern % x64[0]", pattern="%.10f", x64=x64 / 3) == "0.3333333333"


def peak(expression, setting, **names):
    tracemalloc.start()
    try:
        evaluate(expression, setting, **names)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("setting", ["module", "function", "class"])
@pytest.mark.parametrize(
    "expression", ["x * 2 + x - x * 1", "x.copy() * 2 + x - x", "-(x.copy() + x[:]) + x + d['x']"]
)
def test_numpy_still_reuses_temporaries(expression, setting, off):
    x = numpy.ones(5 * LARGE, "f4")
    plain = peak(expression, setting, options=None, x=x, d={"x": x})
    assert peak(expression, setting, x=x, d={"x": x}) < plain + x.nbytes / 4


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize(
    "expression",
    ["((x * 2 + 1) * 0.3 - h) / 7", "h * (x[1:] - x[:-1])", "np.sqrt(x) * np.int64(3)"],
)
def test_temporaries_are_reused_beside_numbers_as_in_double(expression, setting, off):
    names = {"x": numpy.linspace(1, 2, 5 * LARGE, dtype="f4"), "h": 0.1}
    plain = evaluate(expression, setting, options=None, **names).astype("f4")
    assert (evaluate(expression, setting, **names) == plain).all()
    results = 2 if "loop" in setting else 1  # the last pass's is still there
    assert peak(expression, setting, **names) < (results + 0.25) * names["x"].nbytes


@pytest.mark.parametrize("expression", ["ints * 0.5", "ints / ints.size", "x * np.int64(3)"])
def test_there_is_no_double_temporary(expression, off):
    ints, x = numpy.arange(5 * LARGE), numpy.ones(5 * LARGE, "f4")
    evaluate(expression, ints=ints, x=x)
    assert peak(expression, "function", ints=ints, x=x) < 1.25 * x.nbytes


@pytest.mark.parametrize("size", [3, LARGE])
@pytest.mark.parametrize("dtype", ["f4", "i8"])
def test_warnings_and_errors_come_from_the_users_line(size, dtype, off):
    f = execute("def f(a, b):\n    pass\n    return a / b")["f"]
    ones = numpy.ones(size, dtype)
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert f(ones, 0).dtype == numpy.float32
    assert [(x.filename, x.lineno) for x in caught] == [("<program>", 3)]
    with pytest.raises(ValueError, match="broadcast") as error:
        f(ones, numpy.arange(2))
    assert [entry.name for entry in error.traceback[1:]] == ["f"]


LONG = [
    "((x * 2 + 1) * 0.3 - h) / 7",
    "abs(-(2 * np.sin(x)) + x[::-1]) ** 2 / h",
    "h - (x + x) * x",
]


@pytest.mark.parametrize("setting", ["module", "function", "class"])
@pytest.mark.parametrize("expression", LONG)
def test_peak_memory_is_numpys_when_on_and_half_of_that_when_off(expression, setting):
    x = numpy.linspace(1, 2, 5 * LARGE)
    plain = peak(expression, setting, options=None, x=x, h=0.1)
    assert peak(expression, setting, x=x, h=0.1) < plain + x.nbytes / 8
    assert peak(expression, setting, options=MARKED, x=x, h=0.1) < plain + x.nbytes / 8
    with allow_float64(False):
        assert peak(expression, setting, x=x.astype("f4"), h=0.1) < plain / 2 + x.nbytes / 8


@pytest.mark.parametrize("size", [LARGE, PARALLEL])
@pytest.mark.parametrize("symbol", ["-", "*", "/", "**"])
def test_large_operands_give_numpys_bits_and_only_temporaries_are_overwritten(
    symbol, size, allowed
):
    x = numpy.linspace(1, 2, size, dtype="f4").reshape(-1, 8)
    names = {"x": x, "held": [x + 1], "row": x[0].copy(), "t": numpy.asfortranarray(x)}
    pairs = "x+1,2 3,x+1 x+1,0.5 held[0],x x[:],x x.astype('f4',copy=False),2 x+1,row row+1,x t+1,x"
    before = {name: numpy.array(value) for name, value in names.items()}
    for pair in pairs.split():
        expression = "({}) {} ({})".format(pair.rpartition(",")[0], symbol, pair.rpartition(",")[2])
        ours, theirs = (evaluate(expression, options=each, **names) for each in (ORDINARY, None))
        assert ours.dtype == theirs.dtype and numpy.array_equal(ours, theirs), expression
    assert all(numpy.array_equal(names[name], value) for name, value in before.items())
    execute(f"x {symbol}= row\nx[1:] {symbol}= x[:-1]", **names)
    execute(f"x {symbol}= row\nx[1:] {symbol}= x[:-1]", None, **before)
    assert numpy.array_equal(x, before["x"])


def test_a_double_result_is_rounded_once_into_a_single_temporary(off):
    x, times = numpy.linspace(1, 2, 5 * LARGE, dtype="f4"), 1e9 + numpy.arange(5 * LARGE) / 7
    for expression in ("x * 2 / times", "times - x * 2"):
        expected = evaluate(expression, options=None, x=x, times=times).astype("f4")
        assert numpy.array_equal(evaluate(expression, x=x, times=times), expected)
        assert peak(expression, "function", x=x, times=times) < 1.25 * x.nbytes
    with pytest.warns(RuntimeWarning, match="overflow"):
        evaluate("x * 1e35 * times", x=x, times=times)


def test_a_warning_about_a_reused_temporary_names_the_users_line(allowed):
    f = execute("def f(x):\n    pass\n    return (x + 1) / 0")["f"]
    for size in (LARGE, PARALLEL):
        with warnings.catch_warnings(record=True, action="always") as caught:
            f(numpy.ones(size, "f4"))
        assert [(x.filename, x.lineno) for x in caught] == [("<program>", 3)]


def test_a_remainder_stays_below_its_divisor(off):
    source = """
        def f(x):
            y, z = x.copy(), x.copy()
            y %= 50
            z[0] %= 50
            return x % 50, x[0] % 50, (x * 1 % 50) * 1, divmod(x, 50)[1], x % [50], y, z
    """
    assert all(result < 50 for result in execute(source)["f"](numpy.array([-1e-6], "f4")))
