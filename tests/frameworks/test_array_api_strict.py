import numpy
import pytest

import npcompat
from tests.frameworks.checks import check_round_trip, each_dtype, expected_bytes, sample
from tests.optional import require

xp = require("array_api_strict")
# Its dtypes warn when they are compared with NumPy's.
pytestmark = pytest.mark.filterwarnings("error")


@each_dtype("array_api_strict")
def test_bytes(dtype):
    array = xp.asarray(sample(dtype), dtype=check_round_trip(dtype, "array_api_strict"))
    assert numpy.from_dlpack(array).tobytes() == expected_bytes(dtype)
    assert npcompat.to_numpy_dtype(array) == dtype


def test_every_dtype_converts():
    dtypes = xp.__array_namespace_info__().dtypes()
    assert [npcompat.to_numpy_dtype(dtype).name for dtype in dtypes.values()] == list(dtypes)


def test_an_array_on_a_device_that_numpy_cannot_read():
    array = xp.ones(1, dtype=xp.int8, device=xp.Device("device1"))
    assert npcompat.to_numpy_dtype(array) == numpy.int8
