"""Which answers count as different. Each program gives many answers, as a run takes a while."""

import importlib
import inspect
import math
import multiprocessing
import os
from textwrap import dedent

import pytest

from npcompat._trial import NoVerdict, Reference, Setup
from npcompat._trial.inside import emissions
from tests.optional import require
from tests.trial.labs import TIMES, lab_of

PRELUDE = f"""{TIMES}\
import csv, dataclasses, datetime, gzip, json, logging, multiprocessing, os, pickle, random
import sqlite3, sys, tempfile, time, uuid
from time import perf_counter as clock
rng = np.random.default_rng(0)
x, h = rng.normal(size=1000), rng.normal(3000.1, 0.0005, 1000)
A, b = rng.normal(size=(100, 100)), rng.normal(size=100)
span, start = T[-1] - T[0], clock()
@dataclasses.dataclass
class Result:
    value: float
def since(moment):
    return clock() - moment
"""


def judged(folder, source, checks=(), rtol=1e-3):
    with lab_of(folder, source, checks=checks) as lab:
        reference = Reference(lab)
        return reference.judge(reference.run(), rtol)


def differing_lines(folder, lines):
    source = PRELUDE + "\n".join(lines)
    judgement = judged(folder, source)
    assert not [x for x in judgement.differences if x.answer == "exit status"]
    return {source.splitlines()[x.line[1] - 1] if x.line else str(x) for x in judgement.differences}


PRINTED_OTHERWISE = [
    "print(np.argmax(T))",
    "print(len(np.unique(T)))",
    'print("took " + str(T[-1] - T[0]))',
    "print(Result(span))",
    'print({"span": span, "seconds": since(start)})',
    'print(f"{since(start):.2f} s for {span}")',
    "print(np.mean(h**2) - np.mean(h) ** 2)",
    "print(np.mean((h / 1e6) ** 2) - np.mean(h / 1e6) ** 2)",
    'print("rising" if T[1] > T[0] else "flat")',
    "print(T[1] > T[0])",
    "print(uuid.uuid4(), tempfile.mktemp(), span)",
    "print(np.diff(T)[:3])",
    "print([T[0], span])",
    "print(int(T[1]))",
    "print(10**20 + int(span))",
    "print((np.ones(1) + 1e-12)[0] - 1)",
    "print(np.exp(np.array([100.0])))",
    "print(np.exp(np.array(-200.0)))",
    "print(span / 2, x.nbytes)",
    "print(datetime.datetime.fromtimestamp(float(T[30])))",
    'logging.warning("span %s", span)',
]

PRINTED_ALIKE = [
    "print(x.sum(), x[:40], x.reshape(10, 100), repr(x[:30]), x[:9].tolist())",
    "print([x[0], x[1]], {'a': x.max()}, x.dtype, type(x[0]), repr(x[0] + 1j), np.fft.fft(x)[:3])",
    'print(f"{np.sum(np.exp(-np.linspace(0, 200, 50))):.7g}")',
    'print(f"{np.float64(0.125) + 1e-10:.2f}", "%g" % (x[0] / x[0] * 3))',
    'print("took", clock() - start, f"{since(start):.1f} s", int(1000 * since(start)), "ms")',
    'print(f"{x.size / since(start):,.0f} per second", datetime.datetime.now(), time.time_ns())',
    'print(f"{x.nbytes / 1e3} kB for {x.sum():.2f}", os.getpid(), object(), os.getcwd())',
    "print(np.linalg.norm(A @ np.linalg.solve(A, b) - b))",
    "w = np.linalg.solve(A, b); print(np.linalg.norm(A @ w - b), np.abs(A @ w - b).max())",
    "print(np.abs(np.fft.ifft(np.fft.fft(x)) - x).max(), (x - x.mean()).mean())",
    "q = np.linalg.qr(A)[0]; print(q[:, 0] @ q[:, 1], np.mean((q.T @ q - np.eye(100)) ** 2))",
    "print((q.T @ q)[:3, :3], (q.T @ q - np.eye(100))[:3, :3], f'{q[0] @ q[1]:.9f}')",
    "big = 1e9 * b; print(np.abs(A @ np.linalg.solve(A, big) - big).max())",
    "for v in rng.random((300, 7)): print((v / v.sum()).sum() - 1)",
    "for t in np.linspace(0, 60, 500): print(np.sin(t))",
    "print(np.empty(5), np.empty_like(x)[:5])",
    "print(np.random.rand(), np.random.default_rng().random(), random.random(), hash('a') % 97)",
    "np.random.seed(int(time.time() * 1e6) % 2**32); print(np.random.rand())",
    "np.exp(np.array([100.0]))",
    "d = tempfile.mkdtemp(); np.save(d + '/a', x); print(d, uuid.uuid4(), x.sum())",
    "print('memory:', len(pickle.dumps(x)) / 1000, 'kB')",
]


def test_printed_answers(tmp_path):
    assert differing_lines(tmp_path, PRINTED_OTHERWISE + PRINTED_ALIKE) == set(PRINTED_OTHERWISE)


WRITERS = [
    'np.save("NAME.npy", V)',
    'np.savez_compressed("NAME.npz", gaps=V, n=3)',
    'np.save("NAME-object.npy", {"v": V})',
    'np.save("NAME-record.npy", np.rec.fromarrays([T[1:], V]))',
    'np.savetxt("NAME.csv", np.c_[T[1:], V], delimiter=",", header="t,v")',
    'np.save("NAME-table.npy", np.c_[T[1:], V])',
    'np.savetxt("NAME.txt.gz", V)',
    'V.tofile("NAME.bin")',
    'np.memmap("NAME.map", "f8", "w+", shape=49)[:] = V',
    'json.dump({"v": V.tolist(), "took": since(start)}, open("NAME.json", "w"))',
    'pickle.dump([Result(V), {V[0]: "a"}], open("NAME.pkl", "wb"))',
    'csv.writer(open("NAME-rows.csv", "w")).writerows(enumerate(V))',
    'open(f"NAME-{time.time_ns()}.txt", "w").write(str(V[0]))',
    'with sqlite3.connect("NAME.db") as d: d.execute("create table t as select ?", [float(V[0])])',
    'with multiprocessing.get_context("fork").Pool(1) as p: p.apply(np.save, ["NAME-worker", V])',
]
NEIGHBOURS = {
    "pandas": [
        'pandas.DataFrame({"t": T[1:], "v": V, "s": "a"}).to_csv("NAME.csv")',
        'pandas.DataFrame({"v": V}).to_pickle("NAME.pkl")',
    ],
    "scipy.io": ['scipy.io.savemat("NAME.mat", {"v": V})'],
    "h5py": ['with h5py.File("NAME.h5", "w") as f: f["g/v"] = V'],
    "joblib": ['joblib.dump(Result(V), "NAME.joblib")'],
    "PIL.Image": ['PIL.Image.fromarray((abs(V) * 50).astype("u1")[None]).save("NAME.png")'],
}


@pytest.mark.parametrize("module", ["os", *NEIGHBOURS])
def test_written_answers(tmp_path, module):
    require(module)
    writers = NEIGHBOURS.get(module, WRITERS)
    lines = [
        line.replace("NAME", name).replace("V", value)
        for name, value in [("bad", "np.diff(T)"), ("good", "x[:49]")]
        for line in writers
    ]
    judgement = judged(tmp_path, f"{PRELUDE}import {module}\n" + "\n".join(lines))
    names = {os.path.basename(x.answer.split("[")[0].split(",")[0]) for x in judgement.differences}
    assert all(name.startswith("bad") for name in names), judgement.differences
    assert len(names) >= len(writers), names
    assert not judgement.has_unread


def test_plotted_answers(tmp_path):
    require("matplotlib")
    lines = ["plt.plot(T, V)", "plt.gca().imshow(V[None])", "plt.title(f'{V[0]:.3f}')"]
    lines += ["line.set_ydata(V)", "plt.gca().add_patch(plt.Circle((V[0], 0)))"]
    bad, good = ([x.replace("V", f"({v})") for x in lines] for v in ("T - T[0] + 1", "x[:50]"))
    bad[2], bad[4] = "plt.title(f'{span}')", "plt.gca().add_patch(plt.Circle((span, 0)))"
    bad += ["plt.figure().gca().semilogy([1e9, span + 1])"]
    bad += ["plt.figure().gca().plot([1e9] * 9 + [span + 1]); plt.yscale('log')"]
    good += ["plt.figure().gca().plot([1e9] * 9 + [span + 1])"]
    start = ["import matplotlib.pyplot as plt", "line, = plt.plot(x[:50])"]
    assert differing_lines(tmp_path, [*start, *good, *bad, "plt.savefig('a.svg')"]) == set(bad)


def test_matplotlib_has_each_method_that_is_watched():
    require("matplotlib")
    for module, classes in emissions._PLOTTING.items():
        for name, methods in classes.items():
            members = vars(getattr(importlib.import_module(module), name))
            assert all(inspect.isfunction(members[x]) for x in methods or ["plot"]), name


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_the_work_of_workers_is_counted(tmp_path, method):
    source = f"""
        import multiprocessing, numpy as np
        def work(n):
            x = np.ones(n) / 3
            np.save("x", x)
        if __name__ == "__main__":
            context = multiprocessing.get_context({method!r})
            with context.Manager() as manager, context.Pool(1) as pool:
                pool.map(work, manager.list([1000]))
    """
    with lab_of(tmp_path, source) as lab:
        trial = lab.run(Setup(allow_float64=False))
        assert not trial.failure, trial.output
        assert [x.single for x in trial.work.values() if x.single] == [4000]
        assert [os.path.basename(x) for x in trial.files] == ["x.npy"]
        assert not trial.removed
        assert trial.outcome.writers[next(iter(trial.files))][1] == 4


def test_lines_from_workers_have_no_order_but_count(tmp_path):
    source = f"""{TIMES}
import threading, time
def work(k):
    time.sleep(0.05 * (k if T.itemsize == 4 else 2 - k))
    print("worker", k, T[k] - T[0] if WRONG else T[k])
for k in range(3):
    threading.Thread(target=work, args=[k]).start()
"""
    assert judged(tmp_path, source.replace("WRONG", "False")).agrees
    assert not judged(tmp_path, source.replace("WRONG", "True")).agrees


@pytest.mark.parametrize(
    "rest",
    [
        "gaps, n = np.diff(T), 1\neps = np.finfo(float).eps\nsize = T.nbytes",
        "import time\nt = time.time()\ngaps = np.diff(T)\nprint('Done in', time.time() - t)",
        "def go():\n    gaps = np.diff(T) * T[0]\n    print('ok')\nif __name__:\n    go()",
        "import os\ngaps = np.diff(T)\nprint(np.sqrt(int.from_bytes(os.urandom(4))) ** 5)",
    ],
)
def test_a_program_without_answers_is_judged_by_its_variables(tmp_path, rest):
    (difference,) = judged(tmp_path, TIMES + rest).differences
    assert difference.answer.startswith("variable gaps")


def test_named_variables_are_judged_instead(tmp_path):
    source = TIMES + dedent("""
        class Model:
            def fit(self):
                inner = np.diff(T)
                self.good, self.bad = T.mean(), inner
        model = Model()
        model.fit()
        print(np.argmax(T))
    """)
    judgement = judged(tmp_path, source, ["model.good", "model.bad", "inner"])
    names = [x.answer.partition("[")[0] for x in judgement.differences]
    assert names == ["variable model.bad", "variable inner in fit()"]
    with pytest.raises(NoVerdict, match="no variable mode "):
        judged(tmp_path, source, ["model", "mode"])


def test_nothing_to_compare_is_no_pass(tmp_path):
    with pytest.raises(NoVerdict, match="nothing to compare"):
        judged(
            tmp_path, "import os, numpy as np\nprint(np.sqrt(int.from_bytes(os.urandom(4))) ** 5)"
        )


def test_a_file_that_cannot_be_read_is_named_and_the_variables_stand_in(tmp_path):
    source = (
        TIMES
        + "span = T[-1] - T[0]\nopen('odd', 'wb').write(bytes([0, int(span), 0]))\nprint(T[0])"
    )
    judgement = judged(tmp_path, source)
    assert [x.answer for x in judgement.differences] == ["variable span"]
    assert judgement.not_compared[0].endswith("odd, which is in no known format, and not the same")


def test_one_wrong_element_of_millions_is_found(tmp_path):
    source = TIMES + "x = np.ones(3_000_000)\nx[1_234_567] = T[1] - T[0]\nnp.save('x', x)"
    (difference,) = judged(tmp_path, source).differences
    assert difference.answer.endswith("x.npy[1234567]")
    assert (difference.error, difference.count) == (1, 1)


def test_the_signs_of_vectors_are_no_difference_and_hide_none(tmp_path):
    source = dedent("""
        import numpy as np
        rng = np.random.default_rng(1)
        a = rng.normal(size=(9, 9))
        order = slice(None, None, 1 if a.itemsize == 8 else -1)  # which changes only the signs
        u, s, vh = np.linalg.svd(a[:, order].T)
        vectors = np.linalg.eigh((a + a.T)[order, order])[1]
        print(vh, s)
    """)
    assert judged(tmp_path, source).aligned_at[1] == 5
    assert not judged(tmp_path, source + "print(np.exp(40 * s))").agrees


def test_what_a_search_for_marks_needs(tmp_path):
    source = dedent("""
        import sys, numpy as np
        T = float(sys.argv[1]) + np.arange(50.)
        noise = np.random.rand(1000)
        for _ in range(100):
            scaled = noise * 2
        print(T[-1] - T[0], scaled.sum())
    """)
    with lab_of(tmp_path, source, 1.7e9) as lab:
        reference, file = Reference(lab), str((tmp_path / "main.py").resolve())
        assert reference.judge(reference.run(), 1e-3).error == 1
        marked = reference.run(marks={file: {2, 6}})
        assert 0 < reference.judge(marked, 1e-3).error < 1e-6
        assert not reference.judge(marked, 1e-12).agrees
        assert marked.work[file, 2] == (0, 400, 1)
        assert marked.work[file, 5] == (400_000, 0, 100)
        assert marked.used_default_seed
        assert marked.cpu_seconds > 0
        assert reference.chaos(1e-3).agrees
        other = Reference(lab, Setup(arguments=("1",), seed=1))
        assert other.trial.output != reference.trial.output
        assert other.judge(other.run(), 1e-3).agrees


def test_noise_that_swamps_the_solution_counts(tmp_path):
    source = dedent("""
        import numpy as np
        hilbert = 1 / (np.arange(8)[:, None] + np.arange(8) + 1)
        print(abs(np.linalg.solve(hilbert, hilbert.sum(1)) - 1).max())
    """)
    assert not judged(tmp_path, source).agrees


def test_a_residual_in_double_may_have_other_digits(tmp_path):
    source = dedent("""
        import numpy as np
        a = np.random.rand(9, 9) + 9 * np.eye(9)
        b = 1e7 * a[0]
        x = np.linalg.solve(a.astype(float), b)  # npcompat: float64
        print(np.abs(a @ x - b).max())  # npcompat: float64
    """)
    with lab_of(tmp_path, source) as lab:
        reference = Reference(lab)
        assert reference.judge(reference.run(), 1e-3).noise == ["output"]
        assert reference.chaos(1e-3).agrees


def test_chaos_is_no_noise(tmp_path):
    source = dedent("""
        import numpy as np
        np.random.seed(0)
        x = np.random.rand(9)
        for _ in range(200):
            x = 3.9 * x * (1 - x)
        print(x * 1e-12)
    """)
    with lab_of(tmp_path, source) as lab:
        reference = Reference(lab)
        assert not reference.trial.used_default_seed
        assert not reference.chaos(1e-3).agrees
        assert 1e-3 < reference.judge(reference.run(), 1e-3).error < math.inf
