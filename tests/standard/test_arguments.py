import inspect
import re

import numpy
import pytest
from numpy.testing import assert_array_equal

import npcompat as np

X = numpy.arange(5)


@pytest.mark.parametrize(
    ("args", "kwargs", "bounds"),
    [
        ((), {}, (0, 4)),
        ((1,), {}, (1, 4)),
        ((1,), {"max": 3}, (1, 3)),
        ((1,), {"a_max": 3}, (1, 3)),
        ((None,), {"max": 3}, (0, 3)),
        ((1, 3), {}, (1, 3)),
        ((), {"min": 1}, (1, 4)),
        ((), {"a_min": 1, "a_max": None}, (1, 4)),
    ],
)
def test_clip_takes_both_spellings(args, kwargs, bounds, allowed):
    out = numpy.empty_like(X)
    inspect.signature(np.clip).bind(X, *args, **kwargs)
    assert np.clip(X, *args, **kwargs, out=out) is out
    assert_array_equal(out, numpy.clip(X, *bounds))


@pytest.mark.parametrize(
    ("args", "kwargs"),
    [((), {"a_max": 2}), ((1, 2), {"max": 3}), ((1,), {"min": 1}), ((1,), {"a_min": 1})],
)
def test_clip_keeps_numpys_errors(args, kwargs, allowed):
    with pytest.raises((TypeError, ValueError)) as theirs:
        numpy.clip(X, *args, **kwargs)
    with pytest.raises(theirs.type, match=re.escape(str(theirs.value))):
        np.clip(X, *args, **kwargs)


def test_clip_with_one_bound_in_tiles(off):
    x = numpy.linspace(0, 1, 10**6)
    assert_array_equal(np.clip(x, 0.3), x.clip(0.3).astype("f4"), strict=True)


@pytest.mark.parametrize("name", ["fftfreq", "rfftfreq"])
@pytest.mark.parametrize("dtype", [None, float, "f4", numpy.float16])
@pytest.mark.parametrize("n", [5, 10**5])
def test_frequencies_are_rounded_once(name, dtype, n, allowed):
    expected = getattr(numpy.fft, name)(n, 0.3).astype(np.canonicalize_dtype(dtype))
    assert_array_equal(getattr(np.fft, name)(n, d=0.3, dtype=dtype), expected, strict=True)


@pytest.mark.parametrize("dtype", [int, bool, complex])
def test_frequencies_refuse_other_kinds(dtype, allowed):
    with pytest.raises(ValueError, match="real floating-point type"):
        np.fft.fftfreq(4, dtype=dtype)


def test_take_along_axis_defaults_to_the_last(allowed):
    x, indices = numpy.array([[1, 2], [3, 4]]), numpy.array([[1, 0]])
    assert np.take_along_axis(x, indices).tolist() == [[2, 1], [4, 3]]
    assert np.take_along_axis(x, indices, 0).tolist() == [[3, 2]]
    assert np.take_along_axis(x, indices, axis=0).tolist() == [[3, 2]]
