import io

import ml_dtypes
import numpy
import pytest

import npcompat
from npcompat import _extended

TYPES = [
    cls
    for cls in vars(ml_dtypes).values()
    if isinstance(cls, type) and issubclass(cls, numpy.generic)
]


@pytest.mark.parametrize("cls", TYPES)
def test_every_type_of_ml_dtypes_has_its_true_kind(cls):
    value = cls(1).item()
    expected = {float: "f", complex: "c", int: "i"}[type(value)]
    if expected == "i" and ml_dtypes.iinfo(cls).min == 0:
        expected = "u"
    assert _extended.kind(numpy.dtype(cls)) == expected
    assert _extended.scalar_type(cls.__name__) is cls


@pytest.mark.parametrize("spelling", ["f2", "V2", "O", "T", [("x", ml_dtypes.bfloat16)]])
def test_other_dtypes_have_no_extended_kind(spelling):
    assert _extended.kind(numpy.dtype(spelling)) is None


@pytest.mark.parametrize("name", ["float32", "finfo", "__version__", ""])
def test_other_names_are_not_types(name):
    assert _extended.scalar_type(name) is None


def test_the_constants_are_bfloat16_and_every_float8():
    float8 = {cls.__name__ for cls in TYPES if cls.__name__.startswith("float8")}
    assert set(_extended.CONSTANTS) == {"bfloat16", *float8}
    for name in _extended.CONSTANTS:
        assert getattr(npcompat, name) is getattr(ml_dtypes, name)


def _survives_a_file(dtype):
    file = io.BytesIO()
    numpy.save(file, numpy.zeros(2, dtype))
    file.seek(0)
    try:
        return numpy.load(file, allow_pickle=True).dtype == dtype
    except (TypeError, ValueError):
        return False


@pytest.mark.filterwarnings("ignore:Custom dtypes are saved")
@pytest.mark.parametrize(
    "spelling",
    [
        *TYPES,
        *["f2", ">f8", "V2", "U3", "O", "T", "M8[s]", "i1,f4"],
        numpy.dtype(ml_dtypes.bfloat16).newbyteorder(),
        [("a", "i4"), ("b", [("c", ml_dtypes.float8_e4m3fn, (2,))])],
        [("a", "O"), ("b", ml_dtypes.bfloat16)],
    ],
    ids=str,
)
def test_saving_is_refused_exactly_where_a_file_would_lose_the_dtype(spelling):
    dtype = numpy.dtype(spelling)
    if _survives_a_file(dtype):
        _extended.refuse_saving(dtype)
    else:
        with pytest.raises(TypeError, match=r"cannot save \w+ data.*astype.*view"):
            _extended.refuse_saving(dtype)


@pytest.mark.parametrize("save", ["save", "savez", "savez_compressed"])
def test_a_refused_save_leaves_the_old_file(save, tmp_path, allowed):
    path = tmp_path / ("old.npy" if save == "save" else "old.npz")
    path.write_bytes(b"precious")
    with pytest.raises(TypeError, match="cannot save bfloat16"):
        getattr(npcompat, save)(path, numpy.ones(2, ml_dtypes.bfloat16))
    assert path.read_bytes() == b"precious"
