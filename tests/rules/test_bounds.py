import math

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

import npcompat as np
from tests.optional import require

BELOW_ONE = """clip(x, 1e-12, high); clip(x, None, high); clip(x, a_min=0, a_max=high)
clip(x, max=high); clip(x, 0, [high, high]); clip(x, 0, numpy.float64(high)); clip([1, 1], 0, high)
clip(x, 0, high, out=x); clip(x, 0, high, x); clip(1.0, 0, high); clip(numpy.ones(2), 0, high)
clip(np.ones(300_000), 0, high); minimum(x, high); minimum(high, x); minimum(x, high, out=x)
minimum(x, [high, high]); minimum(x[0], high); fmin(x, high); minimum.outer(x, high)
minimum.reduce(x, initial=high); min(x, initial=high); nanmin(x, initial=high)
ma.clip(np.ma.array(x), 0, high); ma.minimum(x, high); array_api.clip(x, max=high)
array_api.minimum(x, high)"""


def calls(text):
    return text.replace("\n", "; ").split("; ")


def run(call, **names):
    return eval(f"np.{call}", {"np": np, "numpy": numpy, **names})


@pytest.mark.parametrize("call", calls(BELOW_ONE))
def test_an_upper_bound_stays_below_one(off, call):
    result = run(call, x=np.ones(2), high=1 - 1e-12)
    assert result.dtype == "float32" and (result == numpy.nextafter(numpy.float32(1), 0)).all()


@pytest.mark.parametrize(
    "call",
    calls("""maximum(x, low); fmax(low, x); clip(x, low, 1); clip(x, min=low); maximum(0.0, low)
max(x, initial=low); ma.maximum(x, low); array_api.maximum(x, low)"""),
)
def test_a_lower_bound_stays_above_zero(off, call):
    assert numpy.isfinite(np.log(run(call, x=np.zeros(2), low=1e-300))).all()


def test_at_respects_a_bound(off):
    x = np.zeros(2)
    np.maximum.at(x, [0], 1e-300)
    assert x[0] > 0 == x[1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["int32", "int64", "uint32", "uint64"])
def test_clipping_to_an_integer_types_range_makes_the_cast_safe(off, kind):
    limits = numpy.iinfo(kind)
    assert np.clip(np.array([1e30]), limits.min, limits.max).astype(kind) > 0.99 * limits.max


@pytest.mark.filterwarnings("error")
def test_a_bound_beyond_float32_still_gives_a_finite_number(off):
    assert numpy.isfinite(np.clip(np.array([np.inf, -np.inf]), -1e300, 1e300)).all()


def test_other_bounds_still_equal_their_literals(off):
    assert np.clip(np.ones(1), 0, 0.1) == 0.1 and np.maximum(np.zeros(1), 0.7) == 0.7
    assert np.minimum(np.ones(1), np.inf) == 1 and np.isnan(np.minimum(np.ones(1), np.nan))


def test_results_that_are_not_single_keep_the_exact_bound(off):
    top = 2**31 - 1
    assert np.clip(np.array([2**40]), 0, top).tolist() == np.minimum([2**40], top).tolist() == [top]
    assert np.minimum(np.ones(1), numpy.float64(1 - 1e-12), out=numpy.empty(1)) == 1 - 1e-12
    assert np.maximum(np.zeros(1, "f2"), 1e-300).dtype == "float16"


@pytest.mark.parametrize(
    "call",
    calls("""mod(x, 50); mod(-x, -50); mod(x, 50.0, out=x); mod(x, d, out=d); mod(x, d, d)
mod(x, [50, 50]); mod(x[0], 50); mod(-1e-6, 50); divmod(x, 50)[1]; mod(x.astype("f8"), 50)
mod(np.full(300_000, -1e-6), 50); mod.outer(x, d); fmod([1e-7 - 50], 50); ma.mod(x, 50)
array_api.remainder(x, 50)"""),
)
def test_a_remainder_stays_below_its_divisor(off, call):
    result = run(call, x=np.full(2, -1e-6), d=np.full(2, 50.0))
    assert result.dtype == "float32" and (abs(result) == numpy.float32(49.999996)).all()


@given(st.floats(-1e3, 1e3), st.floats(1e-3, 1e3))
def test_a_remainder_is_in_range_and_within_a_step_of_numpys(x, divisor):
    x = numpy.float32(x)
    with np.allow_float64(False):
        found = np.mod(x, divisor)
    assert 0 <= found < divisor and abs(found - x % divisor) <= numpy.spacing(x % divisor)


def test_a_remainder_leaves_alone_what_it_did_not_compute(off):
    out = np.full(2, 50.0)
    np.mod(np.full(2, -1e-6), 50, out=out, where=[True, False])
    assert out[0] < 50 == out[1] and np.mod(np.array([-1.0]), math.inf) == math.inf


@pytest.mark.parametrize("kind", ["Series", "DataFrame"])
def test_labelled_data_keeps_its_bounds(off, kind):
    data = getattr(require("pandas"), kind)(np.array([-1e-6, 1]))
    for result, limit in [(np.mod(data, 50), 50), (np.minimum(data, 1 - 1e-12), 1)]:
        assert type(result) is type(data) and (result.to_numpy() < limit).all()


@pytest.mark.parametrize("kind", [numpy.int32, numpy.int64])
def test_a_numpy_integer_is_a_bound(kind):
    top = kind(2**31 - 1)
    for clipped in (np.clip(np.array([3e9]), kind(0), top), np.minimum(top, np.array([3e9]))):
        assert clipped.astype(numpy.int32) > 0


def test_a_number_listed_with_a_float32_is_a_bound():
    zero, one = np.arange(2.0)
    assert np.max([zero, 1e-300]) > 0 and np.min((1 - 1e-12, one)) < 1
    assert np.max([zero, 0.1]) == 0.1
