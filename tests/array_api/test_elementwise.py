import math

import numpy
import pytest
from numpy.testing import assert_array_equal

import npcompat as np
import npcompat.array_api as xp

pytestmark = pytest.mark.filterwarnings("error")

INF, NAN = math.inf, math.nan
# The function, its operands, and the standard's result.
SPECIAL = [
    ("floor_divide", (INF, 2.0), INF),
    ("floor_divide", (INF, -2.0), -INF),
    ("floor_divide", (-INF, 2.0), -INF),
    ("floor_divide", (-INF, -2.0), INF),
    ("floor_divide", (2.0, -INF), -0.0),
    ("floor_divide", (-2.0, INF), -0.0),
    ("floor_divide", (2.0, INF), 0.0),
    ("floor_divide", (INF, INF), NAN),
    ("pow", (-INF, 0.5), INF),
    ("pow", (-0.0, 0.5), 0.0),
    ("acosh", (complex(0, NAN),), complex(NAN, math.pi / 2)),
    ("expm1", (complex(-0.0, 0),), 0j),
    ("expm1", (complex(INF, 0),), complex(INF, 0)),
    ("expm1", (complex(INF, -0.0),), complex(INF, -0.0)),
    ("expm1", (complex(-INF, INF),), complex(-1, 0)),
    ("expm1", (complex(-INF, NAN),), complex(-1, 0)),
    ("expm1", (complex(INF, 2),), complex(-INF, INF)),
    ("expm1", (complex(NAN, 0),), complex(NAN, 0)),
    ("sign", (complex(INF, NAN),), complex(NAN, NAN)),
    ("tanh", (complex(INF, 2),), complex(1, 0)),
    ("tanh", (complex(-INF, -2),), complex(-1, -0.0)),
]
special_cases = pytest.mark.parametrize(("name", "operands", "expected"), SPECIAL)


def assert_same(actual, expected):
    """Compare printed forms, which tell the zeros apart and let NaN equal NaN."""
    assert repr(actual.item()) == repr(actual.dtype.type(expected).item())


@special_cases
@pytest.mark.parametrize("precision", ["f4", "f8"])
def test_a_special_value_among_ordinary_ones(name, operands, expected, precision, allowed):
    dtype = numpy.result_type(precision, *operands)
    arrays = [numpy.linspace(1, 9, 60, dtype=dtype).reshape(6, 10).T for _ in operands]
    ordinary = getattr(np, name)(*arrays)
    assert_array_equal(getattr(xp, name)(*arrays), ordinary, strict=True)
    for array, operand in zip(arrays, operands, strict=True):
        array[3, 2] = operand
    result = getattr(xp, name)(*arrays)
    assert_same(result[3, 2], expected)
    result[3, 2] = ordinary[3, 2]
    assert_array_equal(result, ordinary, strict=True)


@special_cases
def test_scalars_lists_and_mixtures(name, operands, expected, allowed):
    function, (first, *rest) = getattr(xp, name), operands
    assert type(function(*operands)) is np.result_type(*operands).type
    assert_same(function(*operands), expected)
    assert_same(function(*map(xp.asarray, operands)), expected)
    assert_same(function([first, first], *rest)[1], expected)
    assert_same(function(xp.full((2, 3), first), *rest)[1, 2], expected)


@special_cases
def test_out_may_be_the_operand_and_where_is_kept(name, operands, expected, allowed):
    first, *rest = operands
    x = numpy.full(2, first)
    assert getattr(xp, name)(x, *rest, out=x, where=[True, False]) is x
    assert_same(x[0], expected)
    assert_same(x[1], first)


def test_operands_and_out_broadcast():
    out = numpy.empty((2, 2, 2))
    xp.floor_divide(numpy.array([[INF], [7]]), numpy.array([2, -2]), out)
    assert out.tolist() == [[[INF, -INF], [3, -4]]] * 2


def test_other_dtypes_and_errors_are_numpys():
    assert_array_equal(xp.floor_divide(xp.arange(3), 2), [0, 0, 1], strict=True)
    assert xp.floor_divide(xp.asarray(INF), 10**30) == INF
    with pytest.raises(TypeError, match="ufunc 'floor_divide' not supported"):
        xp.floor_divide(INF, 1j)
    with pytest.raises(ValueError, match="broadcast"):
        xp.floor_divide(xp.full(2, INF), xp.ones(3))


def test_clip_keeps_the_dtype_and_leaves_its_bounds_alone(allowed):
    low, high = numpy.array([-999, 5, 0]), numpy.array([999, 999, 7])
    low.flags.writeable = high.flags.writeable = False
    x = xp.asarray([-100, 1, 100], dtype=xp.int8)
    assert_array_equal(xp.clip(x, low, high), numpy.int8([-100, 5, 7]), strict=True)
    assert_array_equal(xp.clip(x, -(10**30), 10**30), x, strict=True)
    assert xp.clip(xp.ones(1, dtype=xp.float32), numpy.array([2.0])).dtype == xp.float32
    assert xp.clip(xp.asarray(2**64 - 1, dtype=xp.uint64), xp.asarray(-1)) == 2**64 - 1


def test_clip_takes_numpys_arguments(allowed):
    x = xp.arange(4)
    assert xp.clip(x, a_min=1, a_max=2).tolist() == [1, 1, 2, 2]
    assert xp.clip(x, 0.5).tolist() == [0.5, 1, 2, 3]
    assert xp.clip(x) is not x
    assert xp.clip(x, max=1, out=x) is x
    assert x.tolist() == [0, 1, 1, 1]
    with pytest.raises(TypeError, match="a_min"):
        xp.clip(x, 1, a_min=2)
