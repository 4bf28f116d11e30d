import numpy
import pytest

import npcompat as np
from tests.neighbours.checks import check, table
from tests.optional import require

xr = require("xarray")
pytestmark = pytest.mark.filterwarnings("error")

TIMES = 1.7e9 + numpy.arange(6)  # float32 could not tell these apart


def labelled(dtype="float64"):
    return xr.DataArray(table(dtype), dims=("t", "y"), coords={"t": TIMES}, name="height")


@pytest.mark.parametrize(
    "code",
    [
        "np.sin(x)",
        "np.divide(x, x.T)",
        "np.mean(x, axis=1)",
        "np.std(x, axis=1, ddof=1)",
        "np.cumsum(np.sqrt(x), axis=0)",
        "x.reduce(np.median, 'y')",
        "x.pipe(np.log)",
        "xr.apply_ufunc(np.hypot, x, 2)",
        "np.exp(x.to_dataset())['height']",
        "x.to_dataset().map(np.sqrt)['height']",
    ],
)
@pytest.mark.parametrize("dtype", ["float64", "float32", "int64"])
def test_results_keep_their_name_and_exact_coordinates(code, dtype, allowed):
    ours, theirs = check(code, xr=xr, x=labelled(dtype))
    assert (ours.name, ours.dims) == (theirs.name, theirs.dims)
    assert ours["t"].values.tolist() == TIMES.tolist()


def test_a_write_through_a_view_lands(off):
    x = labelled()
    np.asarray(x)[0, 0] = -1
    np.squeeze(x)[0, 1] = -2
    assert x[0, :2].values.tolist() == [-1, -2]


def test_chunked_data_stays_lazy(allowed):
    da = require("dask.array")
    result = np.mean(np.sqrt(labelled().chunk(2)), axis=0)
    assert isinstance(result.data, da.Array)
    assert result.dtype == result.compute().dtype == np.default_float_type()
