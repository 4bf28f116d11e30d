"""What instrumentation costs: `python -m benchmarks instrumented [PART ...]`.

The parts are `loops`, `start`, `rewriting`, `memory` and `language`. Whole processes are timed by
the processor time that they use, which a busy machine disturbs less than it does the clock.
"""

import importlib.util
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy

import npcompat
from benchmarks._loop_sources import ARRAYS, NUMBERS, PROGRAMS
from benchmarks.timing import Contender, duration, peak_bytes, print_table, race
from npcompat._instrument import compile_source

WARM_LIMIT, LINE_SECONDS, LINE_BYTES = 1.3, 0.2e-3, 20e3

STARTS = [("networkx", "networkx"), ("scipy.signal", "scipy.signal"), ("scipy.signal", "scipy")]
COMPILE = "import npcompat._instrument as x; x.compile_source(open('long.py', 'rb').read(), 'f')"
EXPRESSIONS = [
    "((x * 2 + 1) * 0.3 - h) / 7",
    "h * (x[1:] - x[:-1]) / h**2",
    "-np.sqrt(x * x + y * y) * 0.5 + 1",
    "abs(x - y) ** 2 / (1 + x)",
]
# Its integers do not shrink, so it has no target.
WITH_INTEGERS = "np.arange(x.size) * h + x"
LANGUAGE_TESTS = """grammar scope generators augassign patma asyncgen binop call class compare
coroutines decorators descr dictcomps enum except_star exceptions fstring genexps global listcomps
metaclass named_expressions raise richcmp setcomps super type_annotations type_params unary
unpack_ex with yield_from"""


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


def loops() -> bool:
    kinds = {"Python numbers": NUMBERS, "10-element arrays": ARRAYS, "Whole programs": PROGRAMS}
    for title, sources in kinds.items():
        rows, ratios = [], []
        for name, source in sources.items():
            if "scipy" in source and not importlib.util.find_spec("scipy"):
                continue
            best = race(
                {"plain": contender(source, False), "run": contender(source, True)}, rounds=21
            )
            ratios.append(best["run"] / best["plain"])
            rows.append(
                [name, duration(best["plain"]), duration(best["run"]), f"{ratios[-1]:.2f}x"]
            )
        rows.append(["geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}x"])
        print_table([title, "Plain", "Instrumented, off", "Ratio"], rows)
    return True


def usage(folder: str, *arguments: str) -> tuple[float, int]:
    """Run Python with its caches in `folder`; return its seconds and its peak resident bytes."""
    environment = os.environ | {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, env=environment)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def start() -> bool:
    rows, ratios = [], []
    for imported, package in STARTS:
        if importlib.util.find_spec(package.partition(".")[0]) is None:
            print(f"{package} is not installed")
            continue
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "main.py").write_text(f"import numpy, {imported}")
            run = ["-m", "npcompat", "run", "--package", package, "main.py"]
            usage(folder, *run[:3], "main.py")  # fills the ordinary caches
            cold = usage(folder, *run)[0]
            times = [(usage(folder, "main.py")[0], usage(folder, *run)[0]) for _ in range(9)]
        plain, warm = map(min, zip(*times, strict=True))
        ratios.append(warm / plain)
        rows.append([imported, package, *map(duration, (plain, cold, warm)), f"{ratios[-1]:.2f}x"])
    print_table(["Import, after NumPy", "Instrumented", "Plain", "Cold", "Warm", "Ratio"], rows)
    return all(ratio <= WARM_LIMIT for ratio in ratios)


def real_code(lines: int) -> str:
    """Return one module made of whole files of NumPy's, of about so many lines."""
    text = ""
    for path in sorted(Path(numpy.__file__).parent.rglob("*.py")):
        source = path.read_text(encoding="utf-8")
        fits = text.count("\n") + source.count("\n") <= lines
        if fits and "__future__" not in source and not {"tests", "distutils"} & {*path.parts}:
            text += source + "\n"
    return text


def arithmetic(lines: int) -> str:
    return "def f(x0, a, b):\n" + "".join(
        f"    x{k + 1} = x{k} * b + 1 * a\n" for k in range(lines)
    )


def rewriting() -> bool:
    """Time a first load of one long file, less the cost of a process that loads an empty one."""
    rows, passed = [], True
    with tempfile.TemporaryDirectory() as folder:

        def cost(source: str) -> tuple[float, int]:
            Path(folder, "long.py").write_text(source, encoding="utf-8")
            return min(usage(folder, "-W", "ignore", "-c", COMPILE) for _ in range(3))

        idle = cost("")
        for make in (real_code, arithmetic):
            for wanted in (5_000, 15_000, 50_000):
                lines = (source := make(wanted)).count("\n")
                seconds, peak = (x - y for x, y in zip(cost(source), idle, strict=True))
                per_line = [duration(seconds / lines), f"{peak / lines / 1e3:.1f} kB"]
                rows.append([make.__name__, lines, duration(seconds), *per_line])
                if make is real_code:
                    passed &= seconds / lines <= LINE_SECONDS and peak / lines <= LINE_BYTES
    print_table(["Source", "Lines", "Time", "Time a line", "Memory a line"], rows)
    return passed


def memory() -> bool:
    def peak(expression: str, compiler: Callable[..., Any], allow: bool) -> int:
        source = f"import numpy as np\ndef f(x, y, h):\n    return {expression}".encode()
        exec(compiler(source, "<benchmark>"), names := dict[str, Any]())
        with npcompat.allow_float64(allow):
            x, y = npcompat.linspace(1, 2, 2_000_000), npcompat.ones(2_000_000)
            names["f"](x, y, 0.1)
            return peak_bytes(lambda: names["f"](x, y, 0.1))

    rows, passed = [], True
    for expression in [*EXPRESSIONS, WITH_INTEGERS]:
        plain = peak(expression, lambda *source: compile(*source, "exec"), True)
        on, off = (peak(expression, compile_source, allow) / plain for allow in (True, False))
        rows.append([f"`{expression}`", f"{plain / 1e6:.0f} MB", f"{on:.2f}x", f"{off:.2f}x"])
        passed &= on < 1.02 and (off < 0.52 or expression == WITH_INTEGERS)
    print_table(["Peak memory", "NumPy", "On", "Off"], rows)
    return passed


def language() -> bool:
    """Run CPython's own tests of the language, instrumented, if this Python ships them."""
    names = [f"test_{name}" for name in LANGUAGE_TESTS.split()]
    try:
        names = [name for name in names if importlib.util.find_spec(f"test.{name}")]
    except ModuleNotFoundError:
        names = []
    if not names:
        print("This Python ships no tests of its own.\n")
        return True
    packages = [f"--package=test.{name}" for name in names]
    rows = []
    for title, start in [("plain", []), ("instrumented", ["-m", "npcompat", "run", *packages])]:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-B", *start, "-m", "test", "-W", *names]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        total = re.findall(r"Total tests: (.*)", done.stdout) or ["did not finish"]
        failed = re.findall(r"^(?:FAIL|ERROR): (\w+)", done.stdout + done.stderr, re.MULTILINE)
        rows.append([title, len(names), total[0], done.returncode, " ".join(sorted({*failed}))])
    print_table(["CPython's tests", "Files", "Tests", "Status", "Failed"], rows)
    return rows[0][3:] == rows[1][3:]


PARTS = {part.__name__: part for part in (loops, start, rewriting, memory, language)}


def main(argv: list[str]) -> int:
    if not PARTS.keys() >= {*argv}:
        print(f"the parts are: {', '.join(PARTS)}", file=sys.stderr)
        return 2
    missed = [name for name in argv or PARTS if not PARTS[name]()]
    if missed:
        print(f"Targets were missed in: {', '.join(missed)}")
    return int(bool(missed))
