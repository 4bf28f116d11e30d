"""Other frameworks' dtypes as `dtype=`; tests/frameworks tries every one of them."""

import inspect
import operator
import subprocess
import sys
import textwrap

import array_api_strict as xp
import numpy
import pytest

import npcompat
from npcompat import _frameworks
from npcompat._interop.tables import SUPPORTED
from npcompat._wrap.dtype_argument import POSITIONS

X = numpy.ones(2, "i2")
# For each function, a call in which `d` is the dtype, by position where it can be.
CALLS = {
    **dict.fromkeys("zeros ones empty identity ma.zeros ma.masked_all".split(), "2, d"),  # noqa: SIM905
    **dict.fromkeys(["zeros_like", "ones_like", "empty_like", "astype", "require"], "X, d"),
    **dict.fromkeys(["array", "asarray", "asanyarray", "asarray_chkfinite", "fromiter"], "X, d"),
    **dict.fromkeys(["ascontiguousarray", "asfortranarray", "asmatrix", "ma.array"], "X, d"),
    **dict.fromkeys(["concatenate", "stack", "hstack", "vstack"], "[X, X], dtype=d"),
    **dict.fromkeys(["fft.fftfreq", "fft.rfftfreq", "zeros", "arange"], "2, dtype=d"),
    **dict.fromkeys(["loadtxt", "genfromtxt"], "['1 2'], d"),
    **dict.fromkeys(["eye", "tri"], "2, 2, 0, d"),
    "ma.arange": "0, 2, 1, d",
    "full": "2, 1, d",
    "ma.zeros_like": "X, dtype=d",
    "ma.asarray": "X, d",
    "full_like": "X, 1, d",
    "linspace": "0, 1, 2, True, False, d",
    "logspace": "0, 1, 2, True, 10, d",
    "geomspace": "1, 2, 2, True, d",
    "indices": "(2,), d",
    "frombuffer": "bytes(8), d",
    "fromfile": "path, d",
    "fromstring": "'1 2', d, sep=' '",
    "fromfunction": "lambda i: i, (2,), dtype=d",
}


def test_every_function_is_tried():
    assert {name.rpartition(".")[2] for name in CALLS} == set(POSITIONS)


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_it_means_what_numpy_s_dtype_does(name, dtype, allowed, tmp_path):
    (path := tmp_path / "data").write_bytes(bytes(8))
    names = {"f": operator.attrgetter(name)(npcompat), "X": X, "path": path}
    made, expected = (
        eval(f"f({CALLS[name]})", names | {"d": getattr(module, dtype)}) for module in (xp, numpy)
    )
    assert (type(made), made.dtype, made.shape) == (type(expected), expected.dtype, expected.shape)
    assert "empty" in name or "masked_all" in name or made.tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    "arguments", ["2, 'nonsense'", "2, 1.5", "2, xp.ones(1)", "2, 'f4', dtype='f4'", "dtype='f4'"]
)
def test_what_numpy_refuses_gets_numpy_s_error(arguments):
    def outcome(module):
        with pytest.raises((TypeError, ValueError)) as caught:
            eval(f"f({arguments})", {"f": module.zeros, "xp": xp})
        return caught.type, str(caught.value)

    assert outcome(npcompat) == outcome(numpy)


def test_numpy_s_dispatcher_leaves_no_frame_between_the_caller_and_numpy():
    with pytest.warns(RuntimeWarning, match="overflow") as caught:
        npcompat.array([1e300], dtype=numpy.float32)
    assert [warning.filename for warning in caught] == [__file__]
    assert inspect.signature(npcompat.full) == inspect.signature(numpy.full)


def test_every_framework_whose_dtypes_numpy_refuses_is_watched():
    with_objects = [f for f in SUPPORTED if f.dtype_classes and f.name != "jax"]
    assert {package for f in with_objects for package in f.packages} == _frameworks.PACKAGES


@pytest.mark.parametrize(
    "arrival",
    [
        "from array_api_strict import int8 as Byte",
        "Byte = type('Byte', (), {}); np.register_framework('mine', {'int8': Byte})",
    ],
)
def test_nothing_stands_before_numpy_until_a_framework_arrives(arrival):
    script = f"""
        import numpy, npcompat as np
        from npcompat import zeros

        assert zeros.on is numpy.zeros
        {arrival}
        assert zeros(1, Byte).dtype == np.ones(1, dtype=Byte).dtype == numpy.int8
    """
    subprocess.run([sys.executable, "-c", textwrap.dedent(script)], check=True)
