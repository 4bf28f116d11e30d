"""Wider input is computed in double and rounded once."""

import operator

import numpy
import pytest

import npcompat as np

pytestmark = pytest.mark.filterwarnings("ignore:float32 merges or changes")


def test_a_range_does_not_drift():
    assert np.arange(1000, 1001, 0.001)[-1] == numpy.float32(1000.999)
    assert len(np.arange(2**60, 2**60 + 5, dtype=float)) == 5
    exact = numpy.linspace(float(numpy.float32(0.1)), 1000, 999)
    assert (np.linspace(np.float32(0.1), np.float32(1000), 999) == exact.astype("f4")).all()


@pytest.mark.parametrize("size", [2, 10**5])
def test_inputs_are_never_narrowed_first(size):
    times = 1.7e9 + 30 * numpy.arange(size)
    assert (np.diff(times) == 30).all() and (np.diff(times.tolist()) == 30).all()
    assert (np.subtract(times[1:], times[:-1]) == 30).all()
    assert (np.subtract(times.astype(int), 1.7e9)[:2] == [0, 30]).all()


def test_an_explicit_double_dtype_computes_in_double():
    x = np.full(10**6, 0.1)
    assert (np.cumsum(x, dtype=np.float64) == x.cumsum(dtype=float).astype("f4")).all()
    assert np.sum(x, dtype=float).dtype == "float32"


@pytest.mark.parametrize("size", [2, 10**6])
@pytest.mark.parametrize(
    "call",
    [
        np.array,
        np.abs,
        np.negative,
        np.ceil,
        np.rint,
        np.square,
        np.conjugate,
        np.cumsum,
        lambda x: np.array(x.tolist()),
        lambda x: np.maximum(x, 0),
        lambda x: np.fmax(x, 0),
        lambda x: np.add(x, 1),
        lambda x: np.clip(x, 0, None),
        lambda x: np.where(x > 0, x, 0),
        lambda x: np.concatenate([x, x]),
    ],
)
def test_overflow_warns(call, size):
    x = numpy.ones(size)
    x[0] = 1e100
    with pytest.warns(RuntimeWarning, match="overflow"):
        assert numpy.isinf(call(x)[0])


@pytest.mark.parametrize("call", [np.exp, np.cosh, np.exp2, lambda k: np.power(9.0, k)])
def test_overflow_from_integers_warns(call):
    k = numpy.ones(10**6, int)
    k[0] = 200
    with pytest.warns(RuntimeWarning, match="overflow"):
        assert numpy.isinf(call(k)[0])


def test_uninitialised_memory_is_not_cast():
    numpy.full(100, 1e300)  # freed, for the next array of this size to get
    with numpy.errstate(all="raise"):
        assert np.empty_like(numpy.ones(100)).dtype == np.ma.masked_all(100).dtype == "float32"


def test_nan_to_num_stays_finite():
    assert np.nan_to_num([numpy.inf, numpy.nan]).tolist() == [np.finfo(float).max, 0]
    assert numpy.isfinite(np.nan_to_num(numpy.array([-numpy.inf]))).all()


@pytest.mark.parametrize("size", [1, 10**5])
@pytest.mark.parametrize(("value", "decimals"), [(26845, 4), (7e33, 6), (1e30, 12), (3e9, -2)])
def test_rounding_leaves_what_is_round_already(value, decimals, size):
    x = np.full(size, float(value))
    for found in [
        np.round(x, decimals),
        np.around(a=x, decimals=np.int64(decimals)),
        np.round(x, decimals, np.empty_like(x)),
        np.ma.round(np.ma.array(x), decimals),
        np.round(x * (1 + 0j), decimals).real,
        np.round(x[0], decimals),
    ]:
        assert found.dtype == "float32" and (found == x).all()


@pytest.mark.parametrize("method", ["nearest", "higher", "lower"])
def test_the_ranks_of_quantiles_are_not_rounded(method):
    x = numpy.broadcast_to(numpy.float32(1), 2**24 + 4)
    assert np.quantile(x, np.linspace(0, 1, 3), method=method).tolist() == [1, 1, 1]
    for function, q in [(np.quantile, [0.1, 0.7]), (np.nanpercentile, [10.0, 70.0])]:
        assert function(np.arange(11.0), np.array(q), method=method).tolist() == [1, 7]


def test_integers_and_other_dtypes_are_untouched():
    for dtype in ["int64", "bool", "float16", "longdouble", "m8[s]"]:
        for size in (2, 10**5):
            x = np.ones(size, dtype)
            assert np.add(x, x).dtype == np.concatenate([x, x]).dtype == dtype
    assert np.arange(3).dtype == np.mgrid[0:2, 0:2].dtype == np.r_[1, 2].dtype == "int64"


def test_dtypes_that_are_not_double_stay_as_numpy_gives_them():
    assert np.ix_([], range(0))[0].dtype == numpy.intp
    for data in (numpy.arange(5, dtype="f2"), numpy.arange(5)):
        assert np.quantile(data, 1).dtype == np.canonicalize_dtype(numpy.quantile(data, 1).dtype)


@pytest.mark.parametrize("name", ["add", "subtract", "multiply", "divide"])
@pytest.mark.parametrize("other", [[3, -7], [2**24 + 1, 1], [0.5, 1e9], [0.1, 2], [2**63 - 1, 1]])
def test_a_short_wide_operand_beside_a_large_array(name, other):
    x, other = numpy.random.default_rng(0).normal(size=(10**5, 2)).astype("f4"), numpy.array(other)
    for pair in [(x, other), (other, x), (x, other[0])]:
        assert (getattr(np, name)(*pair) == getattr(numpy, name)(*pair).astype("f4")).all()


def test_the_complex_exponential():
    rng = numpy.random.default_rng(0)
    z = (rng.normal(0, 9, 10**5) + 1j * rng.normal(0, 1e3, 10**5)).astype("c8").reshape(100, -1).T
    assert abs(np.exp(z) / numpy.exp(z.astype("c16")) - 1).max() < 5e-7
    for special in [numpy.nan, -numpy.inf, complex(0, numpy.inf), 89 + 1j, -100]:
        z[5, 5] = special
        with numpy.errstate(all="ignore"):
            numpy.testing.assert_array_equal(np.exp(z)[5, 5], numpy.exp(z[5, 5]))


@pytest.mark.parametrize("shape", [(40, 10**5), (300, 100)])
@pytest.mark.parametrize(("offset", "scale"), [(1e5, 1), (0, 1e-20), (0, 1e18)])
def test_covariances_of_large_tables(shape, offset, scale):
    table = numpy.random.default_rng(0).normal(offset, scale, shape).astype("f4")
    for name, data, options in [
        ("cov", table, {}),
        ("cov", table.T.copy(), {"rowvar": False, "bias": True}),
        ("corrcoef", table, {}),
    ]:
        ours, exact = getattr(np, name)(data, **options), getattr(numpy, name)(data, **options)
        assert ours.dtype == "f4" and (ours == ours.T).all()
        assert abs(ours - exact).max() < 2e-6 * exact.max() + 2e-45


@pytest.mark.parametrize("name", ["add", "subtract", "multiply", "divide"])
@pytest.mark.parametrize(
    "other", [3.0, 0.1, numpy.float64(0.5), numpy.float32(0.1), 1e-45, 2.0**80]
)
def test_integers_on_either_side_of_what_float32_holds(name, other):
    k = numpy.arange(2**24 - 4 * 10**5, 2**24) * numpy.array([[1], [-1]])
    k[:, 70_000:70_099] *= 3
    for pair in [(k, other), (other, k), (k, numpy.full(k.shape, other, "f4"))]:
        with numpy.errstate(all="ignore"):
            expected = getattr(numpy, name)(*pair).astype("f4")
            assert (getattr(np, name)(*pair) == expected).all()
    assert (np.sqrt(k[0]) == numpy.sqrt(k[0]).astype("f4")).all()


@pytest.mark.parametrize("name", ["sum", "mean", "std", "var", "max", "min", "linalg.norm"])
@pytest.mark.parametrize(
    "data", [[0.1, 7, -3], [[1e8, 1], [-1e8, 0.5]], [-0.0], [3e38, 3e38], [numpy.nan, 1], 2.5]
)
def test_tiny_reductions_round_once(name, data):
    ours, theirs = (operator.attrgetter(name)(module) for module in (np, numpy))
    x = numpy.array(data, "f4")
    with numpy.errstate(all="ignore"):
        assert repr(ours(x)) == repr(numpy.float32(theirs(x.astype("f8"))))


@pytest.mark.parametrize("ends", [(0, 1), (-0.0, 3), (1e9, -7.7), (2, 2), (2**60, 2**60 + 999)])
def test_a_short_linspace_is_numpys(ends):
    assert np.linspace(*ends, 7).tobytes() == numpy.linspace(*ends, 7).astype("f4").tobytes()


@pytest.mark.parametrize("start", [0.0, -0.3, 7.1])
def test_a_rounded_step_or_end_adds_no_element(start):
    for count in [*range(1, 200), 50_000]:
        step, stop = np.divide(0.7, count), np.add(start, 0.7)
        assert len(np.arange(start, stop, step)) == count
        assert len(np.arange(stop, start, -step)) == count
        assert len(np.r_[start:stop:step]) == len(np.mgrid[start:stop:step, 0:1][0]) == count
    assert len(np.arange(0, 1.001, np.float32(0.1))) == 11
    assert len(np.arange(np.float32(0), 10**6 + 0.01)) == 10**6 + 1


@pytest.mark.parametrize("start", [0, -0.0, 1, -1, 1000, 1023.5, -7.3, 1e-310, 2.0**40])
@pytest.mark.parametrize("step", [1e-5, -3e-5, 0.5, 1 / 3, 977])
def test_a_long_range_is_numpys_rounded(start, step):
    ends = start, start + 70_000 * step, float(step)
    numpy.testing.assert_array_equal(np.arange(*ends), numpy.arange(*ends).astype("f4"))


@pytest.mark.parametrize("method", ["higher", "lower"])
def test_evenly_spaced_quantiles_pick_what_they_do_in_double(method):
    expected = numpy.quantile(numpy.arange(4.0), numpy.linspace(0, 1, 4), method=method)
    assert (np.quantile(np.arange(4.0), np.linspace(0, 1, 4), method=method) == expected).all()
