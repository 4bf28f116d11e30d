import dataclasses
import enum
from types import SimpleNamespace

import numpy
import pytest

import npcompat
from npcompat import itemsize, register_framework, to_framework_dtype, to_numpy_dtype
from npcompat._interop import arrays, lookup


@pytest.fixture(autouse=True)
def _undo_registrations():
    tables = [(table, dict(table)) for table in (lookup.by_name, lookup.by_registered_class)]
    yield
    for table, before in tables:
        table.clear()
        table.update(before)
    lookup.forget()
    arrays.forget()


Kind = enum.IntEnum("Kind", "SINGLE NIBBLE OPAQUE")


@dataclasses.dataclass
class Unhashable:
    bits: int


class Single:
    pass


@pytest.mark.parametrize("dtype", [Kind.SINGLE, Unhashable(32), Single])
def test_objects_and_arrays_are_recognised(dtype):
    with pytest.raises(TypeError):
        to_numpy_dtype(dtype)
    register_framework("mine", {numpy.float32: dtype})
    assert to_framework_dtype(1, "mine", source="onnx") is dtype
    for obj in dtype, SimpleNamespace(dtype=dtype):
        assert to_numpy_dtype(obj) == numpy.float32
        assert to_framework_dtype(obj, "safetensors") == "F32"
        assert npcompat.result_type(obj, numpy.int8) == numpy.float32


@pytest.mark.parametrize("code", [7, "real4"])
def test_codes_and_names_need_their_source(code):
    register_framework("mine", {"f4": code})
    assert to_framework_dtype("float32", "mine") == code
    assert to_numpy_dtype(code, source="mine") == numpy.float32
    with pytest.raises(TypeError, match="source="):
        to_numpy_dtype(code)


def test_names_that_differ_in_case_stay_apart():
    register_framework("mine", {"int8": "b", "uint8": "B"})
    assert [to_numpy_dtype(name, source="mine") for name in "bB"] == [numpy.int8, numpy.uint8]


def test_packed_sizes_and_dtypes_outside_the_table():
    register_framework("mine", {"f4": Kind.SINGLE, "int4": Kind.NIBBLE}, bits={"int4": 4})
    assert (itemsize(Kind.SINGLE), itemsize(Kind.NIBBLE)) == (4, 0.5)
    with pytest.raises(TypeError, match=r"mine dtype .*OPAQUE"):
        to_numpy_dtype(Kind.OPAQUE)
    with pytest.raises(TypeError, match="mine has no dtype for float64"):
        to_framework_dtype(float, "mine")


def test_registering_again_replaces_every_cached_answer():
    for dtype, code in ("f4", Kind.SINGLE), ("f2", Kind.SINGLE), ("f4", Kind.NIBBLE):
        register_framework("mine", {dtype: code})
        assert to_numpy_dtype(code) == npcompat.result_type(code) == dtype
        assert to_framework_dtype(f"onnx.{numpy.dtype(dtype)}", "mine") is code


def test_a_table_cannot_change_what_known_types_mean():
    register_framework("mine", {"f4": float, "f2": numpy.dtype("u2")})
    assert to_framework_dtype("f4", "mine") is float
    assert (to_numpy_dtype(float), to_numpy_dtype(numpy.dtype("u2"))) == ("f8", "u2")


@pytest.mark.parametrize(
    ("name", "table", "bits", "error"),
    [
        ("torch", {"f4": 1}, None, ValueError),
        ("numpy", {"f4": 1}, None, ValueError),
        ("other", {"f4": Kind.SINGLE}, None, ValueError),
        ("mine", [("f4", 1)], None, TypeError),
        ("mine", {"nonsense": 1}, None, TypeError),
        ("mine", {"f4,f4": 1}, None, TypeError),
        ("mine", {"f4": None}, None, TypeError),
        ("mine", {"f4": 1, "f8": 1}, None, ValueError),
        ("mine", {"f4": 1, "float32": 2}, None, ValueError),
        ("mine", {"f4": 1}, {"f4": 0.5}, ValueError),
        ("mine", {"f4": 1}, {"f8": 4}, ValueError),
    ],
)
def test_a_bad_table_changes_nothing(name, table, bits, error):
    register_framework("mine", {"f2": Kind.SINGLE})
    with pytest.raises(error):
        register_framework(name, table, bits=bits)
    assert to_framework_dtype("f2", "mine") is Kind.SINGLE
    assert to_numpy_dtype(Kind.SINGLE) == numpy.float16
