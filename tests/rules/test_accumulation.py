"""Float32 sums do not drift: on long, offset and out-of-range data, along any axis."""

import numpy
import pytest

import npcompat as np
from npcompat._narrow import widened
from tests.fast.paths import LAYOUTS
from tests.rules.peak import result_and_peak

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


@pytest.mark.parametrize(
    ("kind", "layout"),
    [("constant", "C"), ("offset", "C"), ("constant", "mapped"), ("constant", "subclass")],
)
@pytest.mark.parametrize("call", CALLS.replace("\n", ";").split(";"))
def test_long_reductions_agree_with_double(call, kind, layout, tmp_path):
    x = LAYOUTS[layout](data(kind), tmp_path)
    got = eval(f"np.{call.strip()}", {"np": np, "x": x})
    exact = eval(f"np.{call.strip()}", {"np": numpy, "x": x.astype(float)})
    by_blas = any(name in call for name in ("dot", "matmul", "inner", "correlate"))
    assert_near(got, exact, 2e-5 if by_blas else 4e-7)


def test_a_constant_has_its_own_mean_and_no_spread():
    x = np.full((10**6, 2), 0.1)
    assert (np.mean(x, axis=0) == 0.1).all()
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


def test_unwrap_and_polyfit_of_long_data():
    phase = 0.9 * numpy.arange(10**5)
    assert_near(np.unwrap(np.mod(phase, 2 * np.pi))[-1], phase[-1], 1e-6)
    x = np.linspace(0, 10, 10**6)
    assert_near(np.polyfit(x, x**3 - 2 * x + 1, 3)[::2], [1, -2], 1e-4)
    assert_near(np.polynomial.polynomial.polyfit(x, x**3 - 2 * x + 1, 3)[1::2], [-2, 1], 1e-4)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"])
@pytest.mark.parametrize(
    "call",
    """mean(x); mean(x, 0); sum(x, 0); nansum(x, 0); nanmean(x, 0); cumsum(x, 0)[-1]; std(x, 0)
    add.reduce(x); average(x, 0); average(x, 0, x); ma.mean(x, 0); trapezoid(x, axis=0)
    linalg.norm(x, axis=0); sum(x, 0, out=x[0].copy()); dot(x.T, x); matmul(x.T, x)
    mean(list(x), 0); sum(x.astype(float), 0, x.dtype)""".replace("\n", ";").split(";"),
)
def test_narrower_floats_do_not_drift_and_keep_their_dtype(call, dtype):
    x = numpy.resize([1 / 16, 1 / 8, 1 / 8, 1 / 32], (4096, 2)).astype(getattr(np, dtype))
    got = eval(f"np.{call.strip()}", {"np": np, "x": x})
    exact = eval(f"np.{call.strip()}", {"np": numpy, "x": x.astype(float)})
    numpys = eval(f"np.{call.strip()}", {"np": numpy, "x": x})
    assert got.dtype == np.canonicalize_dtype(numpys.dtype)
    assert (got == exact.astype(got.dtype)).all()


def test_einsum_of_float16():
    assert np.einsum("ij->j", np.ones((4096, 2), "float16")).tolist() == [4096, 4096]


@pytest.mark.parametrize(
    "call",
    """einsum("ijkl,ckl->ijc", windows, kernels); einsum("ijkl,kl", windows[::-1], kernels[0])
    sum(windows, (2, 3)); mean(windows, (2, 3), where=True); max(windows, (2, 3))
    einsum("ij,jk", spread, spread[:2].T); einsum("ij,j", spread, spread[0]); sum(spread, 1)
    linalg.norm(spread, axis=1)""".replace("\n", ";").split(";"),
)
def test_a_view_that_repeats_its_memory_is_not_expanded(call):
    def names(dtype):
        image = numpy.random.default_rng(0).random((200, 200), "f").astype(dtype)
        return {
            "windows": numpy.lib.stride_tricks.sliding_window_view(image, (21, 21)),
            "kernels": image[:42, :21].reshape(2, 21, 21),
            "spread": numpy.broadcast_to(image.ravel(), (400, image.size)),
        }

    given = names("f") | {"np": np}
    got, peak = result_and_peak(call, given)
    assert peak < given["windows"].nbytes / 4
    assert_near(got, eval(f"np.{call.strip()}", names("d") | {"np": numpy}), 1e-6)


def test_updates_of_a_huge_array_need_no_other_of_its_size():
    huge = numpy.lib.stride_tricks.as_strided(np.zeros(1), (2**50,), (0,))
    np.add.at(huge, [5, -7] * 50_000, 0.1)
    assert huge[0] == pytest.approx(10_000, rel=1e-6)
    with pytest.raises(IndexError):
        np.add.at(np.zeros(1000), [1000] * 100, 1)


def test_a_broadcast_subclass_is_not_expanded():
    class Tagged(numpy.ndarray):
        pass

    view = numpy.broadcast_to(np.ones(3).view(Tagged), (2**50, 3), subok=True)
    wide = widened(view)
    assert (type(wide), wide.dtype, wide.strides) == (Tagged, "float64", (0, 8))
