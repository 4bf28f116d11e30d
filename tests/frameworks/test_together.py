"""From any framework to any, and through the dtype queries, all in one process."""

import sys

import ml_dtypes
import numpy
import pytest

import npcompat
from npcompat import _extended
from npcompat._interop.framework import parse
from npcompat._interop.tables import SUPPORTED
from tests.optional import require

MODULES = {"tensorrt": "tensorrt_dispatch_bindings", "mlx": "mlx.core"}
pytestmark = pytest.mark.filterwarnings("error::UserWarning:array_api_strict")


@pytest.fixture(params=SUPPORTED, ids=lambda framework: framework.name)
def framework(request):
    require(MODULES.get(request.param.name, request.param.name))
    return request.param


@pytest.fixture
def pairs(framework):
    """Each of the framework's dtype objects, with NumPy's for the same."""
    if framework.name == "safetensors":
        return [(f"safetensors.{own}", parse(name)) for name, own in framework.names.items()]
    own = [(npcompat.to_framework_dtype(name, framework.name), name) for name in framework.names]
    if framework.name == "onnx":
        own = [(sys.modules["onnx"].TensorProto(data_type=code), name) for code, name in own]
    return [(dtype, parse(name)) for dtype, name in own]


def test_its_version_is_reported(framework):
    module = sys.modules[MODULES.get(framework.name, framework.name)]
    assert npcompat.frameworks()[framework.name].split("+")[0] == module.__version__.split("+")[0]


def test_to_every_other_framework(pairs):
    for target in SUPPORTED:
        require(MODULES.get(target.name, target.name))
        for own, dtype in pairs:
            if str(dtype) in target.names:
                converted = npcompat.to_framework_dtype(own, target.name)
                assert npcompat.to_numpy_dtype(converted, source=target.name) == dtype
            else:
                with pytest.raises(TypeError, match=f"{target.name} has no dtype"):
                    npcompat.to_framework_dtype(own, target.name)


def test_queries_answer_as_for_the_numpy_dtype(pairs, allowed):
    for own, dtype in 2 * [pair for pair in pairs if not isinstance(pair[0], str)]:
        kind = _extended.kind(dtype) or dtype.kind
        assert npcompat.canonicalize_dtype(own) == npcompat.canonicalize_dtype(dtype)
        assert npcompat.result_type(own) == npcompat.canonicalize_dtype(dtype)
        assert npcompat.result_type(own, dtype) == npcompat.promote_types(own, own)
        assert npcompat.can_cast(own, dtype, "no")
        assert npcompat.can_cast(numpy.int16, own) == numpy.can_cast(numpy.int16, dtype)
        assert npcompat.issubdtype(own, numpy.floating) == (kind == "f")
        assert npcompat.issubdtype(own, numpy.unsignedinteger) == (kind == "u")
        assert npcompat.issubdtype(dtype, own)
        assert npcompat.isdtype(own, "real floating") == (kind == "f")
        assert npcompat.isdtype(own, "integral") == (kind in "iu")
        assert npcompat.isdtype(dtype, own)
        if kind in "iu":
            assert npcompat.iinfo(own).max == ml_dtypes.iinfo(dtype).max
        elif kind in "fc":
            assert npcompat.finfo(own).eps == ml_dtypes.finfo(dtype).eps


def test_queries_across_frameworks(allowed):
    torch, tf, paddle = map(require, ["torch", "tensorflow", "paddle"])
    double = numpy.float64 if allowed else numpy.float32
    assert npcompat.result_type(torch.int32, tf.float32) == double
    assert npcompat.result_type(torch.empty(1, dtype=torch.int8, device="meta"), 1) == numpy.int8
    assert npcompat.result_type(tf.float32, tf.int8) == numpy.float32
    assert npcompat.result_type(1, numpy.int8) == numpy.int8
    assert npcompat.iinfo(paddle.uint64).max == 2**64 - 1
    assert (
        npcompat.finfo(torch.ones(1, dtype=torch.bfloat16)).max == torch.finfo(torch.bfloat16).max
    )
    with pytest.raises(ValueError, match="uint16"):
        npcompat.finfo(paddle.uint16)
    for query in npcompat.result_type, npcompat.canonicalize_dtype, npcompat.iinfo:
        with pytest.raises(TypeError, match="torch dtype qint8"):
            query(torch.qint8)


def test_assert_no_float64_sees_into_tensors_tables_and_models():
    torch, tf, pa = map(require, ["torch", "tensorflow", "pyarrow"])
    for dtype in "float32", "float64":
        values = numpy.ones(1, dtype)
        data = {
            "tensor": tf.constant(values),
            "table": pa.table({"n": [1], "x": values}),
            "model": torch.nn.Linear(1, 1, False, dtype=getattr(torch, dtype)),
            "quantised": tf.TensorSpec([1], tf.qint8),
        }
        if dtype == "float32":
            npcompat.testing.assert_no_float64(data)
    with pytest.raises(AssertionError) as failure:
        npcompat.testing.assert_no_float64(data)
    assert str(failure.value).splitlines() == [
        "data['tensor'] is float64",
        "data['table']['x'] is float64",
        "data['model']._parameters['weight'] is float64",
    ]


@pytest.mark.parametrize("dtype", ["f8", "Float64", "double[pyarrow]", "Sparse[float64]"])
def test_assert_no_float64_sees_every_column_of_a_data_frame(dtype):
    pandas = require("pandas")
    if "pyarrow" in dtype:
        require("pyarrow")
    columns = [
        pandas.Series([1]),
        pandas.Series([1.0], dtype=dtype),
        pandas.Series([numpy.ones(1)]),
    ]
    with pytest.raises(AssertionError) as failure:
        npcompat.testing.assert_no_float64(pandas.concat(columns, axis=1, keys=["a", "a", "b"]))
    assert str(failure.value) == "data['a'] is float64\ndata['b'].values[0] is float64"


def test_creation_functions_take_its_dtypes(framework, pairs, allowed):
    for own, dtype in pairs if framework.dtype_classes else []:
        expected = npcompat.canonicalize_dtype(dtype)
        assert npcompat.zeros(2, own).dtype == npcompat.empty(2, dtype=own).dtype == expected
        assert npcompat.asarray(numpy.zeros(2, dtype), dtype=own).dtype == expected
