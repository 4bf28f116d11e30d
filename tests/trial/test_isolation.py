"""Whatever a program does to files, each trial starts from the same ones and leaves them alone."""

import os
import sqlite3
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from textwrap import dedent

import pytest

from npcompat._trial import NoVerdict, Setup, Stopped
from npcompat._trial.isolation import journal, mirror
from npcompat._trial.isolation.storage import Unprotected
from tests.instrument.programs import write
from tests.optional import require
from tests.trial.labs import is_running, lab_of, snapshot

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links, a shell and signals")

LARGE = mirror.SMALL_FILE + 8

# Each step would fail, or print something else, if an earlier trial had left a trace.
DESTRUCTION = """
    import multiprocessing, os, pathlib, shutil, sqlite3, subprocess, sys, tempfile
    import numpy as np

    def scribble(path):
        with open(path, "a") as file:
            file.write("!")

    def destroy(top):
        at = lambda name: os.path.join(top, name)
        print(sorted(os.path.relpath(x, top) for x in pathlib.Path(top).rglob("*.txt")))
        print(open(at("a.txt")).read(), os.stat(at("a.txt")).st_mode)
        scribble(at("a.txt"))
        os.chmod(at("a.txt"), 0o400)
        os.remove(at("b.txt"))
        os.mkdir(at("b.txt"))
        os.replace(at("c.txt"), at("d.txt"))
        scribble(at("d.txt"))
        os.rename(at("moved"), at("there"))
        scribble(at("there/deep/e.txt"))
        shutil.rmtree(at("tree"))
        os.symlink(at("there"), at("tree"))
        os.makedirs(at("new/er"))
        pathlib.Path(at("new/er/f.txt")).write_text("f")
        os.truncate(at("g.txt"), 0)
        os.link(at("linked.bin"), at("twin"))
        scribble(at("twin"))
        scribble(at("pointer"))
        os.remove(at("pointer"))
        folder = os.open(top, os.O_RDONLY)
        os.write(os.open("h.txt", os.O_WRONLY | os.O_APPEND, dir_fd=folder), b"!")
        mapped = np.memmap(at("mapped.bin"), mode="r+")
        mapped[0] += 1
        mapped.flush()
        with sqlite3.connect(at("one.db")) as database:
            database.execute(f"attach '{at('two.db')}' as two")
            database.execute("update main.t set n = n + 1")
            database.execute("update two.t set n = n + 1")
            print(database.execute("select * from main.t, two.t").fetchall())
        scribble(at("m1.txt"))
        scribble(at("m2.txt"))
        os.environ["PYTHONPATH"] = "elsewhere"
        worker = multiprocessing.get_context("spawn").Process(target=scribble, args=[at("i.txt")])
        worker.start()
        worker.join()
        code = f"open({at('j.txt')!r}, 'a').write('!')"
        subprocess.run([sys.executable, "-c", code], check=True, env={})
        print(mapped[0], [os.path.getsize(at(x)) for x in ("h.txt", "i.txt", "j.txt", "twin")])

    if __name__ == "__main__":
        tempfile.mkstemp()
        destroy(sys.argv[1])
        print("done")
        sys.stdout.flush()
        os.kill(os.getpid(), 9)
"""


def populate(folder):
    names = [f"{x}.txt" for x in "abcdghijk"] + ["m1.txt", "moved/deep/e.txt", "tree/deep/e.txt"]
    write(folder, {name: name for name in names})
    write(folder, {"linked.bin": bytes(LARGE), "mapped.bin": bytes(LARGE)})
    os.link(folder / "m1.txt", folder / "m2.txt")
    (folder / "pointer").symlink_to(folder / "k.txt")
    for name in ("one.db", "two.db"):
        with closing(sqlite3.connect(folder / name)) as database:
            database.executescript("create table t (n); insert into t values (0)")


@pytest.fixture
def top(tmp_path, monkeypatch):
    """A folder with `work` for the program, `far` beside it, and its own temporary folder."""
    for name in ("work", "far", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return tmp_path.resolve()


@pytest.mark.parametrize("where", [".", "../far", "{top}/far", "{top}/work"])
def test_all_that_python_does_is_undone_even_after_a_kill(top, where):
    populate(top / ("far" if "far" in where else "work"))
    write(top / "work", {"main.py": DESTRUCTION})
    before = snapshot(top)
    with lab_of(top / "work", None, where.format(top=top)) as lab:
        first, second = (lab.run(Setup(allow_float64=x)).output for x in (True, False))
    assert first.endswith(f"1 [6, 6, 6, {LARGE + 1}]\ndone\n"), first
    assert first == second
    assert snapshot(top) == before


NATIVE = {
    "a shell": "os.system('echo x >> large; echo x >> sub/small; rm gone; echo x >> link/far')",
    "a shell, told the real name": """
        real = os.environ["REAL"][::-1]
        subprocess.run(f"echo x >> large; echo x >> {real}/gone", shell=True)""",
    "a literal absolute path": "subprocess.run(['tee', '-a', 'TOP/work/large'], input=b'xx')",
    "ctypes": """
        libc = ctypes.CDLL(None)
        libc.write(libc.open(b"large", os.O_WRONLY | os.O_APPEND), b"xx", 2)""",
    "a compiled library": """
        import h5py
        h5py.File("large", "w").close()
        assert os.path.getsize("large") < 10**5
        open("large", "wb").write(bytes(LARGE + 2))""",
}


@pytest.mark.parametrize("name", NATIVE)
def test_writes_that_python_cannot_see_stay_in_the_copy(top, name, monkeypatch):
    if "h5py" in NATIVE[name]:
        require("h5py")
    monkeypatch.setenv("REAL", str(top / "work")[::-1])
    body = dedent(NATIVE[name]).replace("TOP", str(top)).replace("LARGE", str(LARGE))
    source = f"import ctypes, os, subprocess\n{body}\nprint(os.path.getsize('large'))"
    write(top, {"work/large": bytes(LARGE), "work/sub/small": "", "work/gone": "", "far/far": ""})
    write(top, {"work/main.py": source})
    (top / "work/link").symlink_to(top / "far")
    before = snapshot(top)
    with lab_of(top / "work", None) as lab:
        for _ in range(2):
            assert lab.run(Setup()).output.endswith(f"{LARGE + 2}\n")
    assert snapshot(top) == before


def test_the_scripts_own_folder_is_private_too(top):
    source = """
        import os, pathlib
        here = pathlib.Path(__file__).resolve().parent
        os.system(f"echo x >> {here}/log")
        print((here / "log").read_text().split())
    """
    write(top, {"far/main.py": source, "far/log": ""})
    before = snapshot(top)
    with lab_of(top / "work", None, script=str(top / "far/main.py")) as lab:
        assert [lab.run(Setup()).output for _ in range(2)] == ["['x']\n"] * 2
    assert snapshot(top) == before


def test_a_large_input_that_is_only_read_is_not_copied(top):
    write(top, {"work/large": bytes(LARGE), "work/.hidden/deep/file": ""})
    source = """
        import os, numpy as np
        print(np.fromfile("large").size, os.stat("large").st_ino)
        print([names for _, _, names in os.walk(".hidden")])
    """
    with lab_of(top / "work", source) as lab:
        output = lab.run(Setup()).output
    assert output == f"{LARGE // 8} {(top / 'work/large').stat().st_ino}\n[[], ['file']]\n"


def test_too_much_to_copy_stops_the_run_before_harm(top):
    with open(top / "work/huge", "wb") as file:
        file.truncate(mirror.MOST_BYTES + 1)  # which takes no space
    refusal = pytest.raises(NoVerdict, match=r"work/huge cannot be protected: .* starts sh")
    with lab_of(top / "work", "import os\nos.system('echo > huge')") as lab, refusal:
        lab.run(Setup())
    assert (top / "work/huge").stat().st_size == mirror.MOST_BYTES + 1
    (top / "work/huge").unlink()


def test_what_cannot_be_saved_stops_the_run_even_if_errors_are_caught(top):
    os.mkfifo(top / "far/pipe")
    source = "import os, sys\ntry:\n    os.remove(sys.argv[1])\nexcept BaseException:\n    pass"
    refusal = pytest.raises(NoVerdict, match="far/pipe cannot be protected")
    with lab_of(top / "work", source, top / "far/pipe") as lab, refusal:
        lab.run(Setup())
    assert (top / "far/pipe").exists()


def test_two_sessions_never_save_each_others_changes(top):
    path = top / "far/file"
    path.write_text("original")
    first, second = (journal.Journal(str(top / "temporary" / x / "0")) for x in "ab")
    first.save(str(path))
    path.write_text("changed")
    with pytest.raises(Unprotected, match="another trial"):
        second.save(str(path))
    first.undo()
    second.save(str(path))
    second.undo()
    assert path.read_text() == "original"


def test_no_process_is_left(top):
    source = """
        import subprocess, sys
        for own_session in (False, sys.platform == "linux"):
            print(subprocess.Popen(["sleep", "99"], start_new_session=own_session).pid)
    """
    with lab_of(top / "work", source) as lab:
        processes = [int(x) for x in lab.run(Setup()).output.split()]
        assert len(processes) == 2
        assert not any(map(is_running, processes))


def test_trials_in_parallel_do_not_see_each_other(top):
    source = """
        import sys, time
        for path in sys.argv[1:]:
            open(path, "a").write("x")
            time.sleep(0.2)
            print(open(path).read())
    """
    with lab_of(top / "work", source) as lab, ThreadPoolExecutor(2) as pool:
        lab.run(Setup())
        for path in ("log", str(top / "far/log")):
            trials = pool.map(lab.run, [Setup(arguments=(path,))] * 2)
            assert [trial.output for trial in trials] == ["x\n"] * 2
            assert lab.serial == (path != "log")
        lab.stop()
        with pytest.raises(Stopped):
            lab.run(Setup())
    assert not list((top / "far").iterdir())


def test_a_trial_is_killed_at_its_limit(top):
    with lab_of(top / "work", "import time\ntime.sleep(99)") as lab:
        assert lab.run(Setup(limit=0.2)).failure.endless


def test_the_users_own_sitecustomize_still_runs(top, monkeypatch):
    write(top, {"far/sitecustomize.py": "print('customized')"})
    monkeypatch.setenv("PYTHONPATH", str(top / "far"), prepend=os.pathsep)
    with lab_of(top / "work", "import sys\nprint(sys.executable)") as lab:
        assert lab.run(Setup()).output == f"customized\n{sys.executable}\n"
