import pytest

import npcompat as np
from tests.optional import require

torch = require("torch")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "code",
    [
        "np.linspace(0, 1, 4)",
        "np.random.default_rng(0).normal(size=10**6)",
        "np.sort([1.0, 3.0, 2.0], descending=True)",
        "np.cumsum(np.ones((2, 2)), axis=0)",
        "np.linalg.inv(np.eye(200))",
        "np.fft.irfft(np.ones(10**4))",
    ],
)
def test_from_numpy_shares_our_memory(code, allowed):
    array = eval(code)
    tensor = torch.from_numpy(array)
    assert tensor.dtype == (torch.float64 if allowed else torch.float32)
    tensor.fill_(7)
    assert (array == 7).all()


def test_a_default_layer_takes_our_arrays(off):
    assert torch.nn.Linear(3, 2)(torch.from_numpy(np.ones((4, 3)))).shape == (4, 2)


@pytest.mark.parametrize("view", [np.asarray, np.ravel, np.from_dlpack])
def test_a_write_to_a_double_tensor_lands(view, allowed):
    tensor = torch.zeros(2, dtype=torch.float64)
    view(tensor)[0] = 5
    assert tensor.tolist() == [5, 0]
