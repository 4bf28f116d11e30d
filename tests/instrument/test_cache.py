import ast
import importlib
import marshal
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest

from npcompat._instrument import Instrumentation, Options, cache, loading, reference
from tests.instrument.programs import execute, npcompat, output, python, write

SOURCE = "import numpy as np\nvalue = np.arange(1, 2) / 3\n"
CACHING = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": ""}


@pytest.fixture
def load(tmp_path, monkeypatch, off):
    """Import `own` afresh; return the dtype of its value, and whether it had to be rewritten."""
    write(tmp_path, {"own.py": SOURCE})
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(sys, "pycache_prefix", None)
    rewritten, compile_source = [], loading.compile_source
    monkeypatch.setattr(
        loading, "compile_source", lambda *x: rewritten.append(1) or compile_source(*x)
    )

    def load(**options):
        rewritten.clear()
        with Instrumentation(Options(("own",), **options)):
            importlib.import_module("own")
        return sys.modules.pop("own").value.dtype.name, bool(rewritten)

    return load


def entries(folder):
    return [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".py"]


def test_an_entry_is_renewed_when_anything_that_made_it_changes(load, tmp_path, monkeypatch):
    assert [load(), load()] == [("float32", True), ("float32", False)]
    assert [load(keep=("own",)), load()] == [("float64", True), ("float32", True)]
    assert [load(marks={tmp_path / "own.py": [2]}), load()] == [
        ("float64", True),
        ("float32", True),
    ]
    before = (tmp_path / "own.py").stat()
    write(tmp_path, {"own.py": SOURCE.replace("/ 3", "* 3")})  # of the same size and date
    os.utime(tmp_path / "own.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load()[0].startswith("int")
    monkeypatch.setattr(cache, "_rewriter_hash", lambda: b"another npcompat")
    assert [load()[1], load()[1]] == [True, False]
    assert len(entries(tmp_path)) == 1


@pytest.mark.parametrize(
    "damage", [lambda x: b"", lambda x: x[:-9], lambda x: x[:60] + bytes([x[60] ^ 1]) + x[61:]]
)
def test_a_damaged_entry_is_replaced(load, tmp_path, damage):
    load()
    (entry,) = entries(tmp_path)
    entry.write_bytes(damage(entry.read_bytes()))
    assert [load(), load()] == [("float32", True), ("float32", False)]


def test_a_folder_that_cannot_be_written_is_no_obstacle(load, tmp_path):
    (tmp_path / "__pycache__").write_text("not a folder")  # root would ignore permissions
    assert [load(), load()] == [("float32", True)] * 2


def test_nothing_is_written_if_python_is_told_so(load, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    load()
    assert not entries(tmp_path)


def test_entries_can_go_to_another_folder(load, tmp_path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    assert [load(cache_folder=str(folder))[1] for _ in range(2)] == [True, False]
    assert not entries(tmp_path)


def test_an_extra_pass_is_cached_only_under_a_key(load):
    def as_integers(tree, source, filename):
        statement = tree.body[-1]
        statement.value = ast.Call(reference("numpy", "int8"), [statement.value], [])

    assert [load(extra_pass=as_integers) for _ in range(2)] == [("int8", True)] * 2
    assert [load(extra_pass=as_integers, extra_key="a")[1] for _ in range(2)] == [True, False]
    assert load() == ("float32", True)


def test_parallel_writers_and_plain_python(tmp_path):
    write(tmp_path, {"main.py": "import own\nprint(own.value.dtype)", "own.py": SOURCE})
    with ThreadPoolExecutor() as pool:
        runs = pool.map(lambda _: npcompat(tmp_path, "run", "main.py", **CACHING), range(3))
    assert [output(done) for done in runs] == [["float32"]] * 3
    assert [x.name for x in entries(tmp_path)] == [
        f"own.{sys.implementation.cache_tag}-npcompat.pyc"
    ]
    assert output(python(tmp_path, "main.py", **CACHING)) == ["float64"]
    assert output(npcompat(tmp_path, "run", "main.py", **CACHING)) == ["float32"]


def test_a_moved_project_names_its_new_place(tmp_path):
    write(tmp_path / "old", {"main.py": "import own", "own.py": "1 / 0"})
    npcompat(tmp_path / "old", "run", "main.py", **CACHING)
    moved = (tmp_path / "old").rename(tmp_path / "new")
    assert str(moved / "own.py") in npcompat(moved, "run", "main.py", **CACHING).stderr


def test_a_function_can_be_marshalled(off):
    f = execute("def f(x):\n    return (x / 2).mean()")["f"]
    copy = type(f)(marshal.loads(marshal.dumps(f.__code__)), {})
    assert copy(numpy.arange(2)).dtype == "f4"
