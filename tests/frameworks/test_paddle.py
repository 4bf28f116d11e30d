import ctypes

import numpy
import pytest

import npcompat
from npcompat._interop.tables import PADDLE
from tests.frameworks.checks import (
    check_refused,
    check_round_trip,
    each_dtype,
    expected_bytes,
    sample,
)
from tests.optional import require

paddle = require("paddle")
VarType = paddle.base.core.VarDesc.VarType


@each_dtype("paddle")
def test_bytes(dtype):
    own = check_round_trip(dtype, "paddle")
    # Paddle reads NumPy's uint16 as bfloat16, so each tensor is cast from a wider type.
    wide = {"c": "c16", "b": "i8", "i": "i8", "u": "u8"}.get(dtype.kind, "f8")
    wide = "f4" if dtype.name.startswith("float8") else wide
    values = numpy.array(sample(dtype), wide)
    tensor = paddle.to_tensor(values.view("i8") if wide == "u8" else values).cast(own)
    size = npcompat.nbytes(tensor.shape, tensor)
    assert ctypes.string_at(tensor.data_ptr(), size) == expected_bytes(dtype)
    assert npcompat.to_numpy_dtype(tensor) == dtype
    assert npcompat.itemsize(tensor) == tensor.element_size()


@pytest.mark.parametrize("name", paddle.dtype.__members__)
def test_every_dtype_converts_or_is_refused(name):
    dtype = paddle.dtype.__members__[name]
    if dtype in (paddle.pstring, paddle.raw):
        check_refused(dtype, "paddle")
    else:
        assert npcompat.to_numpy_dtype(dtype).name == name.lower()


@pytest.mark.parametrize("name", VarType.__members__)
def test_the_older_enum(name):
    old = VarType.__members__[name]
    # Paddle's own table lacks the wider unsigned types, which both enums name alike.
    new = paddle.pir.core.vartype_to_datatype.get(old, paddle.dtype.__members__.get(name))
    if new in (None, paddle.pstring, paddle.raw):
        check_refused(old, "paddle")
    else:
        assert npcompat.to_numpy_dtype(old) == npcompat.to_numpy_dtype(new)
        assert npcompat.to_framework_dtype(old, "paddle") == new


def test_bfloat16_is_not_uint16():
    assert npcompat.to_numpy_dtype(paddle.bfloat16) == npcompat.bfloat16
    assert npcompat.to_framework_dtype("uint16", "paddle") == paddle.uint16


@pytest.mark.parametrize("name", sorted(PADDLE.spellings))
def test_a_name_means_what_astype_makes_of_it_or_is_refused(name):
    if name in ("float", "int", "uint16"):
        with pytest.raises(TypeError, match="ambiguous"):
            npcompat.to_numpy_dtype(name, source="paddle")
        expected, name = getattr(paddle, name), f"paddle.{name}"
    else:
        try:
            expected = paddle.ones([1]).astype(name).dtype
        except (TypeError, ValueError):
            expected = getattr(paddle, PADDLE.spellings[name])
    assert npcompat.to_numpy_dtype(name, source="paddle") == npcompat.to_numpy_dtype(expected)


def test_bfloat16_tensors_in_a_list_stay_bfloat16():
    x = paddle.ones([2], "bfloat16")
    assert npcompat.to_numpy([x, x]).dtype == npcompat.bfloat16


def test_tensors_with_gradients_and_without_dense_data():
    x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
    assert npcompat.to_numpy(x * 2, copy=False).tolist() == [2, 4]
    with pytest.raises(TypeError, match="to_dense"):
        npcompat.to_numpy(paddle.eye(2).to_sparse_coo(2))


def test_operations_read_shared_strided_memory_rightly():
    array = numpy.arange(24, dtype="f4").reshape(4, 6)[1:, ::2].T
    x = npcompat.to_framework(array, "paddle", copy=False)
    assert (x @ (x + 1)).tolist() == (array @ (array + 1)).tolist()
