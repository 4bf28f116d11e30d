import array
import collections
import dataclasses
from types import SimpleNamespace

import numpy
import pytest

from npcompat.testing import assert_no_float64

Pair = collections.namedtuple("Pair", "left right")


@dataclasses.dataclass(slots=True)
class Slotted:
    weights: object


def boxed(x):
    box = numpy.empty((1, 2), object)
    box[0, 1] = x
    return box


def offenders(data):
    try:
        assert_no_float64(data, name="x")
    except AssertionError as error:
        return str(error).splitlines()
    return []


@pytest.mark.parametrize(
    ("wrap", "path"),
    [
        (lambda x: x, ""),
        (lambda x: x[0], ""),
        (lambda x: {"a": [0, (x,)]}, "['a'][1][0]"),
        (lambda x: Pair(1.0, x), ".right"),
        (lambda x: SimpleNamespace(dtype="f4", model=Slotted(x)), ".model.weights"),
        (lambda x: collections.deque([{x[0]}]), "[0][0]"),
        (lambda x: {1: x}.values(), "[0]"),
        (boxed, "[0, 1]"),
        (lambda x: numpy.zeros(0, [("n", "i8"), ("p", [("q", x.dtype, 2)])]), "['p']['q']"),
        (lambda x: numpy.ma.array(x), ""),
        (lambda x: array.array(x.dtype.char), ""),
    ],
)
def test_the_path_leads_to_the_offender(wrap, path, allowed):
    assert offenders(wrap(numpy.ones(1, "f8"))) == [f"x{path} is float64"]
    assert offenders(wrap(numpy.ones(1, "f4"))) == []


def test_what_counts_as_double():
    doubles = [numpy.complex128(1), numpy.ones(1, numpy.dtype("f8").newbyteorder())]
    assert len(offenders(doubles)) == 2
    assert offenders([1.0, 1j, "text", range(10**12), numpy, numpy.float64, numpy.int64(1)]) == []
    assert offenders(collections.UserString("each item is another of these")) == []


def test_cycles_and_depth():
    data = innermost = []
    for _ in range(50_000):
        data = [data]
    innermost += [data, numpy.float64(1)]
    assert offenders(data) == [f"x{'[0]' * 50_000}[1] is float64"]


def test_a_long_list_of_offenders_is_cut():
    assert offenders(list(numpy.ones(25)))[9:] == ["x[9] is float64", "and 15 more"]


def test_an_iterator_is_not_used_up():
    iterator = iter([numpy.ones(1)])
    with pytest.raises(TypeError, match="iterator"):
        assert_no_float64(iterator)
    assert len(list(iterator)) == 1
