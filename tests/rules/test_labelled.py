"""NumPy's functions follow the same rules for pandas objects as for arrays."""

import numpy
import pytest

import npcompat as np
from tests.optional import require

LENGTH = 200_000


@pytest.fixture
def pandas():
    return require("pandas")


def test_round_loses_no_digits(pandas):
    frame = pandas.DataFrame({"x": np.array([26845.0, 7e33]), "n": [1, 2]})
    assert np.round(frame, 4).equals(frame)
    assert np.round(frame.x, 6).equals(frame.x)


def test_sums_do_not_drift(pandas):
    tenths, places = pandas.Series(np.full(LENGTH, 0.1)), pandas.Series(np.zeros(LENGTH, int))
    np.add.at(added := np.zeros(1), places, 0.1)
    running = np.cumsum(tenths)
    assert (type(running), running.dtype) == (pandas.Series, "float32")
    sums = [
        added[0],
        running.iloc[-1],
        np.histogram(places, [-1, 1], weights=tenths)[0][0],
        np.dot(tenths * 0 + 1, pandas.DataFrame(np.full((LENGTH, 2), 0.1)))[0],
    ]
    numpy.testing.assert_allclose(sums, LENGTH / 10, rtol=1e-6)


def test_rounding_noise_adds_no_rank(pandas):
    a = np.random.default_rng(0).normal(size=(6, 4))
    low = a[:, :2] @ a[:2]
    numpy.testing.assert_array_equal(np.linalg.pinv(pandas.DataFrame(low)), np.linalg.pinv(low))
