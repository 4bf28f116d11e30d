"""Checks that every framework's tests share."""

import ml_dtypes
import numpy
import pytest

import npcompat
from npcompat import _extended
from npcompat._interop.framework import parse
from npcompat._interop.lookup import by_name


def each_dtype(framework, *, without=()):
    """Parametrise a test over the NumPy dtypes in a framework's table."""
    names = [name for name in by_name[framework].names if name not in without]
    return pytest.mark.parametrize("dtype", [parse(name) for name in names], ids=names)


def sample(dtype):
    """Return Python numbers that `dtype` holds exactly, and that tell it from its neighbours."""
    kind = _extended.kind(dtype) or dtype.kind
    if kind in "iu":
        limits = ml_dtypes.iinfo(dtype)
        return [int(limits.min), int(limits.max), 0]
    if kind == "f":
        limits = ml_dtypes.finfo(dtype)
        return [float(limits.max), float(limits.min), float(limits.smallest_normal), 1.0]
    return {"b": [True, False], "c": [1.5 - 2j, 0.25j]}[kind]


def expected_bytes(dtype):
    return numpy.array(sample(dtype), dtype).tobytes()


def check_round_trip(dtype, framework, source=None):
    """Return the framework's dtype, having checked that it converts back, cached or not."""
    for _ in range(2):
        own = npcompat.to_framework_dtype(dtype, framework)
        assert npcompat.to_numpy_dtype(own, source=source) == dtype
        assert npcompat.nptype(own, source=source) is dtype.type
    return own


def check_refused(obj, framework, source=None):
    for _ in range(2):
        with pytest.raises(TypeError, match=f"{framework} dtype .* has no equivalent .*: "):
            npcompat.to_numpy_dtype(obj, source=source)
        with pytest.raises(TypeError, match=f"{framework} dtype .* has no equivalent for onnx"):
            npcompat.to_framework_dtype(obj, "onnx", source=source)
