"""Every NumPy function in a marked statement, against NumPy on the same single data."""

import numpy
import pytest

import npcompat
from conformance.calls import CALLS, names_for
from npcompat._instrument import compile_source
from npcompat._instrument.runtime.marked import VIEWS
from npcompat._narrow import is_single
from tests.instrument.programs import MARKED
from tests.test_sweep import flatten, shared_inputs


def outcome(expression, np, kind):
    source = f"result = {expression}"
    code = compile_source(source.encode(), "", MARKED) if np is npcompat else source
    names = names_for(np, 16, kind)
    numpy.random.seed(1)
    exec(code, {"numpy": numpy}, names)
    leaves = flatten(names.pop("result"))[0]
    return leaves, {name: x for name, x in names.items() if isinstance(x, numpy.ndarray)}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "expression"), CALLS)
def test_views_and_writes_are_kept_and_all_else_is_double(name, expression, off):
    theirs, their_inputs = outcome(expression, numpy, "float32")
    wide = outcome(expression, numpy, "float64")[0]
    ours, inputs = outcome(expression, npcompat, "float32")
    for key, array in inputs.items():
        if array.dtype.kind in "fc":
            numpy.testing.assert_allclose(array, their_inputs[key], rtol=1e-5, atol=1e-6)
    for our, their, double in zip(ours, theirs, wide, strict=True):
        shared = shared_inputs(their, their_inputs)
        assert shared_inputs(our, inputs) == shared
        if not shared and name.rpartition(".")[2] not in VIEWS and "records" not in inputs:
            assert is_single(our) == is_single(double)
