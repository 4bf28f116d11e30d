import ml_dtypes
import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import float32, inf, nan

from npcompat.testing import assert_close

pytestmark = pytest.mark.filterwarnings("error")


def is_close(*operands, **options):
    try:
        assert_close(*operands, **options)
    except AssertionError:
        return False
    return True


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f4", "f8", "c8", "c16", ml_dtypes.bfloat16])
@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_the_less_precise_operand_sets_the_tolerance(dtype, scale, allowed):
    exact = numpy.linspace(0, scale, 7)
    rounded = exact.astype(dtype)
    eps = float(ml_dtypes.finfo(rounded.dtype.type).eps)
    for reference in exact, exact.tolist():
        assert is_close(rounded, reference)
        assert is_close(reference, rounded)
    assert is_close(rounded, exact * (1 + 2 * eps))
    assert not is_close(rounded, exact * (1 + 4 * eps ** (2 / 3)))


def test_python_floats_alone_follow_the_policy(allowed):
    assert is_close(float(float32(0.1)), 0.1) != allowed
    assert not is_close(numpy.float64(float32(0.1)), 0.1)
    assert is_close([float32(0.1)], numpy.array([0.1]))


@given(st.floats(-3e38, 3e38))
def test_rounding_always_passes(value):
    assert_close(float32(value), numpy.float64(value))


def test_small_values_do_not_pass_for_being_small():
    assert not is_close(float32([1e-12]), [2e-12])
    assert is_close(numpy.sin(float32([numpy.pi / 2, numpy.pi])), [1, 0])
    assert is_close(numpy.sin(float32(numpy.pi)), 0)
    assert not is_close(float32([1e9, 0.1]), [1e9, 0.2])


@pytest.mark.parametrize("dtype", ["i8", "u8"])
def test_integers_are_exact(dtype):
    big = numpy.array([2**62], dtype)
    assert not is_close(big, [2**62 + 1])
    assert is_close(big, [2**62 + 1], atol=1)
    assert not is_close(numpy.uint8([0]), numpy.uint8([255]), atol=1)
    assert is_close([True], [1])


@pytest.mark.parametrize(
    ("actual", "desired", "close"),
    [
        ([nan, inf, -inf], [nan, inf, -inf], True),
        (nan, 1, False),
        (1, nan, False),
        (1, inf, False),
        (inf, -inf, False),
        (float32(inf), 1e300, False),
        (1.7e308, -1.7e308, False),
        (complex(inf, 1), complex(inf, 2), False),
        (1j, -1j, False),
        ([], [], True),
        ([[1, 1]], 1, True),
        ([[1, 1]], [1, 1], False),
        ([], [1], False),
        (numpy.ma.array([1, nan], mask=[0, 1]), numpy.ma.array([1, 5], mask=[0, 1]), True),
        (numpy.ma.array([1, 2], mask=[0, 1]), [1, 2], False),
        (numpy.ma.masked, 0.0, False),
    ],
)
def test_special_cases(actual, desired, close):
    assert is_close(actual, desired) == close


def test_explicit_tolerances():
    assert is_close(1.05, 1.0, rtol=0.1)
    assert not is_close([1, 0.05], [1, 0.01], rtol=0.1)
    assert is_close([1, 0.05], [1, 0.01], atol=0.1)
    assert not is_close(float32(0.1), 0.1, rtol=0)
    assert not is_close(nan, nan, equal_nan=False)
    assert not is_close(1.0, inf, atol=inf)
    for bad in -1, nan:
        with pytest.raises(ValueError, match="rtol must be zero or more"):
            assert_close(1, 1, rtol=bad)


def test_the_message_shows_the_element_furthest_past_its_tolerance():
    with pytest.raises(AssertionError) as failure:
        assert_close(float32([[1001, 1], [2, 1.5]]), [[1000, 1], [2, 1]], err_msg="step 3")
    note, summary, worst = str(failure.value).splitlines()
    assert note == "step 3"
    assert summary.startswith("2 of 4 elements")
    assert worst.startswith("worst at [1, 1]: actual 1.5, desired 1, difference 0.5,")


@pytest.mark.parametrize("bad", ["1", None, {"a": 1.0}, numpy.datetime64(1, "s")])
def test_only_numbers_are_compared(bad):
    with pytest.raises(TypeError, match="compares numbers"):
        assert_close(bad, bad)
