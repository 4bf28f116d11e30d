import numpy
import pytest

import npcompat as np
from tests.neighbours.checks import assert_follows_policy, table
from tests.optional import require

dask = require("dask")
da = require("dask.array")
distributed = require("distributed")

EXPRESSIONS = pytest.mark.parametrize(
    "code",
    [
        "np.sin(x)",
        "np.divide(x, 3)",
        "np.mean(x, axis=0)",
        "np.std(x)",
        "np.cumsum(np.sqrt(x), axis=0)",
        "np.where(x > 5, x, 0.5)",
        "np.clip(x, 2.5, 5)",
        "np.concatenate([x, np.ones((1, 4))])",
        "np.zeros_like(x, dtype=float)",
        "np.ones(3, like=x)",
        "np.einsum('ij,ij->i', x, np.log(x))",
        "np.percentile(x[:, 0].astype(float), 30)",
        "np.fft.fft(x.rechunk(-1))",
        "np.apply_along_axis(np.sqrt, 0, x)",
        "x.map_blocks(bind(np.sqrt))",
    ],
)


def refuse(*args, **kwargs):
    pytest.fail("a Dask array was computed")


def built(code, dtype, allowed):
    """Return the lazy array, built under a policy that has ended since, and NumPy's values."""
    x = da.from_array(table(dtype), chunks=2)
    with np.allow_float64(allowed), dask.config.set(scheduler=refuse):
        lazy = eval(code, {"np": np, "x": x, "bind": np.bind_policy})
    theirs = eval(code, {"np": numpy, "x": x, "bind": lambda function: function})
    return lazy, theirs.compute(scheduler="sync")


def check_blocks(lazy, expected, allowed, scheduler):
    blocks = dask.compute(*lazy.to_delayed().flat, scheduler=scheduler)
    assert {block.dtype for block in blocks} == {lazy.dtype}
    result = lazy.compute(scheduler=scheduler)
    with np.allow_float64(allowed):
        assert_follows_policy(result, expected)


@EXPRESSIONS
@pytest.mark.parametrize("dtype", ["float64", "float32", "int64"])
@pytest.mark.parametrize("allowed", [True, False])
def test_arrays_stay_lazy_and_compute_in_their_declared_dtype(code, dtype, allowed):
    check_blocks(*built(code, dtype, allowed), allowed, "threads")


def test_dask_can_inspect_our_functions(allowed):
    x = da.from_array(table(), chunks=2)
    for total in (np.sum, np.bind_policy(np.sum)):
        result = da.reduction(x, total, total, dtype=np.default_float_type())
        assert result.compute() == pytest.approx(table().sum())


def test_graphs_of_the_two_policies_share_no_keys():
    tokens = {
        dask.base.tokenize(np.allow_float64(allowed)(lambda: np.bind_policy(np.sqrt))())
        for allowed in (True, False, True)
    }
    assert len(tokens) == 2


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", processes=True, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@EXPRESSIONS
def test_a_cluster_computes_in_the_declared_dtype(code, client):
    check_blocks(*built(code, "float64", False), False, client)


def test_a_cluster_runs_each_task_under_its_own_policy(client):
    def task(seed):
        return np.random.default_rng(seed).random(2)

    futures = {}
    for allowed in (True, False):
        with np.allow_float64(allowed):
            futures[allowed] = client.map(np.bind_policy(task), range(8))
    pairs = zip(client.gather(futures[True]), client.gather(futures[False]), strict=True)
    for double, single in pairs:
        assert (double.dtype, single.dtype) == ("float64", "float32")
        assert (double.astype("float32") == single).all()
    assert client.submit(np.is_allow_float64).result()
