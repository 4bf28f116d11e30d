import json
import tracemalloc

import numpy

from npcompat import trace_float64
from tests.instrument.programs import TRACING, execute, npcompat, output, python, write

PROGRAM = """
    import numpy as np
    def scaled(x):
        return x * 2
    for _ in range(3):
        t = np.arange(1000) * 0.1  # é
        u = scaled(t)[t > 1].copy() + t[0]
    mean = ("é", np.arange(4).mean())
    kept = {"t": t}.get("t"), [mean[1]][0] * 2, np.ones(2) * 2
    print(u.dtype)
"""


def test_origins_alone_are_reported_the_largest_first(tmp_path):
    write(tmp_path, {"main.py": PROGRAM})
    done = npcompat(tmp_path, "trace", "main.py")
    assert output(done) == ["float64"]
    assert [line.strip() for line in done.stderr.splitlines() if line] == [
        "float64 comes from 2 places, the largest first:",
        "main.py:5: np.arange(1000) * 0.1",
        "(int64, float) -> float64, 3 times, 24.0 kB",
        "main.py:7: np.arange(4).mean()",
        "(int64) -> float64, 1 time, 8 B",
    ]


def test_json_strictness_and_cleaning_up(tmp_path):
    write(tmp_path, {"main.py": PROGRAM + "    raise SystemExit(0)", "clean.py": "x = 1 / 2"})
    (temporary := tmp_path / "temporary").mkdir()
    done = npcompat(tmp_path, "trace", "--json", "--strict", "main.py", TMPDIR=str(temporary))
    first = json.loads(done.stderr)["origins"][0]
    assert (done.returncode, first["line"], first["count"], first["bytes"]) == (1, 5, 3, 24000)
    assert not list(temporary.iterdir())
    clean = npcompat(tmp_path, "trace", "--strict", "clean.py")
    assert (clean.returncode, clean.stderr) == (0, "No origin of float64 was found.\n")


def test_a_failing_program_keeps_its_status_and_gets_its_report(tmp_path):
    write(tmp_path, {"main.py": PROGRAM + "    raise SystemExit(5)"})
    done = npcompat(tmp_path, "trace", "--strict", "main.py")
    assert done.returncode == 5
    assert "main.py:5" in done.stderr


def test_a_program_with_nothing_to_trace_does_not_pass(tmp_path):
    done = npcompat(tmp_path, "trace", "--strict", "-m", "platform")
    assert done.returncode == 1
    assert "--package" in done.stderr


def test_workers_and_late_threads_are_traced(tmp_path):
    source = """
        import multiprocessing, threading, time, warnings
        import numpy as np
        def work(delay=0):
            time.sleep(delay)
            np.arange(2) / 2
        if __name__ == "__main__":
            warnings.simplefilter("ignore", DeprecationWarning)
            work()
            for method in multiprocessing.get_all_start_methods():
                with multiprocessing.get_context(method).Pool(1) as pool:
                    pool.apply(work)
                print(method)
            threading.Thread(target=work, args=(0.1,)).start()
    """
    write(tmp_path, {"main.py": source})
    done = npcompat(tmp_path, "trace", "--json", "main.py")
    (origin,) = json.loads(done.stderr)["origins"]
    assert origin["count"] == 2 + len(output(done))


def lines_of(source, **names):
    with trace_float64() as trace:
        execute(source, TRACING, **names)
    return {origin.line: origin.count for origin in trace.origins}


def test_double_from_a_library_is_found_where_it_enters():
    source = """a = real.ones(2)
b = real.linalg.eigh([[1.0]])
c = real.mean([1, 2])
d = model.weights
e = real.sqrt(a) + a[0] + b[0] + c + model.weights
f = real.float64(1)
"""
    model = type("Model", (), {"weights": numpy.ones(2)})
    assert lines_of(source, model=model) == dict.fromkeys([1, 2, 3, 4, 6], 1)


def test_double_that_is_allowed_is_no_origin():
    source = """import numpy as np
with np.allow_float64(True):
    x = np.ones(2) * np.arange(2)
y = x * 2
"""
    assert lines_of(source) == {}


def test_the_context_manager_sees_ordinary_instrumented_code_and_then_stops():
    f = execute("def f(x):\n    return x / 2 + 1")["f"]
    with trace_float64() as trace:
        assert f(numpy.arange(2)).dtype == numpy.float64
    f(numpy.arange(2))
    assert [(x.line, x.operands, x.count) for x in trace.origins] == [(2, ["int64", "int"], 1)]


def test_the_context_manager_instruments_packages_and_never_passes_blindly(tmp_path):
    source = """
        import npcompat
        try:
            with npcompat.trace_float64():
                pass
        except RuntimeError:
            print("refused")
        with npcompat.testing.trace_float64("solver") as trace:
            import solver
        print(trace.origins[0].expression)
    """
    write(tmp_path, {"main.py": source, "solver.py": "import numpy\nnumpy.arange(2)/2"})
    assert output(python(tmp_path, "main.py")) == ["refused", "numpy.arange(2)/2"]


def test_memory_does_not_grow_with_the_run():
    source = "def f(n):\n    for _ in range(n):\n        (real.arange(9) / 2)[1:].sum()"
    f = execute(source, TRACING)["f"]
    with trace_float64() as trace:
        f(10)
        tracemalloc.start()
        f(2000)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 30_000
    assert [origin.count for origin in trace.origins] == [2010]


def test_a_pass_says_what_it_assumed(tmp_path):
    write(tmp_path, {"main.py": "import numpy as np\nx = np.ones(2) * 2"})
    done = npcompat(tmp_path, "trace", "--strict", "main.py")
    assert done.returncode == 0
    assert "assumed that numpy means npcompat, with float64 off" in done.stderr


def test_a_marked_statement_is_no_origin():
    assert lines_of("a = real.arange(2) / 3  # npcompat: float64\nb = a * 2 + a[0]") == {}
