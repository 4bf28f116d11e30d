"""The command itself, with real processes."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.instrument.programs import npcompat, write

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


def compare(folder, source, *options, **keywords):
    write(folder, {"main.py": source})
    return npcompat(folder, "compare", *options, "main.py", **keywords)


def report(folder, source, status, **keywords):
    done = compare(folder, source, "--json", **keywords)
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_a_sound_program_with_unseeded_numbers_and_input(tmp_path):
    source = """
        import random, sys
        import numpy as np
        x = np.random.rand(3) + np.random.default_rng().random(3) + np.random.RandomState().rand(3)
        y = x * random.random() * random.Random().random() * float(input())
        z = y * (hash("text") % 7 + 1) * int(sys.argv[1])
        print("chatter")
        np.save("result", z)
    """
    write(tmp_path, {"app/__main__.py": source})
    (temporary := tmp_path / "temporary").mkdir()
    done = npcompat(tmp_path, "compare", "-m", "app", "3", stdin="2\n", TMPDIR=str(temporary))
    assert (done.returncode, done.stderr) == (0, "")
    verdict, _, double, single = done.stdout.splitlines()
    assert (
        verdict == "The program survives float32: it agrees with float64 on 4 lines (rtol 0.001)."
    )
    assert double.startswith("float64: ")
    assert single.startswith("float32: ")
    assert b"<f8" in (tmp_path / "result.npy").read_bytes()
    assert not list(temporary.iterdir())


def test_a_departure_in_a_module_with_a_mend_that_was_tried(tmp_path):
    write(
        tmp_path,
        {"model.py": "import numpy\ndef softmax(z):\n    e = numpy.exp(z)\n    return e / e.sum()"},
    )
    source = """
        import npcompat as xp
        from model import softmax
        xp.set_allow_float64(False)
        other = xp.ones(2)
        z = xp.linspace(0, 200, 9)
        p = softmax(z)
        print("chatter")
    """
    done = compare(tmp_path, source, "--show-output")
    assert done.returncode == 1
    assert done.stderr.count("chatter") == 2
    assert done.stdout.startswith("The program does not survive float32")
    assert "First at model.py:3\n    e = numpy.exp(z)\n" in done.stdout
    assert "likely overflow" in done.stdout
    assert done.stdout.endswith(
        "    with xp.allow_float64(True):\n"
        "        z = xp.linspace(0, 200, 9)\n"
        "        p = softmax(z)\n"
    )


def test_a_crash_in_float32_alone_is_a_finding(tmp_path):
    source = """
        import json, numpy as np
        print("last words")
        json.dumps(np.mean([1, 2]))
    """
    found = report(tmp_path, source, 1)
    assert (found["verdict"], found["failure"]["line"], found["float32"]) == ("departs", 3, None)
    assert "not JSON serializable" in found["failure"]["message"]
    assert "last words" in found["failure"]["output"]


def test_a_loop_that_never_ends_in_float32_is_stopped(tmp_path):
    source = """
        import numpy as np
        def settle(x):
            while abs(x * x - 2) > 1e-12:
                x = (x + 2 / x) / 2
        settle(np.ones(1)[0])
    """
    failure = report(tmp_path, source, 1)["failure"]
    assert (failure["line"], failure["message"]) == (3, "this loop does not end")


def test_values_that_never_repeat_are_not_blamed_on_float32(tmp_path):
    source = """
        with open("log", "a") as log:
            log.write("x")
            runs = float(log.tell())
        share = 1 / runs
        half = 1 / len("ab")
    """
    found = report(tmp_path, source, 0)
    assert (found["lines_compared"], found["lines_unrepeatable"]) == (1, 2)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("print('last words')\n1 / 0", "main.py:2"),
        ("def f(:", "SyntaxError"),
        ("import os\nos._exit(3)", "exit status 3"),
        ("import os\nos.mkdir('made')", "when it is run again: FileExistsError"),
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
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interruption_leaves_no_file_and_no_process(tmp_path, name):
    source = """
        import os, time
        open("p", "w").write(str(os.getpid()))
        os.rename("p", "pid")
        time.sleep(99)
    """
    write(tmp_path, {"main.py": source})
    (temporary := tmp_path / "temporary").mkdir()
    screen, terminal = os.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "npcompat", "compare", "main.py"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(temporary)},
        stdin=subprocess.PIPE,
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with process, open(screen, "rb", buffering=0) as shown, open(terminal, "wb"):
        while not (tmp_path / "pid").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.Signals[name])
        assert process.wait(60) == 128 + signal.Signals[name]
        assert b"run 1: float64, recording" in shown.read(1000)
    assert not list(temporary.iterdir())
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_the_signs_of_vectors_are_no_finding_and_hide_none(tmp_path):
    source = """
        import numpy as np
        rng = np.random.default_rng(1)
        basis = np.linalg.qr(rng.normal(size=(70, 70)))[0]
        matrix = basis * np.arange(1, 71) @ basis.T
        values, vectors = np.linalg.eig(matrix)
        leading = vectors[:, np.argmax(values)]
        u, s, vh = np.linalg.svd(matrix[:, :8] + 1j * matrix[:, 8:16], full_matrices=False)
        assert np.allclose(u * s @ vh, matrix[:, :8] + 1j * matrix[:, 8:16], atol=1e-3)
        assert np.allclose(matrix @ vectors, vectors * values, atol=1e-3)
    """
    found = report(tmp_path, source, 0)
    assert found["vectors_aligned"]["source"] == "values, vectors = np.linalg.eig(matrix)"
    found = report(tmp_path, source + "    big = np.exp(2 * values)", 1)
    assert found["first"]["kind"] == "overflow"
