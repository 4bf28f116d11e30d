"""Threads change the speed and nothing else, and keep out of everyone's way."""

import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
import warnings
import weakref

import numpy
import pytest

import npcompat as np
from npcompat._fast import threads
from npcompat._fast.thresholds import PARALLEL

pytestmark = pytest.mark.skipif(not threads.ARE_RELIABLE, reason="this NumPy gets no threads")
has_cores = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs two cores on Linux"
)


@pytest.fixture(scope="module")
def m():
    return numpy.random.default_rng(0).uniform(0.1, 0.9, (1031, 2053)).astype("f")


def run(program, **environment):
    start = f"""
import multiprocessing, os, threading, numpy, npcompat as np
from npcompat._fast import threads
np.set_allow_float64(False)
x = numpy.ones({2 * PARALLEL}, "f")
def used(_=None):
    np.sin(x)
    return 1 + sum(thread.name == "npcompat" for thread in threading.enumerate())
"""
    names = {k: v for k, v in os.environ.items() if k != "OMP_NUM_THREADS"} | environment
    command = [sys.executable, "-W", "error", "-c", start + textwrap.dedent(program)]
    done = subprocess.run(command, env=names, capture_output=True, text=True, timeout=100)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


@pytest.mark.parametrize(
    "call",
    """sum(m); sum(m, 0); mean(m.T, 0); std(m, 1); std(m[:, :2048].reshape(-1, 4), 0); max(m, 0)
    linalg.norm(m); prod(m, 0); cumsum(m, 0); cumsum(m, 1); fft.fft2(m); fft.irfft(m, axis=0)
    linspace(0.1, 3, m.size); arange(0.1, 2e5, 0.1); add(m, m[0]); multiply(m * 1j + m, m - 2j)
    exp(m); exp(m * 1j); power(m, m[::-1]); power(m, 0.5); tanh(m.T); log(m.astype(float))
    arctan2(m[:, ::-1], 0.3); sin(m.reshape(-1)[::2]); sqrt(numpy.arange(m.size))""".replace(
        "\n", ";"
    ).split(";"),
)
def test_results_do_not_depend_on_the_number_of_threads(call, m, monkeypatch):
    results = set()
    for count in (1, 2, 5):
        monkeypatch.setattr(threads, "count", lambda count=count: count)
        result = eval(f"np.{call.strip()}", {"np": np, "numpy": numpy, "m": m})
        results.add((result.tobytes(), result.strides))
    assert len(results) == 1


def test_work_is_really_shared_and_comes_back_in_order(two_threads):
    both_at_work = threading.Barrier(2, timeout=60)
    found = threads.each(lambda item: (item, both_at_work.wait())[0], range(200), PARALLEL)
    assert list(found) == list(range(200))


def test_a_helpers_error_reaches_the_caller(two_threads):
    both_at_work, caller = threading.Barrier(2, timeout=60), threading.current_thread()

    def work(_):
        both_at_work.wait()
        if threading.current_thread() is not caller:
            raise MemoryError

    with pytest.raises(MemoryError):
        threads.run(work, range(2), PARALLEL)


@pytest.mark.parametrize("place", [0, -1])
@pytest.mark.parametrize("dtype", "fd")
def test_errstate_holds_in_every_thread(two_threads, place, dtype):
    x = numpy.ones(2 * PARALLEL, dtype)
    x[place] = x[PARALLEL] = 0
    with pytest.warns(RuntimeWarning) as caught:
        np.log(x)
    assert [(str(w.message), w.filename) for w in caught] == [
        ("divide by zero encountered in log", __file__)
    ]
    with np.errstate(divide="raise"), pytest.raises(FloatingPointError, match="in log"):
        np.log(x)
    calls = []
    with np.errstate(divide="call", call=lambda *args: calls.append(args)):
        np.log(x), numpy.log(x)
    assert calls == [("divide by zero", 1)] * 2
    with np.errstate(divide="ignore"), warnings.catch_warnings(action="error"):
        assert np.log(x)[place] == -numpy.inf


@pytest.mark.parametrize("shift", [0, 1, -1])
def test_an_output_that_overlaps_an_input(two_threads, shift):
    ours, theirs = (numpy.arange(2 * PARALLEL + 2, dtype="f") for _ in range(2))
    for module, x in [(np, ours), (numpy, theirs)]:
        module.add(x[1:-1], 0.5, out=x[1 + shift : len(x) - 1 + shift])
    assert (ours == theirs).all()


def test_no_array_outlives_its_call(two_threads):
    x = np.ones(2 * PARALLEL)
    references = weakref.ref(np.sin(x)), weakref.ref(x)
    del x
    assert [reference() for reference in references] == [None, None]


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_nothing_is_written_after_ctrl_c(two_threads):
    written, both_at_work = [], threading.Barrier(2, timeout=60)

    def work(item):
        both_at_work.wait()
        if threading.current_thread().name != "npcompat":
            signal.default_int_handler(signal.SIGINT, None)
        time.sleep(0.05)
        written.append(item)

    with pytest.raises(KeyboardInterrupt):
        threads.run(work, range(50), PARALLEL)
    assert len(written) == 1
    assert np.sum(np.ones(2 * PARALLEL)) == 2 * PARALLEL


@has_cores
def test_how_many_threads_start():
    assert run("print(used())", OMP_NUM_THREADS="2,1") == ["2"]
    assert run("print(used())", OMP_NUM_THREADS="1") == ["1"]
    assert run("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); print(used())") == ["1"]
    assert run("np.set_allow_float64(True); np.sum(x); np.fft.fft(x); print(used())") == ["1"]
    assert run("t = threading.Thread(target=lambda: print(used())); t.start()") == ["1"]


@has_cores
def test_a_program_can_wait_for_all_other_threads():
    program = "used(); [thread.join() for thread in threading.enumerate()[1:]]; print(used())"
    assert run(program, OMP_NUM_THREADS="2") == ["2"]


@has_cores
def test_forks_and_pools():
    program = """
        before = used()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            in_pool = pool.apply(used)
        used()
        if not os.fork():
            os._exit(int(np.sum(x) != x.size))
        print(before, in_pool, os.wait()[1], used())
    """
    assert run(program, OMP_NUM_THREADS="2", OPENBLAS_NUM_THREADS="1") == ["2", "1", "0", "2"]
