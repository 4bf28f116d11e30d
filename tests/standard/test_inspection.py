import numpy
import pytest

import npcompat
import npcompat.array_api

pytestmark = pytest.mark.parametrize("xp", [npcompat, npcompat.array_api])


def test_one_object_follows_each_switch(xp):
    info, theirs = xp.__array_namespace_info__(), numpy.__array_namespace_info__()
    with npcompat.allow_float64(False):
        assert info.default_dtypes()["real floating"] == xp.ones(1).dtype == "float32"
        assert info.default_dtypes()["complex floating"] == xp.asarray(1j).dtype == "complex64"
        assert theirs.dtypes().keys() - info.dtypes().keys() == {"float64", "complex128"}
        assert [*info.dtypes(kind=("bool", "real floating"))] == ["bool", "float32"]
    assert info.default_dtypes() == theirs.default_dtypes()
    assert info.dtypes() == theirs.dtypes()


def test_answers_suit_the_declared_version_and_numpys(xp):
    info = xp.__array_namespace_info__()
    assert xp.__array_api_version__ == "2025.12"
    assert isinstance(info.devices(), tuple)
    assert info.devices() == ("cpu",)
    assert info.devices() == numpy.__array_namespace_info__().devices()
    assert info.devices() != ["gpu"]
    most = info.capabilities()["max dimensions"]
    assert xp.ones((1,) * most).ndim == most
    with pytest.raises(ValueError, match="dimension"):
        xp.ones((1,) * (most + 1))


def test_bad_arguments_get_numpys_errors(xp, allowed):
    with pytest.raises(ValueError, match="Device not understood"):
        xp.__array_namespace_info__().default_dtypes(device="gpu")
    with pytest.raises(ValueError, match="unsupported kind"):
        xp.__array_namespace_info__().dtypes(kind="text")
