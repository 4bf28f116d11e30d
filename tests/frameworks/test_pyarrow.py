import numpy
import pytest

import npcompat
from tests.frameworks.checks import check_refused, check_round_trip, each_dtype, sample
from tests.optional import require

pa = require("pyarrow")


@each_dtype("pyarrow")
def test_bytes(dtype):
    values = [1, -20_000] if dtype.kind in "mM" else sample(dtype)
    array = pa.array(values, check_round_trip(dtype, "pyarrow"))
    expected = numpy.array(values, dtype)
    numpy.testing.assert_array_equal(array.to_numpy(zero_copy_only=False), expected, strict=True)
    assert npcompat.to_numpy_dtype(array) == dtype
    assert npcompat.itemsize(array) * 8 == array.type.bit_width
    assert npcompat.nbytes([len(array)], array) == array.nbytes
    if npcompat.itemsize(array) == dtype.itemsize:
        assert array.buffers()[1].to_pybytes() == expected.tobytes()


@pytest.mark.parametrize(
    ("name", "value"),
    [("date64", 0)]
    + [(name, "a") for name in ("string", "large_string", "string_view")]
    + [(name, b"a") for name in ("binary", "large_binary", "binary_view")],
)
def test_types_that_are_only_read(name, value):
    array = pa.array([value], getattr(pa, name)())
    expected = "datetime64[ms]" if name == "date64" else array.to_numpy(False).dtype
    assert npcompat.to_numpy_dtype(array) == expected
    assert npcompat.to_framework_dtype(array, "pyarrow") == array.type


class Metres(pa.ExtensionType):
    def __init__(self):
        super().__init__(pa.float64(), "metres")

    def __arrow_ext_serialize__(self):
        return b""

    @classmethod
    def __arrow_ext_deserialize__(cls, storage_type, serialized):
        return cls()


@pytest.mark.parametrize(
    "dtype",
    [
        *[pa.decimal128(5), pa.list_(pa.int8()), pa.struct({"a": pa.int8()}), pa.null()],
        *[pa.dictionary(pa.int8(), pa.string()), pa.time32("s"), pa.timestamp("s", "UTC")],
        *[pa.uuid(), Metres()],
    ],
    ids=str,
)
def test_refused(dtype):
    check_refused(dtype, "pyarrow")


def test_sizes_without_an_equivalent():
    assert npcompat.itemsize(pa.decimal128(5)) == 16
    for dtype in pa.string(), pa.list_(pa.int8()):
        with pytest.raises(TypeError, match="no fixed size"):
            npcompat.itemsize(dtype)


def test_everything_with_a_type():
    holders = [pa.chunked_array([[1.0]]), pa.scalar(1.0), pa.field("x", pa.float64())]
    holders.append(pa.Tensor.from_numpy(numpy.ones(1)))
    assert [npcompat.to_numpy_dtype(holder) for holder in holders] == [numpy.float64] * 4


@pytest.mark.parametrize("dtype", ["complex64", "bfloat16", "M8[h]", "m8[D]", "M8[10s]", "O"])
def test_what_arrow_lacks(dtype):
    with pytest.raises(TypeError, match="pyarrow has no dtype"):
        npcompat.to_framework_dtype(dtype, "pyarrow")


def test_nulls_are_refused_or_become_nat():
    for x in pa.array([1, None]), pa.chunked_array([[1.5], [None]]), pa.scalar(None, pa.int8()):
        with pytest.raises(ValueError, match="1 nulls"):
            npcompat.to_numpy(x)
    assert npcompat.to_numpy(pa.array([None, 1, 2])[1:]).tolist() == [1, 2]
    for unit in "M8[s]", "M8[D]", "m8[ns]":
        times = numpy.array(["NaT", 1], unit)
        there = npcompat.to_framework(times, "pyarrow")
        assert there.null_count == 1
        assert npcompat.to_numpy(there).tobytes() == times.tobytes()


def test_chunks_are_joined_only_if_there_are_several():
    assert npcompat.to_numpy(pa.chunked_array([[1, 2]]), copy=False).tolist() == [1, 2]
    assert npcompat.to_numpy(pa.chunked_array([[1], [2]])).tolist() == [1, 2]
    assert npcompat.to_numpy(pa.chunked_array([], pa.int8())).dtype == numpy.int8
    with pytest.raises(ValueError, match="several chunks"):
        npcompat.to_numpy(pa.chunked_array([[1], [2]]), copy=False)


def test_what_would_lose_something_is_refused():
    zoned = pa.array([1], pa.timestamp("s", "UTC"))
    for x in zoned, pa.array([1]).dictionary_encode(), pa.table({"a": [1]}):
        with pytest.raises(TypeError, match="pyarrow"):
            npcompat.to_numpy(x)
    with pytest.raises(ValueError, match="32 bits"):
        npcompat.to_framework(numpy.array([2**40], "M8[D]"), "pyarrow")
    assert npcompat.to_numpy(pa.array([86_400_000], pa.date64())).dtype == "M8[ms]"
