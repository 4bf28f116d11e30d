"""The command itself, with real processes."""

import json
import os
import signal
import subprocess
import sys
import time

import numpy
import pytest

from tests.instrument.programs import npcompat, write
from tests.trial.labs import TIMES, is_running, snapshot

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


def compare(folder, source, *options, **keywords):
    write(folder, {"main.py": source})
    return npcompat(folder, "compare", *options, "main.py", **keywords)


def report(folder, source, status, *options):
    done = compare(folder, source, "--json", *options)
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_a_sound_program_with_unseeded_numbers_and_input(tmp_path):
    source = """
        import random, sys
        import numpy as np
        x = np.random.rand(300) + np.random.RandomState().rand(300) * random.Random().random()
        print(x.sum() * float(input()) * int(sys.argv[1]))
        np.save("result", np.maximum(np.load("result.npy"), x))
    """
    write(tmp_path, {"app/__main__.py": source})
    numpy.save(tmp_path / "result", numpy.full(300, 0.1))
    (temporary := tmp_path / "temporary").mkdir()
    before = snapshot(tmp_path)
    done = npcompat(tmp_path, "compare", "-m", "app", "3", stdin="2\n", TMPDIR=str(temporary))
    assert (done.returncode, done.stderr) == (0, "")
    verdict, _, double, single, share = done.stdout.splitlines()
    assert verdict == (
        "The program survives float32: it agrees with float64 on 301 values "
        "in what it prints and plots and the files that it writes (rtol 0.001)."
    )
    assert (double[:9], single[:9]) == ("float64: ", "float32: ")
    assert share.startswith("100% of the work ran in float32")
    assert snapshot(tmp_path) == before


def test_a_departure_in_a_module_until_it_is_kept_or_marked(tmp_path):
    model = "import numpy\ndef softmax(z):\n    e = numpy.exp(z)\n    return e / e.sum()"
    write(tmp_path, {"model.py": model})
    source = """
        import npcompat as xp
        from model import softmax
        xp.set_allow_float64(False)
        p = softmax(xp.linspace(0, 200, 9))
        print("chatter", p[-1])
    """
    done = compare(tmp_path, source, "--show-output")
    assert done.returncode == 1
    assert done.stderr.count("chatter") == 2
    assert done.stdout.startswith("The program does not survive float32")
    assert "(from main.py:5)" in done.stdout
    assert "First at model.py:3\n    e = numpy.exp(z)\n" in done.stdout
    assert "likely overflow" in done.stdout
    assert "`npcompat fix`" in done.stdout
    report(tmp_path, source, 0, "--keep-float64", "model:softmax")
    write(tmp_path, {"model.py": model.replace("(z):", "(z):  # npcompat: float64")})
    assert report(tmp_path, source, 0)["single_share"] == 0


def test_a_cached_result_is_not_handed_to_the_next_run(tmp_path):
    source = """
        import os, numpy as np
        if not os.path.exists("cache.npy"):
            np.save("cache.npy", np.exp(np.array([100.0])))
        print(np.load("cache.npy"))
    """
    assert [x["answer"] for x in report(tmp_path, source, 1)["answers"]] == [
        "output",
        "cache.npy[0]",
    ]


def test_differing_intermediates_are_a_remark(tmp_path):
    found = report(tmp_path, TIMES + "gaps = np.diff(T)\nprint(T.mean() + gaps.sum())", 0)
    assert [x["line"] for x in found["harmless"]] == [3]


def test_a_pass_in_which_nothing_ran_in_float32_says_so(tmp_path):
    source = """
        import numpy as np
        state = np.ones(1000, [("x", "f8"), ("v", "f8")])
        for _ in range(50):
            state["x"] += 0.1 * state["v"]
        print(state["x"][0])
    """
    done = compare(tmp_path, source)
    assert done.stdout.startswith("The answers agree, but next to nothing ran in float32")


def test_a_crash_in_float32_alone_is_blamed_and_not_the_vectors_before_it(tmp_path):
    source = """
        import numpy as np
        a = np.random.default_rng(0).normal(size=(40, 40))
        vectors = np.linalg.svd(a if a.itemsize == 8 else a[::-1])[2]  # alike but for signs
        print("last words")
        assert np.abs(vectors).dtype.itemsize == 8, "too coarse"
    """
    found = report(tmp_path, source, 1)
    assert (found["failure"]["line"], found["first"], found["float32"]) == (5, None, None)
    assert "too coarse" in found["failure"]["message"]
    assert "last words" in found["failure"]["output"]


def test_a_loop_that_never_ends_in_float32_is_stopped(tmp_path):
    source = """
        import numpy as np
        def settle(x):
            while abs(x * x - 2) > 1e-12:
                x = (x + 2 / x) / 2
        settle(np.ones(1)[0])
    """
    found = report(tmp_path, source, 1)
    assert (found["failure"]["line"], found["failure"]["message"]) == (3, "this loop does not end")
    assert "1e-12" in found["first"]["cause"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("print('last words')\n1 / 0", "main.py:2"),
        ("def f(:", "SyntaxError"),
        ("import os\nos._exit(3)", "exit status 3"),
        ("import numpy", "nothing to compare"),
    ],
)
def test_a_program_that_fails_in_float64_gets_no_verdict(tmp_path, source, message):
    done = compare(tmp_path, source)
    assert done.returncode == 2
    assert done.stdout.startswith("No verdict")
    assert message in done.stdout


def test_a_missing_script(tmp_path):
    done = npcompat(tmp_path, "compare", "nothing.py")
    assert done.returncode == 2
    assert "can't open file" in done.stdout


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interruption_changes_no_file_and_leaves_no_process(tmp_path, name):
    source = """
        import multiprocessing, os, sys, time
        def work(path):
            open("data", "w").write("lost")
            open(path, "w").write(f"{os.getpid()} {os.getppid()}.")
            time.sleep(99)
        if __name__ == "__main__":
            multiprocessing.Pool(1).map(work, sys.argv[1:])
    """
    write(tmp_path, {"work/main.py": source, "work/data": "kept", "far": "kept"})
    (temporary := tmp_path / "temporary").mkdir()
    before = snapshot(tmp_path)
    screen, terminal = os.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "npcompat", "compare", "main.py", tmp_path / "far"],
        cwd=tmp_path / "work",
        env=os.environ | {"TMPDIR": str(temporary)},
        stdin=subprocess.PIPE,
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with process, open(screen, "rb", buffering=0) as shown, open(terminal, "wb"):
        while not (text := (tmp_path / "far").read_text()).endswith("."):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number := signal.Signals[name])
        assert process.wait(60) == (-number if name == "SIGKILL" else 128 + number)
        assert b"run 1: float64" in shown.read(1000)
        for _ in range(3000 * (name == "SIGKILL")):  # nothing could wait for the janitor
            time.sleep(0.02 * any(temporary.iterdir()))
    assert snapshot(tmp_path) == before
    assert not any(is_running(int(x)) for x in text[:-1].split())


def test_lines_that_float32_alone_prints_lead_to_their_loop(tmp_path):
    source = """
        import numpy as np
        def root(c, tol=1e-9):
            x, step, count = np.sqrt(c) + 1, 1, 0
            while count < 50 and abs(step) > tol:
                step = (x * x - c) / (2 * x)
                x, count = x - step, count + 1
            if count == 50:
                print("no convergence")
            return x
        print(sum(root(c) for c in np.linspace(2, 3, 7)))
    """
    found = report(tmp_path, source, 1)
    assert "tol=1e-09" in " ".join(x["cause"] for x in [found["first"], *found["worst"]])
