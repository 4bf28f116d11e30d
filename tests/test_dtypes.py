import gc
import itertools
import weakref

import ml_dtypes
import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

import npcompat as np
from npcompat._dtypes import cache, promotion

DTYPES = [numpy.dtype(code) for code in [*"?bBhHiIlLqQefdgFDG", ">f8", ">i2", "U3", "O", "m8[s]"]]
SCALARS = st.sampled_from([True, 1, 1.0, 1j, -1, 2**63, 2**70, 1e300, float, int, complex, bool])
SPELLINGS = st.one_of(
    *(
        st.sampled_from(DTYPES).map(spell)
        for spell in [
            lambda dtype: dtype,
            lambda dtype: dtype.type,
            lambda dtype: dtype.str,
            lambda dtype: numpy.zeros(2, dtype),
            lambda dtype: numpy.zeros((), dtype),
            lambda dtype: numpy.zeros((), dtype)[()],
            lambda dtype: numpy.dtype(dtype, metadata={"unit": "m"}),
        ]
    )
)


def answer(function, *args):
    try:
        found = function(*args)
    except Exception as error:
        return type(error), str(error)
    return (found.char, found.str, found.metadata) if isinstance(found, numpy.dtype) else found


def narrowed(function):
    def call(*args):
        dtype = function(*args)
        if np.is_allow_float64() or dtype.char not in "dD":
            return dtype
        single = {"d": "f", "D": "F"}[dtype.char]
        return (
            numpy.dtype(single, metadata=dict(dtype.metadata))
            if dtype.metadata
            else numpy.dtype(single)
        )

    return call


def test_promotion_of_every_pair_of_dtypes():
    for pair, flag in itertools.product(itertools.product(DTYPES, DTYPES), [False, True, False]):
        with np.allow_float64(flag):
            assert answer(np.result_type, *pair) == answer(narrowed(numpy.result_type), *pair)
            assert answer(np.promote_types, *pair) == answer(narrowed(numpy.promote_types), *pair)


@given(st.lists(SPELLINGS | SCALARS, min_size=1, max_size=3))
def test_result_type_is_numpys_then_narrowed(arguments):
    for flag in [False, True, False]:
        with np.allow_float64(flag):
            expected = answer(narrowed(numpy.result_type), *arguments)
            assert answer(np.result_type, *arguments) == expected


@pytest.mark.filterwarnings("ignore:isdtype:DeprecationWarning")
@given(SPELLINGS | SCALARS, SPELLINGS, st.sampled_from(["safe", "no", "equiv", "same_kind"]))
def test_questions_have_numpys_answers_twice_over(first, second, casting):
    for name, arguments in [
        ("can_cast", (first, second, casting)),
        ("issubdtype", (first, second)),
        ("issubdtype", (first, numpy.floating)),
        ("isdtype", (first, "integral")),
        ("isdtype", (first, ("bool", second))),
    ] * 2:
        assert answer(getattr(np, name), *arguments) == answer(getattr(numpy, name), *arguments)


def test_arguments_that_hash_alike_are_not_confused():
    small = numpy.dtype("int8")
    assert [np.result_type(small, x).name for x in (True, 1, 1.0, int)] == [
        "int8",
        "int8",
        "float64",
        "int64",
    ]
    tagged = numpy.dtype("int8", metadata={"unit": "m"})
    for dtype in [small, tagged, small]:
        assert np.promote_types(dtype, dtype).metadata == numpy.promote_types(dtype, dtype).metadata
        assert np.iinfo(dtype).dtype.metadata == dtype.metadata
    assert np.result_type(numpy.dtype("q")).char == "q"


def test_caches_keep_no_array_alive_and_stay_bounded(monkeypatch):
    array = numpy.ones(2)
    alive = weakref.ref(array)
    np.result_type(array, array), np.can_cast(array, "f4"), np.finfo(array)
    del array
    gc.collect()
    assert alive() is None
    monkeypatch.setattr(cache, "LIMIT", 10)
    for length in range(1, 50):
        assert np.result_type(f"U{length}", "U1").itemsize == 4 * length
    assert len(promotion.RESULTS.table[str][str]) <= 10


@pytest.mark.parametrize("spelling", [numpy.float64, "f8", float, ">f8", None, "double"])
def test_every_spelling_of_double_is_narrowed(off, spelling):
    assert np.canonicalize_dtype(spelling) == numpy.dtype("float32")


@pytest.mark.parametrize("spelling", ["g", "f8,f8", int, ">i4", "float16", "bfloat16"])
def test_other_dtypes_stay(off, spelling):
    assert np.canonicalize_dtype(spelling) == numpy.dtype(spelling)


def test_defaults_and_finfo_follow_the_policy():
    for flag, real, imaginary in [(False, "f", "F"), (True, "d", "D"), (False, "f", "F")]:
        with np.allow_float64(flag):
            assert np.default_float_type() is numpy.dtype(real).type
            assert np.default_complex_type() is numpy.dtype(imaginary).type
            assert np.finfo(float).dtype == np.finfo(complex).dtype == np.finfo(1.0).dtype == real
            assert np.finfo(np.float64).bits == np.finfo(numpy.ones(1)).bits == 64


def test_extended_types_have_their_true_kinds():
    for dtype in [np.bfloat16, numpy.dtype(np.float8_e4m3fn), np.float8_e5m2]:
        assert np.isdtype(dtype, "real floating") and np.isdtype(dtype, ("bool", dtype))
        assert np.issubdtype(dtype, np.floating) and np.issubdtype(dtype, np.number)
        assert not np.issubdtype(dtype, np.float32) and not np.isdtype(dtype, np.float32)
        assert not np.isdtype(dtype, "integral") and not np.isdtype(np.float16, dtype)
    assert np.finfo(np.bfloat16).nmant == 7 and np.finfo("float8_e4m3fn").max == 448
    assert np.iinfo(ml_dtypes.int4).min == -8 and np.issubdtype(ml_dtypes.uint4, np.integer)


def test_a_duck_array_can_register_an_override_under_our_function():
    class Duck:
        def __array_function__(self, function, types, args, kwargs):
            return {np.result_type: "mine", np.sum: "too"}.get(function, NotImplemented)

    assert (np.result_type(Duck(), 1.0), np.sum(Duck())) == ("mine", "too")
    with pytest.raises(TypeError, match="no implementation found"):
        np.can_cast(Duck(), float)
