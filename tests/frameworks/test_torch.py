import re

import numpy
import pytest

import npcompat
from tests.frameworks.checks import (
    check_refused,
    check_round_trip,
    each_dtype,
    expected_bytes,
    sample,
)
from tests.optional import require

torch = require("torch")
pytestmark = pytest.mark.filterwarnings("ignore:ComplexHalf support")

# torch can allocate these, but has no way to give them a value.
SHELLS = ["int1", "int2", "int4", "uint1", "uint2", "uint4"]
DTYPES = {name: value for name, value in vars(torch).items() if isinstance(value, torch.dtype)}


@each_dtype("torch", without=SHELLS)
def test_bytes(dtype):
    tensor = torch.tensor(sample(dtype), dtype=check_round_trip(dtype, "torch"))
    assert tensor.view(torch.uint8).numpy().tobytes() == expected_bytes(dtype)
    assert npcompat.to_numpy_dtype(tensor) == dtype
    assert npcompat.nbytes(tensor.shape, tensor) == tensor.nbytes


@pytest.mark.parametrize("name", DTYPES)
def test_every_dtype_converts_or_is_refused(name):
    dtype = DTYPES[name]
    packed = {"quint4x2": 0.5, "quint2x4": 0.25}
    assert npcompat.itemsize(dtype) == packed.get(name, dtype.itemsize)
    if re.fullmatch(r"q.*|bits.*|u?int[3567]|.*_x2", name):
        check_refused(dtype, "torch")
    else:
        converted = npcompat.to_numpy_dtype(dtype)
        assert npcompat.to_framework_dtype(converted, "torch") is dtype
        assert npcompat.to_numpy_dtype(name, source="torch") == converted
        assert npcompat.to_numpy_dtype(str(dtype)) == converted


def test_tensors_whose_data_numpy_cannot_read():
    tensors = [
        torch.empty(10**6, 10**6, device="meta"),
        torch.nn.Parameter(torch.ones(2)),
        torch.eye(2).to_sparse(),
    ]
    assert [npcompat.to_numpy_dtype(tensor) for tensor in tensors] == [numpy.float32] * 3


@pytest.mark.parametrize("obj", [torch.Tensor, torch.device("cpu"), torch.Size([1])])
def test_its_other_objects_are_not_dtypes(obj):
    with pytest.raises(TypeError, match=r"is not a .*dtype"):
        npcompat.to_numpy_dtype(obj)


def test_size_is_a_shape():
    size = npcompat.Size(torch.empty(2, 3).shape)
    tensors = torch.zeros(size), torch.arange(6).view(size), torch.ones(1).expand(size)
    assert {tensor.shape for tensor in tensors} == {size}
    assert size + torch.Size([4]) == torch.Size(size) + npcompat.Size([4]) == (2, 3, 4)
    assert npcompat.volume(torch.tensor([2**40, 2**40])) == 2**80


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("dtype", [torch.quint4x2, torch.quint2x4])
@pytest.mark.parametrize("shape", [(64,), (5,), (3, 5), (2, 3, 1)])
def test_packed_types_take_what_their_storage_does(dtype, shape):
    tensor = torch.quantize_per_tensor(torch.ones(shape), 1.0, 0, dtype)
    assert npcompat.nbytes(shape, dtype) == tensor.untyped_storage().nbytes()
    with pytest.raises(TypeError, match="torch dtype quint"):
        npcompat.to_numpy(tensor)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_tensor_that_needs_a_gradient_is_shared(dtype):
    weight = torch.nn.Parameter(torch.ones(2, dtype=dtype))
    npcompat.to_numpy(weight, copy=False)[0] = 3
    npcompat.testing.assert_close(weight * 2, [6, 2])


@pytest.mark.parametrize("dtype", [torch.complex64, torch.complex32])
def test_the_conjugate_and_negative_bits_are_applied(dtype):
    conjugate = torch.tensor([1 + 2j], dtype=dtype).conj()
    for tensor, value in (conjugate, 1 - 2j), (conjugate.imag, -2):
        assert npcompat.to_numpy(tensor).tolist() == [value]
        with pytest.raises(ValueError, match="conjugate or negative bit"):
            npcompat.to_numpy(tensor, copy=False)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_tensors_without_dense_data_are_refused(dtype):
    with pytest.raises(ValueError, match="meta device"):
        npcompat.to_numpy(torch.empty(2, dtype=dtype, device="meta"))
    with pytest.raises(TypeError, match="to_dense"):
        npcompat.to_numpy(torch.eye(2, dtype=dtype).to_sparse())
