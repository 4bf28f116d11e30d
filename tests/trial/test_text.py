"""When two texts are the same answer."""

import numpy
import pytest

from npcompat._trial.answers.text import Text

LOG = [f"step {k} loss {10.0**-k:.3e}" for k in range(9)]


def agree(ours, theirs, is_file=False):
    first, second = (Text(x.split("\n"), lambda line: None, is_file) for x in (ours, theirs))
    with numpy.errstate(all="ignore"):
        return not first.errors(second, first.align(second), 1e-3)[0].size


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("x = 0.12", "x = 0.13"),
        ("1.25e-07", "1.26e-07"),
        ("1234.5678", "1234.9"),
        ("3", "3.00001"),
        ("-0.000 nan -inf", "0.000 nan -inf"),
        ("[1.   0.001]", "[1.  0.0015]"),
        ("[1. 2.\n 3.]", "[1.\n 2. 3.]"),
        ("array([1., 2.])", "array([1., 2.],\n      dtype=float32)"),
        ("np.complex128(1+2j)", "(1+2j)"),
        ("------\ndtype: float64", "----\ndtype: float32"),
        ("\x1b[1m12345678.5\x1b[0m", "\x1b[1m12345679.0\x1b[0m"),
    ],
)
def test_alike(ours, theirs):
    assert agree(ours, theirs)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("x = 0.12", "x = 0.14"),
        ("20261103", "20261104"),
        ("100000000000000000001", "100000000000000000002"),
        ("[1. 1.]", "[0. 1.]"),
        ("1e-05", "2e-05"),
        ("0.5", "0.4001"),
        ("1.0", "nan"),
        ("inf", "-inf"),
        ("(1000000.0, 1.5)", "(1000000.0, 2.5)"),
        ("[1000000.0, 1.5]", "[1000000.0, 2.5]"),
        ("class_1", "class_2"),
        ("a\nb", "b\na"),
        ("a", "a\na"),
        ("1.0 2.0", "1.0"),
        ("id 0123abcd9f", "id 0123abcd8f"),
    ],
)
def test_different(ours, theirs):
    assert not agree(ours, theirs)


def test_a_column_shares_a_scale_in_a_file_and_not_in_a_log():
    ours, theirs = "\n".join(LOG), "\n".join([*LOG[:-1], "step 8 loss 1.000e-07"])
    assert agree(ours, theirs, is_file=True)
    assert not agree(ours, theirs)
