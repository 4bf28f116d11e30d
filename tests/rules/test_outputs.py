"""`add.at` and its like neither drift nor touch what they are not asked to."""

import sys
import threading

import numpy
import pytest

import npcompat as np


@pytest.mark.parametrize("size", [3, 10**7])
def test_many_updates_of_one_element_add_up(size):
    totals = np.zeros(size)
    np.add.at(totals, numpy.ones(10**5, int), 0.1)
    assert totals[:3].tolist() == [0, 1e4, 0]


@pytest.mark.parametrize("name", ["add", "subtract", "multiply", "divide", "hypot", "logaddexp"])
@pytest.mark.parametrize("rows", [4, 5000])
@pytest.mark.parametrize(
    "index", ["i", "(i, 1)", "(i, i % 3)", "(i[:, None], [0, 0])", "(i, slice(2))", "(..., i % 3)"]
)
def test_any_index_gives_the_double_answer(name, rows, index):
    random = numpy.random.default_rng(0)
    index = eval(index, {"i": random.integers(-3, 3, 99)})
    ours = random.uniform(1, 2, (rows, 3)).astype("f")
    values, exact = random.uniform(0.9, 1.1, ours[index].shape), ours.astype(float)
    getattr(np, name).at(ours, index, values)
    getattr(numpy, name).at(exact, index, values)
    numpy.testing.assert_allclose(ours, exact, rtol=3e-7, atol=1e-6)


@pytest.mark.parametrize(("size", "starts"), [(200, (0, 100)), (10**4, (0, 100))])
def test_no_other_threads_write_is_lost(size, starts):
    counts = np.zeros(size)

    @np.bind_policy
    def count(start):
        for _ in range(2000):
            np.add.at(counts, numpy.arange(start, start + 100), 1)

    workers = [threading.Thread(target=count, args=(start,)) for start in starts]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert set(counts[: starts[1] + 100]) == {2000}


def test_updates_of_a_narrower_dtype_add_up():
    totals = numpy.zeros(2, np.bfloat16)
    np.add.at(totals, numpy.zeros(1024, int), 1)
    assert totals.astype(float).tolist() == [1024, 0]
