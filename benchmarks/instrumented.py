"""What instrumentation costs on loops over Python numbers and over small arrays."""

import statistics
from typing import Any

import npcompat
from benchmarks.timing import Contender, duration, print_table, race
from npcompat._instrument import compile_source

NUMBER_LIMIT, ARRAY_LIMIT = 1.5, 1.6

# Each source leaves a function `work`, or else is itself the work, at module level.
NUMBERS = {
    "sum of a series": """
def work(n=2000):
    total = 0.0
    for i in range(1, n):
        total += (i % 7) / (i * i) - 0.5 * i
""",
    "oscillator, with parameters": """
def work(x=1.0, v=0.0, dt=0.01, k=2.0):
    t = 0
    while t < 20:
        v -= k * x * dt
        x += v * dt
        t += dt
""",
    "at module level": """
import math
total, step = 0.0, 0.001
for i in range(2000):
    total += math.sin(i * step) * step
""",
    "short inner loop": """
def work(size=30):
    for row in range(size):
        for column in range(size):
            c, z, count = complex(row / size - 1, column / size), 0j, 0
            while abs(z) < 2 and count < 20:
                z = z * z + c
                count += 1
""",
    "calls of a small function": """
def f(x):
    return x * x + 1.0
def work(n=2000, h=0.001):
    total = 0.0
    for i in range(n):
        total += f(i * h) * h
""",
    "recursion": """
def work(n=15):
    return n if n < 2 else work(n - 1) + work(n - 2)
""",
    "items of a list": """
values = [i / 7 for i in range(2000)]
def work():
    total = 0.0
    for value in values:
        total += value * value - 0.5 * value
""",
    "subscripts of lists": """
a = [i / 7 for i in range(2000)]
def work(b=a):
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
""",
    "attributes": """
class Body:
    def __init__(self):
        self.x, self.v = 1.0, 0.0
def work(dt=0.01):
    body = Body()
    for _ in range(2000):
        body.v -= body.x * dt
        body.x += body.v * dt
""",
}
_SMALL = (
    "import numpy as np\nx, y = np.linspace(0, 1, 10), np.ones(10)\ndef work(x=x, y=y, dt=0.01):\n"
)
ARRAYS = {
    name: f"{_SMALL}    for _ in range(200):\n        {line}\n"
    for name, line in {
        "arrays and numbers": "z = 2.0 * x + dt * y - 1",
        "arrays alone": "z = x * y + x - y",
        "in place": "y += dt * x",
        "slices": "y[1:-1] += dt * (x[2:] - x[:-2])",
        "functions": "z = np.sin(x) * np.exp(-y)",
        "methods": "z = (x - x.mean()) / y.sum()",
        "matrix product": "z = x @ y",
        "elements": "y[3] = 0.5 * (x[2] + x[4])",
    }.items()
}


def contender(source: str, instrumented: bool) -> Contender:
    if instrumented:
        code = compile_source(source.encode(), "<benchmark>")
    else:
        code = compile(source, "<benchmark>", "exec")
    names: dict[str, Any] = {}
    scope = npcompat.allow_float64(not instrumented)
    with scope:
        exec(code, names)
    return Contender(names.get("work") or (lambda: exec(code, names)), scope=scope)


def main(argv: list[str]) -> int:
    for title, loops, limit in [
        ("Python numbers", NUMBERS, NUMBER_LIMIT),
        ("10-element arrays", ARRAYS, ARRAY_LIMIT),
    ]:
        rows, ratios = [], []
        for name, source in loops.items():
            best = race(
                {"plain": contender(source, False), "run": contender(source, True)}, rounds=21
            )
            ratios.append(best["run"] / best["plain"])
            rows.append(
                [name, duration(best["plain"]), duration(best["run"]), f"{ratios[-1]:.2f}x"]
            )
        rows.append(["geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}x"])
        print_table([f"{title} (target {limit}x)", "Plain", "Instrumented, off", "Ratio"], rows)
    return 0
