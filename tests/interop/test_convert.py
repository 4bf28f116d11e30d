"""The conversions that need no framework; tests/frameworks has the rest."""

import enum
import gc
import subprocess
import sys
import textwrap
import weakref
from types import SimpleNamespace

import ml_dtypes
import numpy
import pytest

from npcompat import itemsize, nbytes, nptype, to_framework_dtype, to_numpy_dtype
from npcompat._interop import foreign_dtype, lookup


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        (float, "f8"),
        (bool, "?"),
        (object, "O"),
        ("double", "f8"),
        (">f4", ">f4"),
        ("bfloat16", ml_dtypes.bfloat16),
        ("torch.half", "f2"),
        (numpy.complex128, "c16"),
        (numpy.float16(1), "f2"),
        (ml_dtypes.bfloat16(1), ml_dtypes.bfloat16),
        (numpy.ma.ones(2), "f8"),
        ([("x", "f8")], [("x", "f8")]),
        (numpy.dtypes.StringDType(na_object=[]), numpy.dtypes.StringDType(na_object=[])),
        (SimpleNamespace(as_numpy_dtype=numpy.int8), "i1"),
        (SimpleNamespace(dtype=SimpleNamespace(as_numpy_dtype=numpy.int8)), "i1"),
    ],
)
def test_spellings_convert_without_the_policy(spelling, expected, allowed):
    for _ in range(2):
        result = to_numpy_dtype(spelling)
        assert isinstance(result, numpy.dtype)
        assert result == numpy.dtype(expected)
        assert nptype(spelling) is numpy.dtype(expected).type
        assert to_framework_dtype(spelling, "numpy") == result


@pytest.mark.parametrize(
    "bad",
    [
        *[None, True, 1.0, b"f4", "", "nonsense", "(2,f4", [1, 2], object()],
        *[dict, SimpleNamespace, numpy.floating, numpy.ndarray, SimpleNamespace(dtype=None)],
    ],
    ids=lambda bad: type(bad).__name__,
)
@pytest.mark.parametrize("source", [None, "onnx"])
@pytest.mark.parametrize("function", [to_numpy_dtype, nptype, itemsize])
def test_what_is_no_dtype_is_refused(function, bad, source):
    with pytest.raises(TypeError, match="dtype"):
        function(bad, source=source)


def test_a_bare_code_needs_its_source_whatever_was_cached():
    assert to_numpy_dtype(2, source="onnx") == numpy.uint8
    assert to_numpy_dtype(numpy.int32(2), source="tensorflow") == numpy.float64
    assert to_numpy_dtype(enum.IntEnum("Code", "A B").B, source="tensorrt") == numpy.int8
    with pytest.raises(TypeError, match=r"code 2 .* source="):
        to_numpy_dtype(2)


def test_a_name_is_read_as_its_source_means_it():
    for _ in range(2):
        assert to_numpy_dtype("float") == numpy.float64
        assert to_numpy_dtype("float", source="torch") == numpy.float32
        assert to_numpy_dtype("U8").kind == "U"
        assert to_framework_dtype("U8", "onnx", source="safetensors") == 2
    with pytest.raises(TypeError, match="source='safetensors'"):
        to_numpy_dtype("F32")


@pytest.mark.parametrize(
    ("code", "source"), [(0, "onnx"), (99, "onnx"), (-1, "onnx"), (5, "paddle"), ("qint8", "torch")]
)
def test_codes_without_an_equivalent(code, source):
    with pytest.raises(TypeError, match=source):
        to_numpy_dtype(code, source=source)


@pytest.mark.parametrize(
    ("dtype", "target", "message"),
    [
        ("complex128", "safetensors", "safetensors has no dtype for complex128; cast"),
        ("float16", "array_api_strict", "array_api_strict has no dtype for float16; cast"),
        ("float64", "tensorrt", "tensorrt has no dtype for float64; cast"),
        ("int4", "tensorrt", "tensorrt has no dtype for int4; cast"),
        ("U3", "torch", "torch has no dtype for .U3; cast"),
        ("V2", "onnx", "onnx has no dtype for .V2; cast"),
        (numpy.dtype("f4").newbyteorder(), "onnx", "onnx .*f4, whose byte order .*astype"),
        ("safetensors.F4", "onnx", "safetensors dtype F4 .* onnx: it is packed.*Unpack"),
    ],
)
def test_nothing_is_substituted(dtype, target, message):
    with pytest.raises(TypeError, match=message):
        to_framework_dtype(dtype, target)


def test_a_bad_framework_name_lists_the_good_ones():
    with pytest.raises(ValueError, match=r"'pytorch'.*torch, tensorflow"):
        to_framework_dtype("f4", "pytorch")
    with pytest.raises(ValueError, match="'pytorch'"):
        to_numpy_dtype("f4", source="pytorch")
    for bad in numpy, ["torch"], None:
        with pytest.raises(TypeError, match="by its name"):
            to_framework_dtype("f4", bad)


def test_numpy_is_a_source_as_it_is_a_target():
    assert to_numpy_dtype("f4", source="numpy") == numpy.float32


def test_dtypes_that_compare_equal_stay_apart():
    plain, tagged = numpy.dtype("f4"), numpy.dtype("f4", metadata={"unit": "m"})
    assert [to_numpy_dtype(d).metadata for d in (plain, tagged)] == [None, {"unit": "m"}]
    assert [nptype(code) for code in "lq"] == [numpy.dtype("l").type, numpy.longlong]
    assert to_framework_dtype(numpy.ulonglong, "safetensors") == "U64"


def test_a_duck_dtype_is_read_each_time():
    duck = SimpleNamespace(as_numpy_dtype=numpy.int8)
    assert foreign_dtype(duck) == numpy.int8
    duck.as_numpy_dtype = numpy.int16
    assert to_numpy_dtype(duck) == numpy.int16


@pytest.mark.parametrize(
    "obj", [1, "f4", "torch.half", float, numpy.float32, numpy.ma.ones(1), None, object(), len]
)
def test_only_a_framework_s_objects_are_foreign(obj):
    assert foreign_dtype(obj) is None


def test_sizes():
    assert (itemsize("f8"), type(itemsize("f8"))) == (8, int)
    assert itemsize(ml_dtypes.int4) == 1
    assert [itemsize(name, source="onnx") for name in ("INT2", "INT4", 27)] == [0.25, 0.5, 0.75]
    assert [nbytes([n], "F4", source="safetensors") for n in range(4)] == [0, 1, 1, 2]
    assert nbytes((), "c16") == 16
    assert nbytes([10**20 + 1], "INT4", source="tensorrt") == 5 * 10**19 + 1
    with pytest.raises(ValueError, match="dynamic"):
        nbytes((-1, 3), "f4")
    for strings, source in [("STRING", "onnx"), (str, None)]:
        with pytest.raises(TypeError, match="no fixed size"):
            itemsize(strings, source=source)


def test_the_caches_are_bounded_and_hold_no_array():
    for length in range(1, 2 * lookup.CACHE_SIZE):
        assert itemsize(f"S{length}") == length
        assert foreign_dtype(type("Throwaway", (), {})()) is None
    assert max(len(lookup.by_identity), len(lookup._by_class)) <= lookup.CACHE_SIZE
    array = numpy.ones(3)
    reference = weakref.ref(array)
    to_numpy_dtype(array)
    del array
    gc.collect()
    assert reference() is None


def test_only_a_target_is_imported_and_a_missing_one_is_named():
    script = """
        import sys
        import npcompat as np

        np.frameworks()
        np.to_framework_dtype("half", "onnx", source="torch")
        np.to_framework_dtype("float32", "safetensors", source="array_api_strict")
        for name in "ml_dtypes", "torch", "onnx", "safetensors", "array_api_strict":
            assert name not in sys.modules
        sys.modules["paddle"] = None
        np.to_framework_dtype("float32", "paddle")
    """
    result = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script)], capture_output=True, text=True
    )
    last_line = result.stderr.splitlines()[-1]
    assert last_line.startswith("ModuleNotFoundError")
    assert last_line.endswith("pip install paddlepaddle")
