import pickle

import numpy
import pytest

import npcompat as np
import npcompat.array_api as xp


@pytest.mark.parametrize("descending", [False, True])
def test_sorts_are_stable_by_default(descending, allowed):
    x = numpy.random.default_rng(0).choice(numpy.float32([-1, -0.0, 0.0, 1]), 500)
    order = sorted(range(500), key=x.__getitem__, reverse=descending)
    assert xp.argsort(x, descending=descending).tolist() == order
    assert xp.sort(x, descending=descending).tobytes() == x[order].tobytes()


def test_sorts_take_numpys_arguments():
    assert xp.sort([[3, 1], [2, 0]], None, kind="heapsort").tolist() == [0, 1, 2, 3]
    assert xp.argsort(numpy.array([(1, 2), (2, 1)], "i4,i4"), order="f1").tolist() == [1, 0]


def test_counts_and_indices_may_be_uint64(allowed):
    x, unsigned = xp.asarray([3, 1]), xp.asarray([1, 0], dtype=xp.uint64)
    assert xp.repeat(x, unsigned).tolist() == [3]
    assert xp.searchsorted(x, x, sorter=unsigned).tolist() == [1, 0]


def test_count_nonzero_gives_an_array():
    count = xp.count_nonzero(xp.asarray([0, 2, 3]))
    assert (count, count.dtype, count.shape) == (2, xp.intp, ())


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64"])
def test_finfo_holds_python_floats(dtype, allowed):
    theirs = numpy.finfo(dtype)
    for given in (dtype, numpy.ones(1, dtype)):
        info = pickle.loads(pickle.dumps(xp.finfo(given)))
        assert (info.bits, info.dtype) == (theirs.bits, theirs.dtype)
        for name in ("eps", "max", "min", "smallest_normal", "tiny", "resolution"):
            assert type(getattr(info, name)) is float
            assert getattr(info, name) == getattr(theirs, name)


def test_finfo_of_other_types(allowed):
    assert xp.finfo(float) == xp.finfo(np.default_float_type())
    assert xp.finfo(np.bfloat16).eps == 2**-7
    assert xp.finfo(xp.longdouble).max == numpy.finfo(numpy.longdouble).max
    with pytest.raises(ValueError, match="int32"):
        xp.finfo(xp.int32)
