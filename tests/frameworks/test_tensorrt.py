import numpy
import pytest

import npcompat
from tests.frameworks.checks import check_refused, check_round_trip, each_dtype
from tests.optional import require

trt = require("tensorrt_dispatch_bindings")

# Without a GPU there are no tensors. These are the formats that TensorRT documents.
FORMATS = {"BF16": (8, 7), "FP8": (4, 3), "E8M0": (8, 0)}


@each_dtype("tensorrt")
def test_round_trip(dtype):
    own = check_round_trip(dtype, "tensorrt")
    assert type(own) is trt.DataType
    if own.name in FORMATS:
        limits = npcompat.finfo(own)
        assert (limits.nexp, limits.nmant) == FORMATS[own.name]
    else:
        assert trt.nptype(own) == dtype


@pytest.mark.parametrize("name", trt.DataType.__members__)
def test_every_dtype_converts_or_is_refused(name):
    dtype = trt.DataType(trt.DataType.__members__[name].value)
    assert npcompat.itemsize(dtype) == (1 if name == "E8M0" else dtype.itemsize)
    if name in ("INT4", "FP4"):
        check_refused(dtype, "tensorrt")
        assert npcompat.nbytes(trt.Dims([3, 3]), dtype) == 5
    else:
        assert npcompat.to_framework_dtype(dtype, "tensorrt").name == name
        assert npcompat.to_framework_dtype(dtype.value, "tensorrt", source="tensorrt") == dtype


@pytest.mark.parametrize("name", ["float16", "float32", "int8", "int32", "int64", "uint8", "bool"])
def test_weights(name):
    array = numpy.ones(3, name)
    weights = trt.Weights(array)
    assert npcompat.to_numpy_dtype(weights) == array.dtype
    assert npcompat.nbytes([weights.size], weights) == weights.nbytes


def test_dims():
    assert npcompat.Size(trt.Dims([2, 3]))[::-1] == (3, 2)
    with pytest.raises(ValueError, match="dimension 0 is dynamic"):
        npcompat.volume(trt.Dims([-1, 3]))
