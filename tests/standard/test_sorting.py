"""`descending=`. On NumPy 2.5 and later these tests hold NumPy's own to the same meaning."""

import inspect

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_array_equal

import npcompat as np

NAN = float("nan")
DTYPES = ["?", "i1", "u1", "i8", "u8", ">i4", "f2", "f4", ">f4", "m8[s]", "M8[D]", ">M8[s]", "U2"]


def downwards(line):
    """Python's own stable sort, with NaN and NaT last."""
    present = [i for i, value in enumerate(line) if value == value]
    missing = [i for i, value in enumerate(line) if value != value]
    return numpy.array(sorted(present, key=line.__getitem__, reverse=True) + missing)


@pytest.mark.parametrize("dtype", DTYPES)
@given(data=st.data())
def test_descending_is_stable_and_puts_missing_values_last(dtype, data):
    x = data.draw(arrays(dtype, array_shapes(max_dims=2, max_side=24)))
    axis = data.draw(st.none() | st.integers(-x.ndim, x.ndim - 1))
    before = x.tobytes()
    order = numpy.apply_along_axis(downwards, axis or 0, x.ravel() if axis is None else x)
    with np.allow_float64(data.draw(st.booleans())):
        assert_array_equal(np.argsort(x, axis, descending=True, stable=True), order, strict=True)
        values = np.sort(x, axis=axis, descending=True)
    assert_array_equal(values, numpy.take_along_axis(x, order, axis))
    assert values.dtype == x.dtype
    assert min(values.strides) >= 0
    assert x.tobytes() == before


def test_lists_follow_the_policy(allowed):
    assert np.argsort([5, 7, 5], descending=True, stable=True).tolist() == [1, 0, 2]
    values = np.sort(a=[1.0, 3.0], descending=True)
    assert values.tolist() == [3, 1]
    assert values.dtype == np.default_float_type()


def test_equal_zeros_keep_their_order():
    values = np.sort([-0.0, 1, 0.0], descending=True, stable=True)
    assert numpy.signbit(values).tolist() == [False, True, False]


def test_complex_numbers_with_nan_go_last_in_numpys_groups():
    values = [2 + 1j, 2, 1, complex(2, NAN), complex(1, NAN), complex(NAN, 2), complex(NAN, NAN)]
    assert np.argsort(values[::-1], descending=True).tolist() == [6, 5, 4, 3, 2, 1, 0]


def test_objects_and_strings_with_nan():
    assert np.sort(np.array([1, 10**30, 2], object), descending=True).tolist() == [10**30, 2, 1]
    strings = np.array(["a", NAN, "b"], np.dtypes.StringDType(na_object=NAN))
    assert np.argsort(strings, descending=True).tolist() == [2, 0, 1]


@pytest.mark.parametrize("name", ["sort", "argsort"])
def test_numpys_own_calls_are_untouched(name, allowed):
    ours, theirs = getattr(np, name), getattr(numpy, name)
    assert_array_equal(ours([2, 1], descending=False), theirs([2, 1]))
    assert ours([], descending=True).shape == (0,)
    assert {*inspect.signature(ours).parameters} == {
        *inspect.signature(theirs).parameters,
        "descending",
    }
    with pytest.raises(numpy.exceptions.AxisError):
        ours([1], axis=1, descending=True)
    with pytest.raises(TypeError, match=f"{name}.. got an unexpected keyword argument 'up'"):
        ours([1], up=True)
