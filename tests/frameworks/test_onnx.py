import numpy
import pytest

import npcompat
from tests.frameworks.checks import check_refused, check_round_trip, each_dtype, sample
from tests.optional import require

onnx = require("onnx")


@each_dtype("onnx", without=["object"])
def test_bytes(dtype):
    code = check_round_trip(dtype, "onnx", source="onnx")
    array = numpy.array(sample(dtype) * 3, dtype)[:-1]
    tensor = onnx.numpy_helper.from_array(array)
    assert tensor.data_type == code
    assert npcompat.to_numpy_dtype(tensor) == dtype
    assert npcompat.nbytes(tensor.dims, tensor) == len(tensor.raw_data)
    if npcompat.itemsize(tensor) >= 1:
        assert tensor.raw_data == array.tobytes()


@pytest.mark.parametrize(("name", "code"), onnx.TensorProto.DataType.items())
def test_every_code_converts_or_is_refused(name, code):
    if name == "UNDEFINED":
        check_refused(code, "onnx", source="onnx")
    else:
        dtype = onnx.helper.tensor_dtype_to_np_dtype(code)
        assert npcompat.to_numpy_dtype(code, source="onnx") == dtype
        assert npcompat.to_numpy_dtype(name, source="onnx") == dtype
        assert npcompat.to_framework_dtype(dtype, "onnx") == code


def test_descriptions_of_tensors():
    helper, code = onnx.helper, onnx.TensorProto.FLOAT16
    info = helper.make_tensor_value_info("x", code, ["batch", 3])
    values = helper.make_tensor("v", code, [1], [1.0])
    sparse = helper.make_sparse_tensor(values, helper.make_tensor("i", 7, [1], [0]), [3])
    sparse_info = helper.make_sparse_tensor_value_info("x", code, [3])
    for proto in info, info.type, info.type.tensor_type, sparse, sparse_info:
        assert npcompat.to_numpy_dtype(proto) == numpy.float16


def test_other_messages_are_not_dtypes():
    helper = onnx.helper
    sequence = onnx.numpy_helper.from_list([numpy.ones(1, "i8")])
    optional = onnx.numpy_helper.from_optional(numpy.ones(1, "i8"))
    info = helper.make_tensor_sequence_value_info("x", 7, [1])
    for proto in sequence, optional, info, helper.make_attribute("a", 1), onnx.ModelProto():
        with pytest.raises(TypeError, match="is not a dtype"):
            npcompat.to_numpy_dtype(proto)
