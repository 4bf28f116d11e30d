"""`npcompat compare`'s verdicts beside a direct comparison of two runs' outputs, and its cost.

The direct comparison shares no code with `compare`. It excuses neither clocks nor noise, so where
the two disagree, read the numbers that it shows. Each script runs in a copy of its folder.
"""

import argparse
import json
import math
import os
import pickle
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy

from benchmarks.timing import duration, print_table
from conformance.npbench import KERNELS, NPCOMPAT, RTOL, kernel_names, relative_error

FIGURES = Path(__file__).with_name("_figures.py")
NUMBER = re.compile(r"(?<![\w.])[-+]?(?:\d+\.?\d*(?:e[-+]?\d+)?|nan|inf)")


def run(folder: Path, *words: object) -> tuple[subprocess.CompletedProcess[str], float]:
    """Return what Python does with these arguments, and the CPU seconds of all its processes."""
    environment = os.environ | {"MPLBACKEND": "Agg", "PYTHONHASHSEED": "0"}
    before = sum(os.times()[2:4])
    command = [sys.executable, *map(str, words)]
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, input=""
    )
    return done, sum(os.times()[2:4]) - before


def outputs(source: Path, words: list[object], prefix: tuple[str, ...]) -> dict[str, object] | None:
    """Return the text that a run prints and writes, and the arrays that it saves and plots."""
    with tempfile.TemporaryDirectory() as top:
        folder = Path(shutil.copytree(source, Path(top, "work")))
        before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
        done, _ = run(folder, *prefix, FIGURES, Path(top, "figures"), *words)
        if done.returncode:
            return None
        found = {"printed": done.stdout.replace(top, "")}
        found["plotted"] = dict(enumerate(pickle.loads(Path(top, "figures").read_bytes())))
        for path in folder.iterdir():
            if path.is_file() and before.get(path) != path.stat().st_mtime_ns:
                data = path.read_bytes()
                if data.startswith(b"\x80"):
                    found[path.name] = pickle.loads(data)
                elif data.isascii() and path.suffix not in (".eps", ".svg"):
                    found[path.name] = data.decode()
        return found


def text_error(double: str, single: str, is_file: bool) -> tuple[float, str]:
    ours, theirs = (NUMBER.findall(text) for text in (double, single))
    if len(ours) != len(theirs):
        return math.inf, f"{len(ours)} numbers, {len(theirs)}"
    floor = max((abs(float(x)) for x in ours), default=0) if is_file else 0
    worst = 0.0, ""
    for a, b in zip(ours, theirs, strict=True):
        digits, _, exponent = a.partition(".")[2].partition("e")
        unit = 10.0 ** (int(exponent or 0) - len(digits)) if digits else 0
        if a != b and not (gap := abs(float(a) - float(b))) <= 1.5 * unit:
            is_exact = a.isdigit() and b.isdigit()
            scale = max(abs(float(a)), floor)
            error = gap / scale if scale and gap < math.inf and not is_exact else math.inf
            worst = max(worst, (error, f"{a}, {b}"))
    return worst


def direct_error(double: dict[str, object], single: dict[str, object] | None) -> tuple[float, str]:
    if single is None or single.keys() != double.keys():
        return math.inf, "fails"
    errors = []
    for name, ours in double.items():
        if isinstance(ours, str):
            error, numbers = text_error(ours, single[name], name != "printed")
            errors.append((error, f"{name}: {numbers}"))
        else:
            with numpy.errstate(all="ignore"):
                is_alike = ours.keys() == single[name].keys()
                is_alike = is_alike and all(
                    numpy.array_equal(x, single[name][key])
                    for key, x in ours.items()
                    if name != "plotted" and numpy.asarray(x).dtype.kind in "biu"
                )
                errors.append((relative_error(ours, single[name]) if is_alike else math.inf, name))
    return max(errors)


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks verdicts", description=__doc__)
    parser.add_argument("scripts", nargs="*", type=Path, metavar="SCRIPT")
    parser.add_argument("--npbench", type=Path, metavar="CHECKOUT", help="add NPBench's kernels")
    parser.add_argument("--preset", default="S", choices=["S", "M", "L"])
    parser.add_argument("--only", nargs="+", metavar="KERNEL")
    options = parser.parse_args(argv)
    programs = {path.stem: (path.parent, [path.name]) for path in options.scripts}
    rows, costs = [], {"agree": [], "departs": []}
    with tempfile.TemporaryDirectory() as top:
        if checkout := options.npbench and options.npbench.resolve():
            folder = Path(shutil.copy(KERNELS, tempfile.mkdtemp(dir=top))).parent
            for name in options.only or kernel_names(checkout):
                words = [KERNELS.name, checkout, options.preset, "outputs", ".", name]
                programs[name] = folder, words
        for name, (source, words) in programs.items():
            if (double := outputs(source, words, ())) is None:
                print(f"{name} fails under NumPy", file=sys.stderr)
                continue
            error, where = direct_error(double, outputs(source, words, (*NPCOMPAT, "run")))
            folder = Path(shutil.copytree(source, Path(top, name)))
            done, seconds = run(folder, *NPCOMPAT, "compare", "--json", *words)
            plain = run(folder, *words)[1]
            verdict = json.loads(done.stdout)["verdict"]
            costs.setdefault(verdict, []).append(seconds / plain)
            note = "" if (verdict == "agree") == (error <= RTOL) else f"DISAGREE {where}"
            rows.append(
                [name, f"{error:.1e}", verdict, duration(plain), f"{seconds / plain:.1f}x", note]
            )
            print(*rows[-1], file=sys.stderr, flush=True)
    print_table(["Program", "Direct error", "Verdict", "Plain run", "compare", ""], rows)
    for verdict, ratios in costs.items():
        if ratios:
            spread = f"{statistics.median(ratios):.1f}x ({min(ratios):.1f}x to {max(ratios):.1f}x)"
            print(f"{verdict}: {len(ratios)} programs, median {spread}")
    return 0
