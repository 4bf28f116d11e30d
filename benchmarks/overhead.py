"""What the switch costs: dtype queries, small calls, large calls and the import, beside NumPy."""

import os
import statistics
import subprocess
import sys
import tempfile

import numpy

import npcompat
from benchmarks.timing import Contender, duration, print_table, race

QUERIES = {
    "dtype": """result_type(f8, i1); promote_types(f4, i1); can_cast(f4, f8)
        issubdtype(f4, floating); isdtype(f4, "real floating"); iinfo(i1); finfo(f4)""",
    "class": """result_type(float32, int8); promote_types(float32, int8); can_cast(int8, float32)
        issubdtype(float32, floating); isdtype(float32, "real floating"); iinfo(int8)
        finfo(float32)""",
    "array": "result_type(x, k); result_type(x, 1.0); can_cast(x, f4)",
}
CALLS = """add(x, x); multiply(x, 2.0); sin(x); sqrt(k); sum(x); mean(x); std(x); max(x); cumsum(x)
dot(x, x); sort(x); clip(x, 0, 1); where(b, x, x); concatenate([x, x]); reshape(x, (2, -1))
linalg.norm(x); linspace(0, 1, n); random.rand(n); zeros(n); ones(n); array(x); asarray(x)"""


def statements(text: str) -> list[str]:
    return [statement.strip() for statement in text.replace("\n", ";").split(";")]


def names(np: object, size: int, dtype: str) -> dict[str, object]:
    x = numpy.random.default_rng(0).random(size).astype(dtype)
    given = {name: numpy.dtype(name) for name in ("f4", "f8", "i1")}
    given |= {name: getattr(numpy, name) for name in ("float32", "int8", "floating")}
    return given | {"np": np, "x": x, "k": numpy.arange(size), "b": x > 0.5, "n": size}


def timed(statement: str, size: int) -> dict[str, float]:
    """Time NumPy and both policies; off, the program's own array is float32."""
    code, wide = f"np.{statement}", names(numpy, size, "f8")
    return race(
        {
            "numpy": Contender(code, wide),
            "on": Contender(code, wide | {"np": npcompat}),
            "off": Contender(code, names(npcompat, size, "f4"), npcompat.allow_float64(False)),
        },
        rounds=25,
        seconds=0.002,
    )


def dtype_queries() -> None:
    rows, speedups = [], []
    for kind, text in QUERIES.items():
        for statement in statements(text):
            times = timed(statement, 10)
            ratios = [times["numpy"] / times[policy] for policy in ("on", "off")]
            speedups.append(ratios)
            rows.append([f"`{statement}`", kind, duration(times["numpy"]), *_times(ratios)])
    rows.append(["geometric mean", "", "", *_times(_means(speedups))])
    print_table(["Query", "Arguments", "NumPy", "Speed, on", "Speed, off"], rows)


def calls() -> None:
    rows, costs = [], []
    for statement in statements(CALLS):
        small, large = timed(statement, 10), timed(statement, 10**6)
        ratios = [t[policy] / t["numpy"] for t in (small, large) for policy in ("on", "off")]
        # A view takes no longer for a large array, so it says nothing about large ones.
        is_view = large["numpy"] < 1e-5
        costs.append([*ratios[:2], *([None, None] if is_view else ratios[2:])])
        rows.append([f"`{statement}`", duration(small["numpy"]), *_times(costs[-1])])
    rows.append(["geometric mean", "", *_times(_means(costs))])
    header = ["Call", "NumPy, 10", "Time, 10, on", "10, off", "10⁶, on", "10⁶, off"]
    print_table(header, rows)


def import_time() -> None:
    code = """
import time, numpy
start = time.perf_counter()
import npcompat
imported = time.perf_counter()
npcompat.zeros(1)
print(imported - start, time.perf_counter() - start)
"""
    with tempfile.TemporaryDirectory() as cache:
        # With bytecode cached, as it is in an installed package.
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
        runs = [
            subprocess.check_output([sys.executable, "-c", code], env=environment).split()
            for _ in range(9)
        ]
    bare, used = (min(map(float, column)) for column in zip(*runs, strict=True))
    print(f"Import beyond NumPy's: {duration(bare)}; with the first call: {duration(used)}\n")


def _means(rows: list[list[float]]) -> list[float]:
    return [statistics.geometric_mean(filter(None, column)) for column in zip(*rows, strict=True)]


def _times(ratios: list[float]) -> list[str]:
    return ["" if ratio is None else f"{ratio:.2f}x" for ratio in ratios]


def main(argv: list[str]) -> None:
    dtype_queries()
    calls()
    import_time()
