"""Each fast path is taken where it should be, and gives its rule's answer or NumPy's error."""

import warnings

import numpy
import pytest

import npcompat as np
from npcompat._fast import threads
from npcompat._fast.path import DECLINED, FastPath
from npcompat._fast.thresholds import LARGE, PARALLEL
from tests.fast.paths import PATHS, assert_same_answer, paths_taken, rules_alone

ROUNDING = 1e-6
# For each path: the error that it may have beside the largest value, and calls that it must take.
CALLS = {
    "copies.append": (0, "append(wide, 1.0); append(x, ints)"),
    "copies.copy": (0, "copy(wide); copy(table64, 'F')"),
    "copies.diagonal_matrix": (0, "diag(wide[:9], 1)"),
    "copies.meshgrid": (0, "meshgrid(wide[:9], [1, 2.5]); meshgrid([0.1], x[:3], copy=False)"),
    "copies.repeats": (0, "tile(wide[:9], 3); repeat([0.1], 4); tril(table64)"),
    "covariance.corrcoef": (ROUNDING, "corrcoef(table, rowvar=False)"),
    "covariance.cov": (ROUNDING, "cov(table.T); cov(table, rowvar=False, ddof=0)"),
    "cumulative.cumulative": (
        ROUNDING,
        "cumsum(x); cumsum(table, 0); cumprod(near1); nancumsum(holes); cumsum(wide)",
    ),
    "cumulative.standard_cumulative": (
        ROUNDING,
        "cumulative_sum(x); cumulative_prod(table, axis=1)",
    ),
    "cumulative.ufunc_accumulate": (ROUNDING, "add.accumulate(table); multiply.accumulate(near1)"),
    "elementwise.complex_exponential": (ROUNDING, "exp(z)"),
    "elementwise.into_single": (
        0,
        """sqrt(ints); divide(ints, 3); add(x, wide); multiply(table, ints[:64]); modf(wide)
        add(ints, 1, dtype=float); sin(long); add(long, long); multiply(long, 2, long.copy())""",
    ),
    "elementwise.outer_method": (0, "subtract.outer(wide[:400], ints[:400])"),
    "elementwise.outer_product": (0, "outer(wide[:400], x[:400])"),
    "fourier.along_axes": (
        ROUNDING,
        """fft.fft2(table); fft.ifftn(table); fft.rfftn(table, (9, 70), (0, 1)); fft.irfft2(table)
        fft.fftn(table[:63].reshape(7, 9, 64), axes=(2, 0), norm='ortho')""",
    ),
    "fourier.along_one_axis": (
        ROUNDING,
        "fft.fft(x); fft.ifft(z, 999); fft.rfft(table, axis=0); fft.irfft(z, norm='forward')",
    ),
    "pointwise.in_tiles": (
        0,
        "clip(ints, 0.5, 9.5); sinc(ints); interp(x, [0, 1], [2, 3]); polyval([1, 2.5], wide)",
    ),
    "pointwise.round_to_decimals": (0, "round(x, 3); round(x[:9], -1); round(x[0], 2)"),
    "pointwise.vander": (0, "vander(wide, 3)"),
    "pointwise.where": (
        0,
        "where(x > 0.5, 1.0, 0.1); where(x > 0.5, x, wide); where(x[:3], 1, 0.1)",
    ),
    "products.correlate": (ROUNDING, "correlate(x, x)"),
    "products.einsum": (ROUNDING, "einsum('ij->j', table); einsum('ij,i', table, x[: len(table)])"),
    "products.product": (
        ROUNDING,
        """dot(x, x); vdot(z, z); matmul(table.T, table); inner(table.T, table.T); vecdot(x, x)
        dot(table64, table[:64])""",
    ),
    "products.tensordot": (ROUNDING, "tensordot(table, table)"),
    "random.independent_draws": (
        0,
        "random.normal(size=n); random.normal(x, 2); random.gamma(2, 3, (n, 2)); random.rand(n)",
    ),
    "random.vector_draws": (
        0,
        "random.dirichlet([1, 2], n); random.multivariate_normal([0, 1], [[2, 1], [1, 1]], n)",
    ),
    "ranges.arange": (0, "arange(0.3, 9, 1e-5); arange(n, dtype=float); arange(0, -1, -1e-6)"),
    "ranges.frequencies": (0, "fft.fftfreq(n, 0.1); fft.rfftfreq(n)"),
    "ranges.geomspace": (0, "geomspace(-1, -9, n)"),
    "ranges.grid": (0, "mgrid[0:1:5j, 0.1:1:0.3]; ogrid[0 : 1 : n * 1j]"),
    "ranges.joined": (0, "r_[wide, 1, 0:1:5j]; c_[x, wide]"),
    "ranges.linspace": (0, "linspace(-1, 1, n); linspace(0, 1, 5); linspace([0, 1], 3, n, False)"),
    "ranges.logspace": (0, "logspace(0, 3, n, base=2)"),
    "ranges.window": (0, "hanning(n); kaiser(n + 1, 5.0)"),
    "reductions.average": (
        ROUNDING,
        "average(table, 0); average(table, 1, x[:64]); average(x, 0, x)",
    ),
    "reductions.extreme": (0, "max(table, 1); min(x); nanmax(holes); amin(table, 0)"),
    "reductions.mean": (ROUNDING, "mean(x); mean(table, 0, keepdims=True); mean(z); mean(x[:9])"),
    "reductions.nanmean": (ROUNDING, "nanmean(holes)"),
    "reductions.nansum": (ROUNDING, "nansum(holes)"),
    "reductions.norm": (
        ROUNDING,
        "linalg.norm(x); linalg.norm(z); linalg.norm(table, 1, 0); linalg.norm(table, 'fro')",
    ),
    "reductions.prod": (ROUNDING, "prod(near1); prod(table[:, :4].repeat(4, 0), 1)"),
    "reductions.ptp": (0, "ptp(table, 1)"),
    "reductions.sum_": (ROUNDING, "sum(x); sum(table, 1); sum(holes); sum(long); sum(x[:9])"),
    "reductions.trapezoid": (ROUNDING, "trapezoid(table, dx=0.1); trapezoid(x, numpy.sort(x))"),
    "reductions.ufunc_reduce": (ROUNDING, "add.reduce(table); fmin.reduce(table, 1)"),
    "reductions.variance": (ROUNDING, "var(x); std(table, 0, ddof=1); nanstd(holes); var(z)"),
    "reductions.vector_norm": (ROUNDING, "linalg.vector_norm(table, axis=1)"),
    "updates.dense_updates": (ROUNDING, "add.at(target, ints % 7, x) or target"),
}

BAD_CALLS = """sum(table, 2); sum(table, [0]); sum(table, (0, 0)); mean(table, 1.0)
var(table, True); max(table, "0")
sum(x, keepdims=None); cumsum(table, 5); cumsum(table, (0, 1)); cumsum(x, 0, "no")
cumulative_sum(table); add.accumulate(table, None); std(x, ddof="1"); sum(x, 0, axis=0); sum()
linalg.norm(x, "fro"); linalg.norm(table, "1", 0); average(table, 0, x); average(x, 0, 0 * x)
trapezoid(x, x[:9]); dot(table, table); dot(x, x[1:]); matmul(x, 2); einsum("ij->k", table)
einsum("ij,j", table, x); einsum("i->", table); einsum("ij->jj", table); tensordot(table, x, 1)
tensordot(table, table, 3); correlate(x, x, "some"); cov(table.T, ddof=0.5); add(x, x[1:])
add(ints, wide[1:]); add(x, "a"); sqrt(ints, dtype="no"); add(long, 1, out=x); sin(long, 1)
add(long, 1.5, out=long.astype(int)); where(x > 0, wide[1:], 0); round(x, 1.5); vander(wide, -1)
fft.irfft(numpy.ones(1024, "F"), n=0); fft.fft(x, -1); fft.fft(x, axis=1); fft.fft(x, norm="no")
fft.rfft(z); fft.fft2(x); fft.fftn(table, (3,), (0, 1)); fft.irfft(table[:, :1]); fft.fft(x, 2.5)
linspace(0, 1, -n); linspace(0, 1, float(n)); arange(0.0, 1, 0); arange(0.0, numpy.inf)
geomspace(0, 1, n); hanning(n, 1); kaiser(n); fft.fftfreq(n, 0); random.normal(x, size=3 * n)
random.normal(0, -1, n); random.normal(size=-n); random.dirichlet([1, -1], n); append(x, table, 0)
add.at(x[:9].copy(), ints, 1); add.at(x[:9].copy(), ints % 9, x[1:]); clip(ints, x[:3], 2)
interp(x, [0, 1], [2]); meshgrid(x, indexing=1)
linalg.solve(numpy.ones((200, 200), "f"), x[:200])"""


def split(text):
    return [call.strip() for call in text.replace("\n", ";").split(";")]


@pytest.fixture(scope="module")
def arrays():
    random, n = numpy.random.default_rng(0), LARGE + 65
    x, wide = random.random(n, "f"), random.random(n)
    return {
        "n": n,
        "x": x,
        "wide": wide,
        "ints": numpy.arange(n),
        "z": (x + 1j * wide).astype("F"),
        "near1": 1 + (x - 0.5) / 1000,
        "holes": numpy.where(x < 0.01, numpy.nan, x),
        "table": x[:-1].reshape(-1, 64),
        "table64": wide[:-1].reshape(-1, 64),
        "long": random.random(PARALLEL + 1, "f"),
    }


def evaluate(call, arrays, module=np):
    numpy.random.seed(0)
    names = {"np": module, "numpy": numpy, "target": numpy.ones(7, "f")}
    return eval(f"np.{call}", arrays | names)


def test_every_path_has_calls():
    assert CALLS.keys() == PATHS.keys()


@pytest.mark.parametrize(
    ("name", "call"), [(name, call) for name, (_, text) in CALLS.items() for call in split(text)]
)
def test_a_path_is_taken_and_gives_its_rules_answer(name, call, arrays, two_threads):
    if name == "elementwise.into_single" and "long" in call and not threads.ARE_RELIABLE:
        pytest.skip("this NumPy gets no threads")
    with paths_taken() as taken:
        fast = evaluate(call, arrays)
    with rules_alone():
        plain = evaluate(call, arrays)
    assert name in taken
    tolerance = CALLS[name][0]
    assert_same_answer(fast, plain, tolerance, abs(plain).max() if tolerance else None)


@pytest.mark.parametrize("call", split(BAD_CALLS))
def test_a_bad_call_gets_numpys_own_error(call, arrays, two_threads):
    def outcome(module):
        with warnings.catch_warnings(), pytest.raises(Exception) as raised:
            warnings.simplefilter("error")
            evaluate(call, arrays, module)
        return raised.type, str(raised.value)

    assert outcome(np) == outcome(numpy)


@pytest.mark.parametrize("error", [TypeError, ValueError])
def test_a_paths_own_error_is_no_refusal(error):
    def attempt(_, a):
        raise error("in the path")

    with pytest.raises(error, match="in the path"):
        FastPath(attempt).over()(numpy.sum)([1])


def test_a_path_sees_only_calls_that_fit_it_and_can_decline():
    call = FastPath(lambda _, a, axis=None: "fast" if axis is None else DECLINED).over()(numpy.sum)
    assert call([1, 2]) == call(a=[1, 2], axis=None) == "fast"
    assert call([1, 2], 0) == call([1, 2], None, int) == call([1, 2], initial=0) == 3
