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


def test_a_shape_message():
    def shape(*dims):
        return onnx.helper.make_tensor_value_info("x", 1, dims).type.tensor_type.shape

    assert npcompat.volume(shape(2, 3)) == npcompat.volume(shape(2, 3).dim) == 6
    assert (npcompat.nbytes(shape(0, 3), "f4"), npcompat.Size(shape("n", 3))) == (0, (-1, 3))
    for dynamic in "batch", None:
        with pytest.raises(ValueError, match="dimension 1 is dynamic"):
            npcompat.volume(shape(2, dynamic))


def _model(code):
    helper = onnx.helper
    tensor = helper.make_tensor("w", code, [1], [1.0])
    branch = helper.make_graph([helper.make_node("Constant", [], ["c"], value=tensor)], "b", [], [])
    nodes = [
        helper.make_node("Cast", ["x"], ["y"], to=code),
        helper.make_node("If", ["p"], ["z"], then_branch=branch),
        helper.make_node("Concat", ["y"], ["u"], axis=onnx.TensorProto.DOUBLE),
    ]
    inputs = [helper.make_tensor_value_info("x", code, ["n"])]
    outputs = [helper.make_tensor_sequence_value_info("s", code, [1])]
    return helper.make_model(helper.make_graph(nodes, "g", inputs, outputs, [tensor]))


def test_assert_no_float64_sees_inside_models():
    npcompat.testing.assert_no_float64(_model(onnx.TensorProto.FLOAT))
    model = _model(onnx.TensorProto.DOUBLE)
    with pytest.raises(AssertionError) as failure:
        npcompat.testing.assert_no_float64(model)
    assert str(failure.value).replace(" is float64", "").splitlines() == [
        "data.graph.initializer[0]",
        "data.graph.input[0]",
        "data.graph.node[0].attribute[0].i",
        "data.graph.output[0].type.sequence_type.elem_type",
        "data.graph.node[1].attribute[0].g.node[0].attribute[0].t",
    ]
    graph = model.graph
    for part in graph, graph.initializer, graph.initializer[0], graph.input[0], graph.node[0]:
        with pytest.raises(AssertionError, match="is float64"):
            npcompat.testing.assert_no_float64({"part": part})


def test_data_in_another_file_is_refused():
    tensor = onnx.numpy_helper.from_array(numpy.ones(2, "f4"), "w")
    onnx.external_data_helper.set_external_data(tensor, "weights.bin")
    with pytest.raises(ValueError, match="'w' is in an external file"):
        npcompat.to_numpy(tensor)
