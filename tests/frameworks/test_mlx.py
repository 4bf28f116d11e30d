import numpy
import pytest

import npcompat
from tests.frameworks.checks import check_round_trip, each_dtype, expected_bytes, sample
from tests.optional import require

mx = require("mlx.core")


@each_dtype("mlx")
def test_bytes(dtype):
    own = check_round_trip(dtype, "mlx")
    values = numpy.array(sample(dtype), "f4" if dtype.name == "bfloat16" else dtype)
    array = mx.array(values, dtype=own)
    assert bytes(array.view(mx.uint8).tolist()) == expected_bytes(dtype)
    assert npcompat.to_numpy_dtype(array) == dtype
    assert npcompat.nbytes(array.shape, array) == array.nbytes


def test_every_dtype_converts():
    dtypes = [dtype for dtype in vars(mx).values() if isinstance(dtype, mx.Dtype)]
    assert [check_round_trip(npcompat.to_numpy_dtype(d), "mlx") for d in dtypes] == dtypes


def test_complex128_is_not_narrowed():
    with pytest.raises(TypeError, match="mlx has no dtype for complex128"):
        npcompat.to_framework_dtype(complex, "mlx")
