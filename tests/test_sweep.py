"""Every wrapped function, under both policies, against NumPy."""

import contextlib
import warnings
from collections import namedtuple

import numpy
import pytest

import npcompat
from conformance.calls import CALLS, SMALL_ONLY, find, names_for
from npcompat._wrap import table
from tests.fast.paths import rules_alone

SMALL, LARGE = 16, 140_000
Outcome = namedtuple("Outcome", "leaves layout inputs warnings state")

# Rule: these keep the dtype of an array that already exists, even where they have to copy it.
MAY_VIEW = ("asfortranarray",)
# Rule: beside these, Python numbers count as float32. test_literals.py checks them.
ADJACENT = ("nextafter", "spacing")


@pytest.fixture(params=["fast", "rules alone"])
def paths(request, off):
    with rules_alone() if request.param == "rules alone" else contextlib.nullcontext():
        yield


def flatten(value):
    """Return the leaves of a result, and the types that hold them."""
    if isinstance(value, tuple | list):
        parts = [flatten(item) for item in value]
        return [leaf for part in parts for leaf in part[0]], (type(value), [p[1] for p in parts])
    return [value], type(value) if isinstance(value, numpy.ndarray) else None


def run(np, expression, size, kind):
    names = names_for(np, size, kind)
    numpy.random.seed(1)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = eval(compile(expression, "user.py", "eval"), {"numpy": numpy}, names)
        except Exception as error:
            result = error
    state = names["rng"].random() if "rng" in names else numpy.random.random()
    inputs = {name: value for name, value in names.items() if isinstance(value, numpy.ndarray)}
    noted = [(w.category, str(w.message), w.filename) for w in caught]
    return Outcome(*flatten(result), inputs, noted, state)


def is_double(value):
    return isinstance(value, numpy.ndarray | numpy.generic) and value.dtype.char in "dD"


def shared_inputs(leaf, inputs):
    if not isinstance(leaf, numpy.ndarray):
        return []
    return [name for name, array in inputs.items() if numpy.may_share_memory(leaf, array)]


def assert_identical(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(theirs, Exception):
        assert str(ours) == str(theirs)
    elif isinstance(theirs, numpy.ndarray | numpy.generic):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        assert ours.tobytes() == theirs.tobytes()
    else:
        assert ours == theirs


def cases(*kinds):
    return [
        pytest.param(name, expression, size, kind, id=f"{expression}-{kind}-{size}")
        for name, expression in CALLS
        for kind in kinds
        for size in (SMALL, LARGE)
        if size == SMALL or not (kind == "list" or name.endswith(SMALL_ONLY))
        if kind != "list" or name not in ADJACENT
    ]


def test_every_wrapped_function_has_a_sample_call():
    called = {find(numpy, name) for name, _ in CALLS}
    missing = [
        path
        for module, rules in table.RULES.items()
        for name, rule in rules.items()
        if rule is not None
        and find(numpy, path := f"{module}.{name}".removeprefix("numpy.")) not in {None, *called}
    ]
    assert missing == []


@pytest.mark.parametrize(("name", "expression"), CALLS, ids=[call for _, call in CALLS])
def test_on_is_numpy_bit_for_bit(name, expression):
    for kind in ["float64", "float32", "int64", "list"]:
        ours, theirs = (run(np, expression, SMALL, kind) for np in (npcompat, numpy))
        if kind == "float64":
            assert not isinstance(theirs.leaves[0], Exception), theirs.leaves[0]
        assert (ours.layout, ours.state) == (theirs.layout, theirs.state)
        assert ours.warnings == theirs.warnings
        for pair in zip(ours.leaves, theirs.leaves, strict=True):
            assert_identical(*pair)
        for key, array in theirs.inputs.items():
            assert_identical(ours.inputs[key], array)


@pytest.mark.parametrize(("name", "expression", "size", "kind"), cases("float64", "int64", "list"))
def test_off_rounds_wider_input_once_and_loses_no_write(paths, name, expression, size, kind):
    ours, theirs = (run(np, expression, size, kind) for np in (npcompat, numpy))
    assert (ours.layout, ours.state) == (theirs.layout, theirs.state)
    for key, array in theirs.inputs.items():
        assert_identical(ours.inputs[key], array)
    if name == "common_type":
        assert ours.leaves == [numpy.float32] or kind == "list"
        return
    for got, exact in zip(ours.leaves, theirs.leaves, strict=True):
        views = [] if "dtype=float" in expression else shared_inputs(exact, theirs.inputs)
        assert shared_inputs(got, ours.inputs) == views
        if not is_double(exact) or views or name in MAY_VIEW:
            assert_identical(got, exact)
            continue
        assert got.dtype == exact.dtype.char.translate({100: "f", 68: "F"})
        with numpy.errstate(over="ignore"):
            expected = exact.astype(got.dtype)
        numpy.testing.assert_array_equal(numpy.ma.getmaskarray(got), numpy.ma.getmaskarray(exact))
        if "uniform" in name:  # kept inside its range
            numpy.testing.assert_array_max_ulp(got, expected)
        else:
            numpy.testing.assert_array_equal(got, expected)
        if isinstance(exact, numpy.ndarray) and size == LARGE:
            assert got.flags.f_contiguous >= exact.flags.f_contiguous
            assert got.flags.c_contiguous >= exact.flags.c_contiguous


@pytest.mark.parametrize(("name", "expression", "size", "kind"), cases("float32"))
def test_off_keeps_single_input_single_and_near_the_double_answer(
    paths, name, expression, size, kind
):
    ours, exact = run(npcompat, expression, size, kind), run(numpy, expression, size, "float64")
    assert ours.layout == exact.layout
    for key, array in exact.inputs.items():
        if array.dtype.names is None:
            numpy.testing.assert_allclose(ours.inputs[key], array, rtol=1e-5)
    for got, want in zip(ours.leaves, exact.leaves, strict=True):
        assert not is_double(got)
        assert not isinstance(got, Exception), got
        assert shared_inputs(got, ours.inputs) == shared_inputs(want, exact.inputs) or (
            "float" in expression
        )
    if name.endswith(("partition", "top_k")):  # any order will do on either side of the pivot
        ours, exact = (in_order(name, outcome) for outcome in (ours, exact))
    if name in ADJACENT:  # of the float32 itself, not of the number that it holds
        exact = run(numpy, expression, size, "float32")
    for got, want in zip(ours.leaves, exact.leaves, strict=True):
        if not isinstance(want, numpy.ndarray | numpy.generic):
            assert got == (numpy.float32 if name == "common_type" else want)
        elif want.dtype.kind in "fc":
            with numpy.errstate(over="ignore"):
                want = numpy.asarray(numpy.ma.filled(want.astype(got.dtype), 0))
            scale = numpy.abs(want[numpy.isfinite(want)]).max(initial=1e-30)
            numpy.testing.assert_allclose(numpy.ma.filled(got, 0), want, rtol=0, atol=5e-6 * scale)
        else:
            numpy.testing.assert_array_equal(got, want)


def in_order(name, outcome):
    values = outcome.leaves[0]
    if name == "top_k":
        return outcome._replace(leaves=[numpy.sort(values), numpy.sort(outcome.leaves[1])])
    return outcome._replace(leaves=[numpy.sort(values[:2]), values[2], numpy.sort(values[3:])])
