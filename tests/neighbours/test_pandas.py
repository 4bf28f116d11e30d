import numpy
import pytest

import npcompat as np
from tests.neighbours.checks import check, table
from tests.optional import require

pd = require("pandas")
pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "code",
    [
        "np.sin(frame)",
        "np.divide(column, 3)",
        "np.add(column, np.sqrt(column[::-1]))",
        "np.log(pd.Index(column))",
        "np.modf(np.divide(column, 2))[0]",
        "np.mean(frame, axis=0)",
        "np.std(column)",
        "np.clip(np.sqrt(frame), 1.5, 2)",
        "np.cumsum(np.sqrt(column))",
        "np.percentile(column, [10, 50])",
        "np.where(frame > 5, frame, 0.5)",
        "np.array(frame, dtype=float)",
        "frame.agg(np.mean)",
        "column.agg(np.std)",
        "column.agg([np.mean, np.median])",
        "frame.apply(np.sqrt)",
        "frame.apply(np.mean, axis=1)",
        "column.map(np.exp)",
        "frame.groupby(list('xyxyxy')).transform(np.sqrt)",
        "pd.DataFrame({'t': np.linspace(0, 1, 5), 'n': np.random.default_rng(0).normal(size=5)})",
    ],
)
@pytest.mark.parametrize("dtype", ["float64", "float32", "int64"])
def test_results_keep_their_labels(code, dtype, allowed):
    frame = pd.DataFrame(table(dtype), index=list("uvwxyz"), columns=list("abcd"))
    ours, theirs = check(code, pd=pd, frame=frame, column=frame["a"])
    for left, right in zip(getattr(ours, "axes", []), getattr(theirs, "axes", []), strict=True):
        assert left.equals(right)


def test_groups_aggregate_as_with_numpy(allowed):
    groups = pd.Series(table()[:, 0]).groupby(list("xyxyxy"))
    pd.testing.assert_frame_equal(
        groups.agg([np.sum, np.std]),
        groups.agg([numpy.sum, numpy.std]),
        check_dtype=allowed,
        check_exact=allowed,
    )


def test_narrow_converts_only_the_double_columns(off):
    frame = pd.DataFrame({"x": [0.5], "n": [1], "when": pd.to_datetime(["2020-01-01"])})
    assert [*np.narrow(frame).dtypes] == ["float32", *frame.dtypes[1:]]
    assert frame["x"].dtype == "float64"
