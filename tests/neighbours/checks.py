"""What the tests of all the neighbours compare."""

import numpy
from numpy.testing import assert_allclose, assert_array_equal

import npcompat as np


def table(dtype="float64"):
    """Return a 6 x 4 array of numbers from 1 to 9, made by NumPy itself."""
    return numpy.random.default_rng(0).uniform(1, 9, (6, 4)).astype(dtype)


def assert_follows_policy(ours, theirs):
    """On, the result is NumPy's. Off, it is single, close to NumPy's, and in the same container."""
    assert type(ours) is type(np.narrow(theirs))
    ours, theirs = numpy.asarray(ours), numpy.asarray(theirs)
    if np.is_allow_float64():
        assert_array_equal(ours, theirs, strict=True)
    else:
        assert ours.dtype == np.canonicalize_dtype(theirs.dtype)
        assert_allclose(ours, theirs.astype(ours.dtype), rtol=1e-5, atol=1e-6, strict=True)


def check(code, **names):
    """Evaluate `code` with npcompat and with NumPy as `np`, compare, and return both results."""
    ours, theirs = (eval(code, {"np": module, **names}) for module in (np, numpy))
    assert_follows_policy(ours, theirs)
    return ours, theirs
