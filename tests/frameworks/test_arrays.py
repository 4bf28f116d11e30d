"""Arrays from every framework to every other: the bits, and whose memory holds them."""

import ctypes
import gc
import itertools
import weakref

import numpy
import pytest

import npcompat
from npcompat import to_framework, to_numpy
from npcompat._interop.framework import parse
from npcompat._interop.lookup import by_name
from npcompat._interop.memory import aligned_copy, is_extended, is_packed
from tests.optional import require

pytestmark = pytest.mark.filterwarnings("ignore:ComplexHalf support")

MUTABLE = ["numpy", "torch", "paddle", "mlx", "array_api_strict"]
FRAMEWORKS = [*MUTABLE, "jax", "tensorflow", "pyarrow", "onnx"]
PAIRS = list(itertools.permutations(FRAMEWORKS, 2))
LAYOUTS = {
    "0-d": lambda a: a[1:2].reshape(()),
    "empty": lambda a: a[:0],
    "empty matrix": lambda a: a[:0].reshape(3, 0),
    "offset": lambda a: a[1:],
    "step": lambda a: a[::3],
    "reversed": lambda a: a[::-1],
    "one, reversed": lambda a: a[:1][::-1],
    "matrix": lambda a: a.reshape(4, -1),
    "transposed": lambda a: a.reshape(4, -1).T,
    "block": lambda a: a.reshape(4, -1)[1:3, 1::2],
    "broadcast": lambda a: numpy.broadcast_to(a[:3], (2, 3)),
    "unaligned": lambda a: numpy.frombuffer(bytearray(b"-" + a.tobytes()), a.dtype, offset=1),
    "field": lambda a: numpy.rec.fromarrays([a, a.view("u1")[: a.size]]).view(numpy.ndarray)["f0"],
}


@pytest.fixture(autouse=True)
def _jax_keeps_64_bits():
    with require("jax").enable_x64(True):
        yield


def dtypes_of(*frameworks):
    """Return the dtypes, strings aside, of which all these frameworks have arrays."""
    tables = [by_name[name].names for name in frameworks if name != "numpy"]
    for name in frameworks:
        require("mlx.core" if name == "mlx" else name)
    names = [name for name in tables[0] if all(name in table for table in tables)]
    without = ("object", "float6_") if "jax" in frameworks else "object"
    return [parse(name) for name in names if not name.startswith(without)]


def bit_patterns(dtype):
    """Return 256 elements: every value of a one-byte type, and else random bits and NaNs."""
    if dtype.kind in "bMm":
        return aligned_copy((numpy.arange(256) % 3).astype(dtype))
    if dtype.itemsize == 1:
        digits = [c for c in dtype.name if c.isdigit()]
        return aligned_copy((numpy.arange(256) % 2 ** int(digits[0])).astype("u1").view(dtype))
    data = numpy.random.default_rng(0).integers(0, 256, (256, dtype.itemsize), numpy.uint8)
    data[:64, -2:] = [0xF0, 0x7F]  # Quiet NaNs with payloads; signalling ones in float64.
    data[64:128, -2:] = [0x81, 0xFF]  # Signalling NaNs in float32 and bfloat16.
    return aligned_copy(data.view(dtype).ravel())


def own_bytes(x, framework):
    """Read an array's bytes with its own framework's routines, and none of npcompat's."""
    if framework == "torch":
        if x.element_size() == 1:  # torch cannot copy its narrowest integers as they are.
            x = x.view(require("torch").uint8)
        x = x.contiguous()
        return ctypes.string_at(x.data_ptr(), x.nbytes)
    if framework == "mlx":
        return bytes(x)
    if framework == "onnx":
        return require("onnx").numpy_helper.to_array(x).tobytes()
    if framework == "paddle":
        return x.numpy().tobytes()
    if framework == "pyarrow" and hasattr(x, "as_py"):
        x = require("pyarrow").repeat(x, 1)
    return numpy.asarray(x.numpy() if framework == "tensorflow" else x).tobytes()


def gives_a_view(framework, dtype):
    if framework == "pyarrow":
        return dtype not in ("?", "M8[D]")
    return framework != "onnx" and not (framework == "jax" and is_packed(dtype))


def takes_a_view(framework, dtype):
    if framework == "tensorflow":
        return dtype.name == "bfloat16" or not is_extended(dtype)
    return framework != "mlx" and gives_a_view(framework, dtype)


def assert_same(x, framework, expected):
    assert npcompat.to_numpy_dtype(x) == expected.dtype
    assert own_bytes(x, framework) == expected.tobytes()
    back = to_numpy(x)
    assert (type(back), back.dtype, back.shape) == (numpy.ndarray, expected.dtype, expected.shape)
    assert back.tobytes() == expected.tobytes()


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_every_shared_dtype_makes_the_round_trip(source, target, off):
    for dtype, copy in itertools.product(dtypes_of(source, target), [None, True]):
        expected = bit_patterns(dtype)
        x = to_framework(expected.copy(), source)
        there = to_framework(x, target, copy=copy)
        assert_same(there, target, expected)
        assert_same(to_framework(there, source, copy=copy), source, expected)
        if copy:
            assert not numpy.shares_memory(to_numpy(x), to_numpy(there))


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_memory_is_shared_exactly_where_it_is_promised(source, target):
    for dtype, copy in itertools.product(dtypes_of(source, target), [None, False]):
        memory = bit_patterns(dtype)
        x = to_framework(memory, source)
        is_safe = source in MUTABLE or target == "numpy" or target not in MUTABLE
        shares = gives_a_view(source, dtype) and takes_a_view(target, dtype) and is_safe
        if shares and target in ("jax", "tensorflow"):
            shares = to_numpy(x).ctypes.data % 64 == 0
        if not shares and copy is False:
            with pytest.raises(ValueError, match=r"copy=False, but the data must be copied: \w"):
                to_framework(x, target, copy=False)
            continue
        there = to_framework(x, target, copy=copy)
        if gives_a_view(source, dtype):
            assert numpy.shares_memory(to_numpy(x), to_numpy(there)) == shares, dtype
        assert to_numpy(x).flags.writeable == (source in MUTABLE), dtype
        if shares and (source in MUTABLE or takes_a_view(source, dtype)):
            written = to_numpy(x) if source in MUTABLE else memory
            before = written.tobytes()
            written[...] = numpy.roll(written, 1)
            assert own_bytes(x, source) == own_bytes(there, target) == written.tobytes()
            assert written.tobytes() != before


@pytest.mark.parametrize(
    ("source", "target"), list(itertools.permutations(["numpy", "torch", "paddle"], 2))
)
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_a_framework_s_own_write_to_a_strided_view_is_seen(source, target, dtype):
    dtypes_of(source, target)
    x = to_framework(numpy.zeros((4, 6), parse(dtype)), source)
    there = to_framework(x[1:, ::2].T, target, copy=False)
    there[2, 1] = 1.5
    x[1, 0] = 2.5
    assert (float(x[2, 4]), float(there[0, 0])) == (1.5, 2.5)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("framework", FRAMEWORKS[1:])
def test_every_layout_is_exact(framework, layout):
    for dtype in dtypes_of(framework):
        array = LAYOUTS[layout](bit_patterns(dtype))
        if framework == "pyarrow" and array.ndim > 1 and dtype.kind in "bMm":
            with pytest.raises(TypeError, match="pyarrow has no 2-dimensional array"):
                to_framework(array, framework)
        else:
            assert_same(to_framework(array, framework), framework, array)


@pytest.mark.parametrize("framework", ["torch", "paddle", "mlx"])
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_a_framework_s_own_views_are_shared(framework, dtype):
    dtypes_of(framework)
    array = numpy.arange(24).reshape(4, 6).astype(parse(dtype))
    x = to_framework(array, framework, copy=True)
    views = [lambda a: a.T, lambda a: a[1:, ::2], lambda a: a[2:]]
    for view in views if framework == "torch" else [*views, lambda a: a[::-1]]:
        shared = to_numpy(view(x), copy=False)
        assert shared.tolist() == view(array).tolist()
        assert numpy.shares_memory(shared, to_numpy(x))


@pytest.mark.parametrize("framework", FRAMEWORKS[1:])
def test_other_spellings_of_a_dtype_keep_their_values(framework):
    dtypes_of(framework)
    for spelling in ">i4", ">f8", "Q", "q", numpy.dtype("f4", metadata={"unit": "m"}):
        array = numpy.array([1, 2, 300], spelling)
        for _ in range(2):
            back = to_numpy(to_framework(array, framework))
            assert (back.dtype, back.tolist()) == (array.dtype.newbyteorder("="), [1, 2, 300])
    with pytest.raises(ValueError, match="byte order"):
        to_framework(numpy.ones(2, ">i4"), framework, copy=False)


@pytest.mark.parametrize("framework", [f for f in FRAMEWORKS[1:] if f not in ("mlx", "onnx")])
def test_the_owner_lives_as_long_as_its_memory_is_used(framework):
    for dtype in dtypes_of(framework):
        if takes_a_view(framework, dtype):
            array = bit_patterns(dtype)
            expected, owner = array.tobytes(), weakref.ref(array.base)
            back = to_numpy(to_framework(array, framework))
            del array
            gc.collect(0)
            assert owner() is not None
            assert back.tobytes() == expected


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_an_array_of_the_target_is_returned_as_it_is(framework):
    dtypes_of(framework, "torch")
    x = to_framework(numpy.ones(2, "f4"), framework)
    assert to_framework(x, framework) is to_framework(x, framework, copy=False) is x
    assert not numpy.shares_memory(to_numpy(to_framework(x, framework, copy=True)), to_numpy(x))
    assert to_numpy(x, copy=True).flags.writeable


@pytest.mark.parametrize("framework", FRAMEWORKS[1:])
def test_assert_close_takes_its_arrays(framework):
    for dtype in dtypes_of(framework):
        if dtype.kind not in "Mm" and dtype.name != "int1":  # int1 cannot hold 1.
            x = to_framework(numpy.ones(2, dtype), framework)
            npcompat.testing.assert_close([x, x], numpy.ones((2, 2)))
            with pytest.raises(AssertionError, match="2 of 2 elements"):
                npcompat.testing.assert_close(x, -1)


def test_strings():
    tf, pa, _ = map(require, ["tensorflow", "pyarrow", "onnx"])
    strings = numpy.array([["é", "a\0"], ["", "b"]], object)
    assert to_numpy(to_framework(to_framework(strings, "tensorflow"), "onnx")).tolist() == (
        strings.tolist()
    )
    assert to_framework(pa.array(["é"]), "tensorflow").numpy().tolist() == ["é".encode()]
    assert to_numpy(tf.constant("a")).dtype == object
    for target in "tensorflow", "onnx":
        with pytest.raises(TypeError, match="only of strings, not one that holds None"):
            to_framework(numpy.array(["a", None], object), target)
