"""Float32 sums do not drift: on long, offset and out-of-range data, along any axis."""

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import npcompat as np

LENGTH = 300_000
CALLS = """sum(x, 0); mean(x, 0); var(x, 0); std(x, 0, ddof=1); cumsum(x, 0); nansum(x, 0)
nanmean(x, 0); nanvar(x, 0); nanstd(x, 0); nancumsum(x, 0); cumulative_sum(x, axis=0)
average(x, 0); average(x, 0, x[:, 0]); average(x, 0, x, True)[1]; sum(x, 0, where=x > 0)
sum(x, 0, initial=1); sum(x, 0, dtype=x.dtype); sum(a=x, axis=0); mean(list(x[:20000]), 0)
sum(x, 0, out=np.zeros(2, x.dtype)); mean(x, 0, out=np.zeros(2, x.dtype)); sum(x.T, 1)
cumsum(x, 0, out=np.zeros_like(x)); add.reduce(x); add.accumulate(x); add.reduceat(x, [0, 9])
subtract.reduce(x); hypot.reduce(x); logaddexp.accumulate(x); linalg.norm(x); linalg.norm(x, axis=0)
linalg.norm(x, 1); linalg.norm(x, 3, 0); linalg.norm(x[:, 0], 1); linalg.vector_norm(x, axis=0)
linalg.matrix_norm(x); trapezoid(x, axis=0); trapezoid(x[:, 0], np.arange(len(x), dtype=x.dtype))
einsum("ij->j", x); einsum("ij,ij->j", x, x); einsum(x, [0, 1], [1]); einsum("i...,i...", x, x)
einsum("ij,i", x, x[:, 0]); einsum("ij,ji", x, x.T); einsum("ij,ik", x, x); tensordot(x.T, x, 1)
einsum("kij->jk", x.reshape(3, -1, 2)); convolve(x[:, 0], x[9:, 1], "valid")
dot(x[:, 0], x[:, 1]); dot(x.T, x); matmul(x[:, 0], x); vdot(x, x); inner(x.T, x.T)
vecdot(x, x, axis=0); tensordot(x, x, (0, 0)); linalg.multi_dot([x.T, x])
correlate(x[:, 0], x[:, 1])
ma.sum(x, 0); ma.mean(x, 0); ma.std(x, 0); ma.cumsum(x, 0); ma.average(x, 0); ma.add.reduce(x)
mean(np.ma.array(x), 0); histogram(x, 1, (0, 1e5), weights=x)[0]; quantile(x, .3, 0)
trace(np.broadcast_to(x[:, None], (len(x), len(x), 2)))"""


def data(kind):
    noise = numpy.random.default_rng(0).standard_normal((LENGTH, 2))
    return {"constant": 0 * noise + 0.1, "offset": 1e4 + noise / 100}[kind].astype("float32")


def assert_near(got, exact, tolerance=4e-7):
    assert got.dtype in ("float32", "complex64") and numpy.shape(got) == numpy.shape(exact)
    numpy.testing.assert_allclose(got, exact, rtol=tolerance, atol=1e-12)


@pytest.mark.parametrize("kind", ["constant", "offset"])
@pytest.mark.parametrize("call", CALLS.replace("\n", ";").split(";"))
def test_long_reductions_agree_with_double(call, kind):
    x = data(kind)
    got = eval(f"np.{call.strip()}", {"np": np, "x": x})
    exact = eval(f"np.{call.strip()}", {"np": numpy, "x": x.astype(float)})
    by_blas = any(name in call for name in ("dot", "matmul", "inner", "correlate"))
    assert_near(got, exact, 2e-5 if by_blas else 4e-7)


def test_a_constant_has_its_own_mean_and_no_spread():
    x = np.full((10**6, 2), 0.1)
    assert_near(np.mean(x, axis=0), x[0])
    assert (np.std(x, axis=0) == 0).all() and np.std(x) == 0


@pytest.mark.parametrize("size", [40, 10**5])
@pytest.mark.parametrize("scale", [1e-30, 1e36])
@pytest.mark.parametrize("name", ["mean", "std", "nanstd", "nanmean", "average"])
def test_results_in_range_survive_sums_and_squares_that_are_not(name, scale, size):
    x = (scale * numpy.linspace(1, 100, size)).astype("float32").reshape(-1, 4)
    for axis in (None, 0, 1):
        got = getattr(np, name)(x, axis)
        assert_near(got / scale, getattr(numpy, name)(x.astype(float), axis) / scale, 1e-6)
    assert_near(np.linalg.norm(x / 1000) / scale, numpy.linalg.norm(x.astype(float) / 1000) / scale)


@settings(max_examples=60)
@given(
    shape=st.sampled_from(
        [(70001,), (3, 50001), (50001, 3), (301, 299), (37, 41, 103), (1, 20000)]
    ),
    name=st.sampled_from(["sum", "mean", "var", "nansum", "nanmean", "nanstd", "cumsum"]),
    dtype=st.sampled_from(["float32", "complex64", ">f4"]),
    keepdims=st.booleans(),
    choices=st.data(),
)
def test_any_layout_and_any_axes(shape, name, dtype, keepdims, choices):
    x = numpy.random.default_rng(0).uniform(1, 2, shape).astype(dtype)
    x = x * (1 + 2j) if dtype == "complex64" else x
    if name.startswith("nan") and min(shape) > 3:
        x.ravel()[::997] = numpy.nan
    x = x.transpose(choices.draw(st.permutations(range(x.ndim))))
    x = x[:: choices.draw(st.sampled_from([1, -1, 2]))]
    axes = st.integers(0, x.ndim - 1)
    if name == "cumsum":
        options = {"axis": choices.draw(st.none() | axes)}
    else:
        axis = choices.draw(st.none() | axes | st.sets(axes, min_size=1).map(tuple))
        options = {"axis": axis, "keepdims": keepdims}
    exact = getattr(numpy, name)(x.astype(numpy.promote_types(x.dtype, float)), **options)
    assert_near(getattr(np, name)(x, **options), exact, 1e-6)


@pytest.mark.parametrize("size", [4, 10**5])
def test_special_values_behave_as_in_numpy(size):
    x = np.ones(size)
    x[0] = numpy.inf
    assert np.sum(x) == np.mean(x) == np.linalg.norm(x) == numpy.inf
    x[-1] = -numpy.inf
    with pytest.warns(RuntimeWarning, match="invalid"):
        assert numpy.isnan(np.sum(x))
    with pytest.warns(RuntimeWarning, match="overflow"):
        assert np.sum(np.full(size, 3e38)) == numpy.inf
    with pytest.warns(RuntimeWarning, match="Mean of empty slice"):
        assert numpy.isnan(np.nanmean(np.full(size, numpy.nan)))


def test_a_product_survives_factors_whose_running_product_does_not_fit():
    assert np.prod(np.array([1e30, 1e30, 1e-30, 1e-30])) == pytest.approx(1)


@pytest.mark.parametrize("size", [3, 10**7])
def test_many_updates_of_one_element_add_up(size):
    totals = np.zeros(size)
    np.add.at(totals, numpy.ones(10**6, int), 0.1)
    assert totals[:3].tolist() == [0, 1e5, 0]


def test_unwrap_and_polyfit_of_long_data():
    phase = 0.9 * numpy.arange(10**5)
    assert_near(np.unwrap(np.mod(phase, 2 * np.pi))[-1], phase[-1], 1e-6)
    x = np.linspace(0, 10, 10**6)
    assert_near(np.polyfit(x, x**3 - 2 * x + 1, 3)[::2], [1, -2], 1e-4)
    assert_near(np.polynomial.polynomial.polyfit(x, x**3 - 2 * x + 1, 3)[1::2], [-2, 1], 1e-4)
