"""`bind_policy` in threads and other processes."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy
import pytest
from numpy.testing import assert_array_equal

import npcompat as np
from tests.instrument.programs import npcompat, output, python, write
from tests.optional import require


def draw(rng):
    return np.sqrt(rng.random(3))


def bound(function, allowed):
    with np.allow_float64(allowed):
        return np.bind_policy(function)


@pytest.fixture(scope="module", params=["threads", "spawn"])
def pool(request):
    spawn = multiprocessing.get_context("spawn")
    made = ThreadPoolExecutor(2) if request.param == "threads" else ProcessPoolExecutor(1, spawn)
    with made:
        yield made


def test_tasks_of_both_policies_share_a_pool(pool):
    flags = [True, False] * 10
    futures = [pool.submit(bound(draw, flag), np.random.default_rng(0)) for flag in flags]
    for flag, future in zip(flags, futures, strict=True):
        assert future.result().dtype == ("float64" if flag else "float32")
        assert_array_equal(future.result(), bound(draw, flag)(np.random.default_rng(0)))


@pytest.mark.parametrize(
    "function", [np.ones, np.sqrt, np.fft.fftfreq, np.add.reduce, np.random.default_rng(0).random]
)
def test_our_own_functions_can_be_sent(function, pool):
    argument = [0.5] if function == np.add.reduce else 2
    assert pool.submit(bound(function, False), argument).result().dtype == "float32"


def test_a_failed_task_leaves_the_worker_as_it_was(pool):
    with pytest.raises(ValueError, match="negative dimensions"):
        pool.submit(bound(np.ones, False), -1).result()
    assert all(pool.submit(np.is_allow_float64).result() for _ in range(4))


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_joblib(backend, allowed):
    joblib = require("joblib")
    task = joblib.delayed(np.bind_policy(lambda rng: draw(rng)))
    results = joblib.Parallel(2, backend=backend)(map(task, np.random.default_rng(0).spawn(3)))
    expected = [draw(rng) for rng in np.random.default_rng(0).spawn(3)]
    assert_array_equal(results, expected, strict=True)
    assert results[0].dtype == np.default_float_type()


def test_joblibs_disk_cache_keeps_the_policies_apart(tmp_path):
    cached = require("joblib").Memory(tmp_path, verbose=0).cache(_call)
    dtypes = [cached(bound(np.ones, flag), 1).dtype for flag in (True, False, True)]
    assert dtypes == [numpy.float64, numpy.float32, numpy.float64]


PROGRAM = """
import multiprocessing, npcompat as np
if __name__ == "__main__":
    np.set_allow_float64(False)
    with multiprocessing.Pool(1) as pool:
        print(multiprocessing.get_start_method(), pool.apply(np.is_allow_float64))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems spawn")
def test_the_flag_reaches_a_default_pool_only_where_python_forks(tmp_path):
    write(tmp_path, {"main.py": PROGRAM})
    expected = ["fork", "False"] if sys.version_info < (3, 14) else ["forkserver", "True"]
    assert output(python(tmp_path, "main.py")) == expected
    assert output(npcompat(tmp_path, "run", "--float64=on", "main.py"))[1] == "False"


def _call(function, argument):
    return function(argument)
