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


def test_a_view_outlives_an_assignment_that_gives_the_array_new_memory():
    x = mx.ones(4096)
    view = npcompat.to_numpy(x)
    x[0] = 5
    x *= 3
    mx.eval(x, [mx.full(4096, 9.0) + n for n in range(8)])
    assert set(view[1:].tolist()) == {1}
