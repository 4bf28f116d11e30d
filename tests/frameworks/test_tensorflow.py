import numpy
import pytest

import npcompat
from npcompat._interop.memory import aligned_copy
from tests.frameworks.checks import (
    check_refused,
    check_round_trip,
    each_dtype,
    expected_bytes,
    sample,
)
from tests.optional import require

tf = require("tensorflow")
CODES = require("tensorflow.core.framework.types_pb2").DataType


@each_dtype("tensorflow", without=["object"])
def test_bytes(dtype):
    own = check_round_trip(dtype, "tensorflow")
    tensor = tf.constant(numpy.array(sample(dtype), dtype))
    assert tensor.dtype == own
    assert tensor.numpy().tobytes() == expected_bytes(dtype)
    assert npcompat.to_numpy_dtype(tensor) == dtype
    assert npcompat.itemsize(tensor) == own.size


@pytest.mark.parametrize("name", [name for name, code in CODES.items() if code])
def test_every_code_converts_or_is_refused(name):
    code = CODES.Value(name)
    dtype = tf.DType(code)
    if dtype.is_quantized or not dtype.base_dtype.is_numpy_compatible:
        check_refused(dtype, "tensorflow")
        check_refused(code, "tensorflow", source="tensorflow")
    else:
        assert npcompat.to_numpy_dtype(dtype) == dtype.as_numpy_dtype
        assert npcompat.to_numpy_dtype(code, source="tensorflow") == dtype.as_numpy_dtype
        assert npcompat.to_framework_dtype(dtype, "tensorflow") is tf.as_dtype(code % 100)


def test_quantised_types():
    check_refused(tf.qint8.as_numpy_dtype, "tensorflow")
    assert [npcompat.itemsize(d) for d in (tf.quint8, tf.qint16, tf.qint32)] == [1, 2, 4]


def test_strings():
    assert check_round_trip(tf.constant(["a"]).numpy().dtype, "tensorflow") is tf.string
    with pytest.raises(TypeError, match="no fixed size"):
        npcompat.itemsize(tf.string)


def test_a_dtype_is_not_taken_for_the_int_that_it_equals():
    assert tf.float32 == 1
    assert npcompat.to_numpy_dtype(tf.float32) == numpy.float32
    with pytest.raises(TypeError, match="source="):
        npcompat.to_numpy_dtype(1)


def test_python_floats_are_double_as_in_numpy():
    assert npcompat.to_framework_dtype(float, "tensorflow") is tf.float64


def test_every_kind_of_tensor():
    symbolic = tf.function(lambda x: x).get_concrete_function(tf.TensorSpec([None])).inputs[0]
    tensors = [tf.Variable(1.0), tf.TensorSpec([1]), tf.ragged.constant([[1.0]]), symbolic]
    assert [npcompat.to_numpy_dtype(tensor) for tensor in tensors] == [numpy.float32] * 4
    assert npcompat.volume(tf.TensorShape([2, 3])) == 6
    with pytest.raises(ValueError, match="dimension 0 is dynamic"):
        npcompat.volume(symbolic.shape)


def test_a_variable_gives_a_snapshot_and_never_writes_to_its_source():
    source = aligned_copy(numpy.ones(1024, "f4"))
    variable = tf.Variable(npcompat.to_framework(source, "tensorflow", copy=False))
    snapshot = npcompat.to_numpy(variable)
    variable.assign_add(tf.ones(1024))
    assert (source[0], snapshot[0], npcompat.to_numpy(variable)[0]) == (1, 1, 2)


def test_operations_work_on_what_was_unaligned():
    tensor = npcompat.to_framework(numpy.ones(1025, "f4")[1:], "tensorflow")
    assert float(tf.reduce_sum(tensor * tensor)) == 1024


def test_what_is_no_plain_tensor_is_refused():
    quantised = tf.quantization.quantize([1.0], 0.0, 2.0, tf.qint8).output
    for x in quantised, tf.ragged.constant([[1], []]), tf.TensorSpec([1]):
        with pytest.raises(TypeError, match=r"qint8|not a dense array"):
            npcompat.to_numpy(x)


def test_a_shape_message():
    assert npcompat.volume(tf.TensorShape([2, 3]).as_proto()) == 6
    for unknown in [None, 3], None:
        with pytest.raises(ValueError, match=r"dynamic|unknown number"):
            npcompat.volume(tf.TensorShape(unknown).as_proto())
