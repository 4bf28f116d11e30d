import collections

import numpy
import pytest

import npcompat as np


def test_narrow_returns_its_argument_where_nothing_changes():
    data = {"a": [numpy.ones(1)], "b": 1.5}
    assert np.narrow(data) is data
    with np.allow_float64(False):
        unchanged = {"a": (numpy.ones(1, "f4"), numpy.arange(2)), "b": 1.5, "c": "text"}
        assert np.narrow(unchanged) is unchanged


def test_narrow_keeps_containers_and_leaves_the_original_alone(off):
    Pair = collections.namedtuple("Pair", "left right")
    data = collections.defaultdict(list, a=Pair(numpy.ones(1, ">f8"), [numpy.complex128(1j)]))
    result = np.narrow(data)
    assert result.default_factory is list and type(result["a"]) is Pair
    assert result["a"].left.dtype == "float32" and type(result["a"].right[0]) is numpy.complex64
    assert data["a"].left.dtype == ">f8"


def test_tied_weights_stay_tied(off):
    weights = numpy.ones(2)
    result = np.narrow({"in": weights, "out": [weights]})
    assert result["in"] is result["out"][0] is not weights


def test_subclasses_and_masks_survive(off):
    class Tagged(numpy.ndarray):
        pass

    root = np.sqrt(numpy.ones(2).view(Tagged))
    assert (type(root), root.dtype) == (Tagged, "float32")
    hidden_overflow = np.narrow(numpy.ma.array([1.0, 1e300], mask=[0, 1]))
    assert hidden_overflow.dtype == "float32" and hidden_overflow.mask.tolist() == [False, True]
    assert np.ma.mean(numpy.ma.masked_all(2)) is numpy.ma.masked
    with pytest.warns(RuntimeWarning, match="overflow"):
        np.narrow(numpy.ma.array([1.0, 1e300], mask=[1, 0]))
