"""The conversions of arrays that need no large framework; tests/frameworks has the rest."""

import array
import enum
from types import SimpleNamespace

import array_api_strict as xp
import numpy
import pytest

from npcompat import register_framework, to_framework, to_numpy
from tests.interop.test_registration import _undo_registrations  # noqa: F401

Kind = enum.Enum("Kind", "REAL BRAIN")
TABLE = {"float32": Kind.REAL, "bfloat16": Kind.BRAIN}


class Box:
    def __init__(self, data):
        self.data, self.dtype = data, TABLE[data.dtype.name]


class OnlyDLPack:
    def __init__(self, data):
        self.__dlpack__, self.__dlpack_device__ = data.__dlpack__, data.__dlpack_device__


def test_copy_means_what_it_does_in_asarray(allowed):
    x = numpy.ones(3)
    assert to_numpy(x) is to_numpy(x, copy=False) is to_framework(x, "numpy") is x
    assert not numpy.shares_memory(to_numpy(x, copy=True), x)
    assert to_numpy([0.1]).dtype == to_numpy(numpy.float64(1)).dtype == numpy.float64
    for data in [1], 1.5, numpy.float32(1):
        with pytest.raises(ValueError, match="no memory to share"):
            to_numpy(data, copy=False)
    for convert in to_numpy, lambda x, copy: to_framework(x, "array_api_strict", copy=copy):
        with pytest.raises(ValueError, match="True, False or None"):
            convert(x, copy="never")


def test_buffers_and_dlpack_are_shared():
    doubles = array.array("d", [1, 2])
    to_framework(doubles, "array_api_strict", copy=False)[0] = 5
    assert doubles[0] == 5
    assert numpy.shares_memory(to_numpy(OnlyDLPack(to_numpy(doubles))), to_numpy(doubles))


def test_an_array_on_another_device_is_copied_to_the_host():
    x = xp.ones(2, device=xp.Device("device1"))
    to_numpy(x)[0] = 5
    assert to_numpy(x).tolist() == [1, 1]
    with pytest.raises(ValueError, match="another device"):
        to_numpy(x, copy=False)


def test_a_mask_is_never_dropped():
    masked = numpy.ma.array([1.0, 2.0], mask=[False, True])
    assert to_numpy(masked) is masked
    assert to_framework(masked[:1], "array_api_strict").shape == (1,)
    with pytest.raises(ValueError, match="masked values"):
        to_framework(masked, "array_api_strict")


@pytest.mark.parametrize(
    "bad", [None, {"a": 1}, xp.float32, numpy.float32, SimpleNamespace(dtypes=[])], ids=repr
)
def test_what_is_no_array_is_refused(bad):
    with pytest.raises(TypeError, match=r"not a dense array|each column"):
        to_numpy(bad)


def test_a_target_that_cannot_hold_the_array():
    with pytest.raises(TypeError, match="array_api_strict has no dtype for float16"):
        to_framework(numpy.ones(1, "f2"), "array_api_strict")
    for target in "tensorrt", "safetensors":
        with pytest.raises(TypeError, match="no arrays"):
            to_framework(numpy.ones(1, "f4"), target)
    with pytest.raises(ValueError, match="unknown framework"):
        to_framework(numpy.ones(1), "pytorch")


@pytest.mark.parametrize("immutable", [False, True])
def test_a_registered_framework_gets_the_same_guarantees(immutable):
    register_framework("box", TABLE, to_numpy=lambda x: x.data, from_numpy=Box, immutable=immutable)
    data = numpy.ones(2, "f4")
    box = to_framework(data, "box", copy=False)
    assert to_framework(box, "box") is box
    assert to_numpy(box).flags.writeable != immutable
    assert data.flags.writeable
    there = to_framework(box, "array_api_strict")
    assert numpy.shares_memory(to_numpy(there), data) != immutable
    frozen = numpy.frombuffer(bytes(8), "f4")
    assert numpy.shares_memory(to_framework(frozen, "box").data, frozen) == immutable
    with pytest.raises(TypeError, match="box has no dtype for float64"):
        to_framework(numpy.ones(2), "box")


def test_a_registered_function_that_copies_or_changes_the_dtype_is_caught():
    register_framework("box", TABLE, to_numpy=lambda x: x.data, from_numpy=lambda a: Box(a.copy()))
    with pytest.raises(ValueError, match="makes a copy"):
        to_framework(numpy.ones(2, "f4"), "box", copy=False)
    register_framework("box", TABLE, to_numpy=lambda x: x.data.astype("u2"))
    with pytest.raises(TypeError, match="holds float32, but gives NumPy uint16"):
        to_numpy(Box(numpy.ones(2, "f4")))
