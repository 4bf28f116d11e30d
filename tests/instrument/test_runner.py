import multiprocessing
import zipfile

import pytest

from tests.instrument.programs import npcompat, output, python, write
from tests.optional import require

DTYPE = "import numpy as np\nprint((np.arange(2) / 2).dtype)\n"
HALVE = "import numpy as np\ndef halve():\n    return str((np.arange(2) / 2).dtype)\n"


def same_as_python(folder, *arguments, **options):
    theirs, ours = (
        python(folder, *arguments, **options),
        npcompat(folder, "run", *arguments, **options),
    )
    assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout)
    assert ours.stderr == theirs.stderr
    return ours


@pytest.mark.parametrize("start", [["app/main.py"], ["-m", "app.main"], ["app"], ["-m", "app"]])
def test_a_program_sees_what_it_would_under_python(tmp_path, start):
    source = """
        import atexit, pickle, sys
        class Point:
            pass
        print(sys.argv, sys.path[0], __name__, __file__, __package__, sorted(globals()), input())
        atexit.register(lambda: print(type(pickle.loads(pickle.dumps(Point())))))
        print("warning", file=sys.stderr)
        sys.exit(7)
    """
    write(tmp_path, {"app/main.py": source, "app/__main__.py": source, "app/__init__.py": ""})
    done = same_as_python(tmp_path, *start, "--float64", "-m", "--", "-h", "a b", stdin="typed")
    assert done.returncode == 7


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"main.py": "x = (1 +\n"},
        {"main.py": "import other", "other.py": "def f(:\n"},
        {"main.py": "import other", "other.py": "def f(x):\n    return 1 + 2 / x\nf(0)"},
        {"main.py": "raise KeyboardInterrupt"},
        {"main.py": "import sys\nsys.excepthook = lambda *a: print(a[2].tb_lineno)\n1 / 0"},
    ],
    ids=["missing", "syntax", "imported syntax", "exception", "interrupt", "hook"],
)
def test_a_failure_is_reported_as_python_would(tmp_path, files):
    write(tmp_path, files)
    assert same_as_python(tmp_path, "main.py").returncode


def test_a_missing_module_is_reported_as_python_would(tmp_path):
    assert "No module named nothing" in same_as_python(tmp_path, "-m", "nothing").stderr


def test_source_files_as_people_save_them(tmp_path):
    body = "import numpy as np\nprint(ascii('é'), (np.arange(2) / 2).dtype)"
    files = {
        "bom.py": body.replace("\n", "\r\n").encode("utf-8-sig"),
        "latin.py": f"# coding: latin-1\n{body}".encode("latin-1"),
        "empty.py": b"",
        "no suffix": b"#!/usr/bin/env python\n\x0cimport bom, latin, empty",
    }
    write(tmp_path, files)
    assert output(npcompat(tmp_path, "run", "no suffix")) == ["'\\xe9'", "float32"] * 2


def test_standard_input_and_archives(tmp_path):
    assert output(npcompat(tmp_path, "run", "-", stdin=DTYPE)) == ["float32"]
    with zipfile.ZipFile(tmp_path / "app.zip", "w") as archive:
        archive.writestr("__main__.py", "import helper\n" + DTYPE)
        archive.writestr("helper.py", DTYPE)
    assert output(npcompat(tmp_path, "run", "app.zip")) == ["float32"] * 2


def test_the_policy_can_be_chosen(tmp_path):
    write(tmp_path, {"main.py": DTYPE})
    on = {"NPCOMPAT_ALLOW_FLOAT64": "1"}
    assert output(npcompat(tmp_path, "run", "--float64=on", "main.py")) == ["float64"]
    assert output(npcompat(tmp_path, "run", "main.py", **on)) == ["float64"]
    assert output(npcompat(tmp_path, "run", "--float64", "off", "main.py", **on)) == ["float32"]


def test_installed_libraries_are_left_alone_unless_named(tmp_path):
    site = ".venv/lib/python3/site-packages"
    files = {
        "main.py": f"import sys\nsys.path += ['{site}', 'vendor']\nimport own, lib, vendored",
        "own.py": DTYPE,
        f"{site}/lib.py": DTYPE,
        "vendor/vendored/__init__.py": DTYPE,
        "vendor/vendored-1.dist-info/RECORD": "vendored/__init__.py,,\n",
    }
    write(tmp_path, files)
    assert output(npcompat(tmp_path, "run", "main.py")) == ["float32", "float64", "float64"]
    named = npcompat(tmp_path, "run", "--package", "lib", "main.py")
    assert output(named) == ["float32", "float32", "float64"]


def test_a_program_can_recurse_as_deeply(tmp_path):
    source = """
        import numpy as np
        def depth(x):
            try:
                return depth(x / 1) + 1
            except RecursionError:
                return 0
        print(depth(np.ones(1)))
    """
    write(tmp_path, {"main.py": source})
    (ours,), (theirs,) = (
        output(npcompat(tmp_path, "run", "main.py")),
        output(python(tmp_path, "main.py")),
    )
    assert int(theirs) <= int(ours) < int(theirs) + 30


@pytest.mark.parametrize("start", [["main.py"], ["-m", "main"]])
def test_workers_and_threads_follow_the_policy(tmp_path, start):
    source = """
        import concurrent.futures, multiprocessing, warnings
        import numpy as np
        import helper
        class Answer(str):
            pass
        def work():
            return Answer(f"{(np.arange(2) / 2).dtype} {helper.halve()}")
        if __name__ == "__main__":
            warnings.simplefilter("ignore", DeprecationWarning)
            for method in multiprocessing.get_all_start_methods():
                with multiprocessing.get_context(method).Pool(1) as pool:
                    print(pool.apply(work))
            with concurrent.futures.ThreadPoolExecutor() as pool:
                print(pool.submit(work).result())
    """
    write(tmp_path, {"main.py": source, "helper.py": HALVE})
    assert set(output(npcompat(tmp_path, "run", *start))) == {"float32"}


def test_pytest_can_be_the_program(tmp_path):
    source = f"# Not on line 1.\n{HALVE}def test():\n    assert halve() == 'nonsense'"
    write(tmp_path, {"test_it.py": source})
    done = npcompat(tmp_path, "run", "-m", "pytest", "-q", "-p", "no:cacheprovider")
    assert "assert 'float32' == 'nonsense'" in done.stdout


@pytest.mark.parametrize("command", ["run", "trace", "compare"])
def test_joblib_workers_run_functions_sent_by_value(tmp_path, command):
    require("joblib")
    source = """
        import joblib, numpy as np
        import helper
        def work(k, sizes=[2]):
            x = np.arange(sizes[0] + k) / abs(k)
            x[k - 1] += x.mean()
            return f"{x.dtype} {helper.halve()}"
        print(*joblib.Parallel(2)(joblib.delayed(work)(k) for k in (1, 2)))
    """
    write(tmp_path, {"main.py": source, "helper.py": HALVE})
    done = npcompat(tmp_path, command, "main.py")
    words = output(done)
    if command == "run":
        assert words == ["float32"] * 4
    elif command == "trace":
        assert "main.py:4" in done.stderr
        assert "helper.py:3" in done.stderr


def test_numba_compiles_functions_as_they_were_written(tmp_path):
    require("numba")
    source = """
        import numba, numpy as np
        import helper
        @numba.njit
        def decorated(n):
            return np.arange(n) / 2 + sum([k * 0.5 for k in range(n)])
        @numba.vectorize
        def each(x):
            return x / 2
        first, second = (lambda x: x / 2), (lambda x: x * 2)
        ints = np.arange(2)
        print(decorated(2).dtype, each(ints).dtype, numba.njit(helper.mean)(ints))
        print(numba.njit(second)(3), numba.njit(first)(3), helper.mean(ints).dtype)
    """
    write(tmp_path, {"main.py": source, "helper.py": "def mean(x):\n    return x.sum() / len(x)"})
    done = npcompat(tmp_path, "run", "main.py")
    assert output(done) == ["float64", "float64", "0.5", "6", "1.5", "float32"]


def test_own_code_is_reached_by_path(tmp_path):
    source = """
        import importlib.machinery, importlib.util, pathlib, runpy
        print(runpy.run_path("tools/helper.py")["halve"]())
        spec = importlib.util.spec_from_file_location("any", pathlib.Path("tools/helper.py"))
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        print(module.halve())
    """
    write(tmp_path, {"main.py": source, "tools/helper.py": HALVE})
    assert output(npcompat(tmp_path, "run", "main.py")) == ["float32"] * 2


@pytest.mark.skipif("forkserver" not in multiprocessing.get_all_start_methods(), reason="no server")
def test_a_fork_server_preloads_instrumented_modules(tmp_path):
    source = """
        import multiprocessing, os, helper
        def work():
            was_preloaded = helper.process != os.getpid()
            return helper.halve(), helper.at_import, helper.kept(), was_preloaded
        if __name__ == "__main__":
            context = multiprocessing.get_context("forkserver")
            context.set_forkserver_preload(["__main__", "helper"])
            with context.Pool(1) as pool:
                print(*pool.apply(work))
    """
    rest = "import os\nprocess, at_import = os.getpid(), halve()\n" + HALVE.replace("halve", "kept")
    write(tmp_path, {"main.py": source, "helper.py": HALVE + rest})
    done = npcompat(tmp_path, "run", "--keep-float64", "helper:kept", "main.py")
    assert output(done) == ["float32", "float32", "float64", "True"]


def test_a_function_sent_by_value_runs_in_a_process_that_knows_nothing(tmp_path):
    require("cloudpickle")
    source = """
        import pathlib
        f = lambda x: (x / 2).mean()
        import cloudpickle
        pathlib.Path("f.pickle").write_bytes(cloudpickle.dumps(f))
    """
    write(tmp_path, {"main.py": source})
    output(npcompat(tmp_path, "run", "main.py"))
    receive = (
        "import pickle, numpy; print(pickle.load(open('f.pickle', 'rb'))(numpy.arange(2)).dtype)"
    )
    assert output(python(tmp_path, "-c", receive, NPCOMPAT_ALLOW_FLOAT64="0")) == ["float32"]


def test_annotations_and_the_last_finalisers_work(tmp_path):
    source = """
        import sys, typing
        x: int = 3
        print(typing.get_type_hints(sys.modules["__main__"]))
        class Last:
            def __del__(self, write=sys.stdout.write):
                write(str(x * 2 + len(self.__dict__)))
        last = Last()
    """
    write(tmp_path, {"main.py": source})
    assert same_as_python(tmp_path, "main.py").stdout == "{'x': <class 'int'>}\n6"


def test_a_misspelt_mark_is_reported_like_any_syntax_error(tmp_path):
    write(tmp_path, {"main.py": "import own", "own.py": "a = 1\nb = 2  # npcompat: float46\n"})
    error = npcompat(tmp_path, "run", "main.py").stderr
    assert 'own.py", line 2' in error
    assert "_instrument" not in error


@pytest.mark.parametrize("target", [["main.py"], ["-m", "main"]])
def test_the_rewritten_source_can_be_printed(tmp_path, target):
    write(tmp_path, {"main.py": "print('ran')\ny = a / b\nz = a / b  # npcompat: float64\n"})
    done = npcompat(tmp_path, "rewrite", *target)
    assert "ran" not in output(done)
    assert "y = __npcompat_call__(*__npcompat__.truediv(a, b))" in done.stdout
    assert "z = __npcompat__.operand(a) / __npcompat__.operand(b)" in done.stdout
