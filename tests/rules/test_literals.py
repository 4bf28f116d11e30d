"""A program's own numbers still match its float32 arrays."""

import numpy
import pytest

import npcompat as np

CHECKS = """array_equal(x, [.1, .7]); array_equiv([.1, .7], x); equal(x, [.1, .7]).all()
less_equal(x, (.1, .7)).all(); greater_equal([.1, .7], x).all(); equal.outer(x, [.7]).any()
isin(x, [.1, .7]).all(); isin(.7, x); isin(element=[.1], test_elements=x).all()
searchsorted(x, .7) == 1; searchsorted([.1, .7], x, "right").tolist() == [1, 2]
digitize(x, [.1, .7]).tolist() == [1, 2]; interp(x[1:], [.7, 1], [1, 2], left=np.nan) == 1
intersect1d(x, [.7]).size == 1; setdiff1d(x, [.1, .7]).size == 0; union1d(x, [.7]).size == 2
setxor1d(x, [.7]).size == 1; allclose(x, [.1, .7], rtol=0, atol=0)
histogram(x, [.1, .7, 1])[0].tolist() == [1, 1]; histogram(x, 2, (.7, 1))[0].sum() == 1
histogram(x, 2, (0, .1))[0].sum() == 1; histogram2d(x, x, [[.7, 1], [.7, 1]])[0].sum() == 1
histogramdd([x, x], 1, [(.7, 1), (.7, 1)])[0].sum() == 1; ma.allequal(x, [.1, .7])
ma.masked_equal(x, .7).count() == 1; ma.masked_inside(x, .7, 1).count() == 1
ma.equal(x, .7).any(); array_equal([x[0], x[1]], [.1, .7])
array_equal(np.array([123456789.]), [123456789]); nextafter(1., 2.) > 1; nextafter(0, 1) > 0
add(1, np.spacing(1.)) > 1"""


@pytest.mark.parametrize("check", CHECKS.replace("\n", ";").split(";"))
def test_what_holds_in_double_holds_in_single(check):
    for flag in (True, False):
        with np.allow_float64(flag):
            assert eval(f"np.{check.strip()}", {"np": np, "x": np.array([0.1, 0.7])})


def test_different_numbers_and_double_arrays_still_differ():
    x = np.array([0.1])
    assert not np.array_equal(x, [0.1000001])
    assert not np.array_equal(x, numpy.array([0.1]))
    assert not np.array_equal([0.1], [0.1 + 1e-12])


def test_assertions_match_literals_and_fit_their_defaults():
    x, testing = np.array([0.1, 0.7]), np.testing
    testing.assert_array_equal(x, [0.1, 0.7])
    testing.assert_equal({"x": [x, 1]}, {"x": [[0.1, 0.7], 1]})
    testing.assert_array_max_ulp(x, [0.1, 0.7], 0)
    near = np.nextafter(np.nextafter(100 * x, 100), 100)
    testing.assert_allclose(near, [10, 70])
    testing.assert_almost_equal(near, [10, 70])
    testing.assert_array_almost_equal(near, [10, 70])
    testing.assert_approx_equal(near[1], 70)
    for failing in [
        lambda: testing.assert_allclose(near, [10, 70], rtol=1e-8),
        lambda: testing.assert_allclose(x * 1.0001, x),
        lambda: testing.assert_allclose([1 + 1e-6], [1]),
        lambda: testing.assert_almost_equal(x + 1e-5, x),
        lambda: testing.assert_equal({"x": x}, {"x": [0.1, 0.7], "y": 1}),
        lambda: testing.assert_array_equal(np.ones(1), [1], strict=True),
    ]:
        with pytest.raises(AssertionError):
            failing()
