import pytest
from numpy.testing import assert_allclose

import npcompat.array_api
from tests.neighbours.checks import table
from tests.optional import require

xpx = require("array_api_extra")
compat = require("array_api_compat.numpy")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "code",
    [
        "xpx.atleast_nd(x, ndim=3, xp=xp)",
        "xpx.cov(x, xp=xp)",
        "xpx.create_diagonal(x[0], xp=xp)",
        "xpx.kron(x, x, xp=xp)",
        "xpx.sinc(x, xp=xp)",
        "xpx.pad(x, 1, xp=xp)",
        "xpx.nan_to_num(x, xp=xp)",
        "xpx.nunique(x, xp=xp)",
        "xpx.isclose(x, x[0], xp=xp)",
        "xpx.setdiff1d(x[0], x[1], xp=xp)",
        "xpx.one_hot(xp.asarray([0, 2]), 3, xp=xp)",
        "xpx.apply_where(x > 5, x, xp.log, fill_value=0, xp=xp)",
        "xpx.at(x, 0).add(1, copy=True, xp=xp)",
        "xp.zeros(1, dtype=xpx.default_dtype(xp, 'complex floating'))",
    ],
)
def test_its_functions_follow_the_policy(code, allowed):
    ours, theirs = (
        eval(code, {"xpx": xpx, "xp": xp, "x": xp.asarray(table().tolist())})
        for xp in (npcompat.array_api, compat)
    )
    assert_allclose(
        ours,
        npcompat.narrow(theirs),
        rtol=1e-12 if allowed else 1e-5,
        atol=1e-15 if allowed else 1e-6,
        strict=True,
    )
