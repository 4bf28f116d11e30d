import copy
import json
import math
import pickle

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from npcompat import Size, volume


def test_items_become_python_ints():
    size = Size([numpy.int8(2), numpy.array(3), True])
    assert [type(item) for item in size] == [int] * 3
    assert json.dumps(size) == "[2, 3, 1]"
    assert Size(n for n in (1, 2)) == (1, 2)
    assert Size() == ()


@pytest.mark.parametrize("function", [Size, volume])
@pytest.mark.parametrize("bad", [2.0, "2", (2,), numpy.float32(2)])
def test_a_bad_item_is_named_with_its_position(function, bad):
    with pytest.raises(TypeError, match=f"dimension 1 .* not {type(bad).__name__}"):
        function([1, bad])


def test_it_equals_and_hashes_like_a_tuple():
    assert {(1, 2): "found"}[Size([1, 2])] == "found"
    assert repr(Size([1, 2])) == "npcompat.Size([1, 2])"


def test_operators_and_slices_keep_the_type():
    size = Size([1, 2])
    results = [size + (3,), (0,) + size, size + size, size * 2, 2 * size, size[::-1], size * 0]  # noqa: RUF005
    assert results == [(1, 2, 3), (0, 1, 2), *[(1, 2, 1, 2)] * 3, (2, 1), ()]
    assert {type(result) for result in results} == {Size}
    assert size[-1] == 2
    assert type((size + (numpy.int64(3),))[2]) is int  # noqa: RUF005


@pytest.mark.parametrize("code", ["s + [1]", "[1] + s", "s + (1.5,)", "s * 1.5", "s * s", "s + 1"])
def test_bad_operands(code):
    with pytest.raises(TypeError):
        eval(code, {"s": Size([1])})


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_pickling_uses_the_public_name(protocol):
    data = pickle.dumps(Size([1, 2]), protocol)
    assert b"_size" not in data
    for clone in pickle.loads(data), copy.deepcopy(Size([1, 2])):
        assert (type(clone), clone) == (Size, (1, 2))


def test_numpy_takes_it_as_a_shape():
    size = Size([2, 3])
    assert numpy.zeros(size).shape == numpy.arange(6).reshape(size).shape == (2, 3)
    assert numpy.broadcast_shapes(size, Size([1])) == (2, 3)


@given(st.lists(st.integers(0, 2**62), max_size=8))
def test_counts_are_exact(dims):
    expected = math.prod(dims)
    assert volume(dims) == volume(iter(dims)) == Size(dims).numel() == expected
    assert volume(numpy.array(dims, dtype=numpy.int64)) == expected


@pytest.mark.parametrize(
    ("dims", "position"), [((-1, 3), 0), ((-1, -1), 0), ((0, -1), 1), ((2, None), 1)]
)
def test_a_dynamic_dimension_has_no_volume(dims, position):
    with pytest.raises(ValueError, match=f"dimension {position} is dynamic"):
        volume(dims)


def test_a_size_may_hold_a_dynamic_dimension():
    size = Size([3, -1])
    with pytest.raises(ValueError, match="dimension 1 is dynamic"):
        size.numel()
