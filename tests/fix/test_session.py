"""`npcompat fix` as users run it."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import textwrap

import pytest

from npcompat._instrument.marks import MARK

SPREAD = """\
import numpy as np
field = np.linspace(0, 1, 50_000)
energy = np.sum(np.sin(field) ** 2)
heights = 3000 + np.sin(np.arange(100))  # metres
variance = np.mean(heights**2) - np.mean(heights) ** 2
print(f"{energy:.2f} {variance:.5f}")
"""
NPCOMPAT = [sys.executable, "-m", "npcompat"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text))
    return path


def npcompat(*words):
    return subprocess.run([*NPCOMPAT, *words], capture_output=True, input=b"", timeout=300)


def fix(*words, status=0):
    done = npcompat("fix", "--json", "--jobs=1", *words)
    assert done.returncode == status, done
    return json.loads(done.stdout)


def lines(report):
    return [mark["line"] for mark in report["marks"]]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_diff_mends_the_program_and_a_second_fix_changes_nothing(folder):
    script = folder / "spread.py"
    source = (
        ("# coding: latin-1\n" + SPREAD.replace("metres", "mètres"))
        .replace("\n", "\r\n")
        .encode("latin-1")
        .rstrip()
    )
    script.write_bytes(source)
    right = npcompat("run", "--float64=on", "spread.py").stdout
    assert npcompat("run", "spread.py").stdout != right

    done = npcompat("fix", "--jobs=2", "spread.py")
    assert (done.returncode, script.read_bytes()) == (0, source)
    report = done.stderr.decode()
    assert "With 1 mark, the program agrees" in report
    assert "spread.py:6: variance =" in report
    assert "; without it output is off by" in report
    assert "chaotic" not in report
    subprocess.run(["git", "apply"], input=done.stdout, check=True)
    marked = source.replace(b"** 2\r", f"** 2  {MARK}\r".encode())
    assert script.read_bytes() == marked
    assert npcompat("compare", "spread.py").returncode == 0

    again = npcompat("fix", "--apply", "spread.py")
    assert (again.returncode, again.stdout, script.read_bytes()) == (0, b"", marked)
    assert b"needs nothing" in again.stderr


def test_apply_marks_a_linked_module_and_leaves_the_programs_files(folder):
    real = write(folder / "shared" / "real.py", SPREAD)
    (folder / "spread.py").symlink_to(real)
    write(folder / "main.py", "import os, spread\nos.remove('input')\nopen('output', 'w')\n")
    (folder / "input").touch()
    report = fix("--apply", "-m", "main")
    assert report["marks"][0]["file"] == str(real.resolve())
    assert real.read_text() == SPREAD.replace("** 2\n", f"** 2  {MARK}\n")
    assert (folder / "spread.py").is_symlink()
    assert sorted(os.listdir()) == ["input", "main.py", "shared", "spread.py"]
    assert report["applied"] and report["confirmed"] and report["minimal"]
    assert report["single_share"] > 0.9
    assert 0 <= report["error"] <= 1e-3
    assert report["float64"]["cpu_seconds"] > 0 < report["float32"]["peak_bytes"]


def test_further_inputs_add_their_marks_or_confirm_them(folder):
    program = """\
        import sys, numpy as np
        offset, power = map(float, sys.argv[1:])
        x = np.arange(5.0)
        gap = (x + offset) - offset
        ratio = np.exp(x + power) / np.exp(x + power).sum()
        print(gap, ratio)
        """
    write(folder / "a.py", program)
    report = fix("--also", "0 200", "--also", "2e9 300", "a.py", "1e9", "0")
    assert lines(report) == [4, 5]
    assert report["marks"][1]["reason"].startswith("overflow at a.py:5")
    assert [x["searched"] for x in report["checked"]] == [True, True, False]


def test_an_unseeded_program_is_checked_on_other_seeds(folder):
    write(folder / "a.py", SPREAD.replace("np.sin(np.arange(100))", "np.random.randn(100)"))
    report = fix("a.py")
    assert lines(report) == [5]
    assert len({x["seed"] for x in report["checked"] if not x["searched"]}) == 2


def test_a_seed_that_changes_no_value_is_no_other_input(folder):
    write(folder / "a.py", SPREAD + "np.random.default_rng()\n")
    assert [x["seed"] for x in fix("a.py")["checked"]] == [0]


def test_marks_leave_a_margin(folder):
    program = """\
        import numpy as np
        x = np.ones(1) / 3
        near = (x + 2e4) - 2e4
        far = (x + 1e9) - 1e9
        """
    write(folder / "a.py", program)
    report = fix("--rtol=3e-3", "--check=near", "--check=far", "a.py")
    assert lines(report) == [3, 4]
    assert report["marks"][0]["reason"].startswith("margin")
    assert fix("--rtol=3e-3", "--check=near", "a.py")["verdict"] == "needs nothing"


def test_marks_hand_no_double_to_a_statement_that_it_overflows(folder):
    program = """\
        import numpy as np
        powers = np.exp(np.array([100.0, 101.0]))
        inverse = 1 / powers.sum()
        print(np.argmax(powers))
        """
    write(folder / "a.py", program)
    reasons = [mark["reason"] for mark in fix("a.py")["marks"]]
    assert reasons[1:] == ["margin; without it a double overflows at a.py:3"]


def test_a_loop_that_never_ends_in_float32_is_mended(folder):
    program = """\
        import numpy as np
        root = np.ones(1)
        while abs(root * root - 2) > 1e-12:
            root = (root + 2 / root) / 2
        print(root)
        """
    write(folder / "a.py", program)
    assert 4 in lines(fix("a.py"))


def test_a_statement_that_only_workers_run_is_found(folder):
    program = """\
        import multiprocessing, numpy as np
        def gap(offset):
            return float((np.ones(1) + offset - offset)[0])
        if __name__ == "__main__":
            with multiprocessing.Pool(1) as pool:
                print(pool.map(gap, [1e9]))
        """
    write(folder / "a.py", program)
    assert lines(fix("a.py")) == [3]


def test_a_default_argument_is_reached_through_its_definition(folder):
    program = """\
        import numpy as np
        def gaps(times=1e9 + np.arange(4.0)):
            return np.diff(times)
        print(gaps())
        """
    write(folder / "a.py", program)
    assert lines(fix("a.py")) == [2]


def test_a_chaotic_program_is_called_so(folder):
    program = """\
        import numpy as np
        x = np.linspace(0.1, 0.4, 4)
        for _ in range(200):
            x = 3.9 * x * (1 - x)
        print(x)
        """
    write(folder / "a.py", program)
    report = npcompat("fix", "a.py").stderr
    assert b"is chaotic" in report
    assert b"gains nothing" in report


def test_an_answer_that_a_tie_decides_is_not_called_chaotic(folder):
    program = """\
        import numpy as np
        x = np.linspace(0.1, 0.9, 50)
        print(np.sign(np.sin(x) - np.cos(np.pi / 2 - x)) * np.exp(x + 100))
        """
    write(folder / "a.py", program)
    report = fix("a.py")
    assert report["moved"].startswith("output")
    assert report["chaotic"] is False


def test_an_installed_package_gets_options_and_no_edit(folder, tmp_path, monkeypatch):
    library = """\
        import numpy as np
        def heights():
            return 3000 + np.sin(np.arange(100))
        def variance(x):
            return np.mean(x**2) - np.mean(x) ** 2
        """
    path = write(tmp_path / "site-packages" / "kit" / "stats.py", library)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site-packages"))
    write(folder / "a.py", "from kit.stats import *\nprint(variance(heights()))\n")
    done = npcompat("fix", "--apply", "--package=kit", "a.py")
    assert (done.returncode, done.stdout, path.read_text()) == (0, b"", textwrap.dedent(library))
    options = done.stderr.decode().splitlines()[-1].split()
    assert options == ["--keep-float64", "kit.stats:variance"]
    assert fix("--package=kit", *options, "a.py")["verdict"] == "needs nothing"


def test_no_marks_are_offered_if_the_fully_marked_program_departs(folder):
    program = "import os, numpy\nprint(numpy.ones(1), os.environ['NPCOMPAT_ALLOW_FLOAT64'])\n"
    write(folder / "a.py", program)
    done = npcompat("fix", "--apply", "a.py")
    assert (done.returncode, done.stdout, (folder / "a.py").read_text()) == (1, b"", program)
    assert b"even with every statement marked" in done.stderr


def test_a_float64_failure_names_its_cause_and_input(folder):
    write(folder / "a.py", "import sys, numpy\nprint(numpy.ones(1), 1 / int(sys.argv[1]))\n")
    done = npcompat("fix", "--also=0", "a.py", "1")
    assert done.returncode == 2
    assert b"ZeroDivisionError" in done.stderr
    assert b"on the arguments 0" in done.stderr


def test_at_the_limit_the_best_verified_marks_are_offered(folder):
    write(folder / "a.py", SPREAD.replace("field = ", "x = np.ones(1)\n" * 60 + "field = "))
    report = fix("--apply", "--max-trials=8", "a.py")
    assert report["trials"] <= 8
    assert not report["minimal"] and 65 in lines(report)
    assert npcompat("compare", "a.py").returncode == 0


def test_too_few_trials_find_nothing(folder):
    write(folder / "a.py", SPREAD)
    report = fix("--max-trials=2", "a.py", status=1)
    assert (report["verdict"], report["stopped"], report["diff"]) == ("not found", "limit", "")


@pytest.mark.parametrize(
    "option", ["--max-trials=0", "--jobs=x", "--timeout=-1", "--also='", "--rtol=nan"]
)
def test_bad_options_are_refused(folder, option):
    write(folder / "a.py", SPREAD)
    done = npcompat("fix", option, "a.py")
    assert done.returncode == 2
    assert f"argument {option.partition('=')[0]}".encode() in done.stderr


def at_progress(text, action):
    """Run `fix --apply` on a terminal, and act on it when its progress shows `text`."""
    reader, terminal = pty.openpty()
    command = [*NPCOMPAT, "fix", "--apply", "--json", "--jobs=2", "a.py"]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": terminal}
    # A test run in the background inherits SIGINT as ignored.
    streams["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, **streams) as process, open(reader, "rb", 0) as screen:
        os.close(terminal)
        shown = b""
        while text not in shown:
            shown += screen.read(1000) or pytest.fail(f"it ended, having shown {shown}")
        action(process)
        report = json.loads(process.communicate(timeout=300)[0])
    return process.returncode, report


def test_ctrl_c_reports_the_best_marks_and_writes_nothing(folder):
    script = write(folder / "a.py", SPREAD)
    status, report = at_progress(b"it agrees with", lambda x: x.send_signal(signal.SIGINT))
    assert (status, report["stopped"], report["applied"]) == (130, "interrupt", False)
    assert 5 in lines(report) and MARK in report["diff"]
    assert (os.listdir(), script.read_text()) == (["a.py"], SPREAD)


def test_a_file_that_is_edited_meanwhile_is_not_written(folder):
    script = write(folder / "a.py", SPREAD)
    status, report = at_progress(b"it agrees with", lambda _: write(script, SPREAD + "# mine\n"))
    assert (status, report["verdict"], report["diff"]) == (2, "changed", "")
    assert script.read_text() == SPREAD + "# mine\n"
