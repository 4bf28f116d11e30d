import numpy
import pytest

import npcompat as np

pytestmark = pytest.mark.usefixtures("off")


@pytest.fixture(params=["allclose", "isclose", "ma.allclose"])
def close(request):
    function = eval(f"np.{request.param}")
    return lambda *args, **kwargs: bool(numpy.all(function(*args, **kwargs)))


def test_noise_around_zero_is_close(close):
    a = np.random.default_rng(0).normal(size=(5, 5))
    q = np.linalg.qr(a).Q
    assert close(q.T @ q, np.eye(5)) and close(np.sin(np.array([np.pi / 2, np.pi])), [1, 0])


def test_small_values_do_not_become_equal(close):
    assert not close(np.array([1e-7, 2e-7]), [2e-7, 4e-7])
    assert not close(np.array([np.inf, 1e-7]), [np.inf, 0])
    assert not close(np.array([1e6, 1e-5]), [1e6, 0])


def test_a_given_tolerance_and_double_data_keep_numpys_answer(close):
    assert not close(np.array([1, 1e-7]), [1, 0], atol=1e-8)
    assert not close(numpy.array([1, 1e-7]), [1, 0])
    assert close(np.zeros(0), [])
