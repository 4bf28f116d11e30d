"""Check NPBench's NumPy kernels, at the smallest preset, against NumPy itself.

They run with only their imports changed, and unmodified under `npcompat run`, with float64 on and
off.
"""

import argparse
import math
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy

from conformance.tables import print_table

KERNELS = Path(__file__).with_name("npbench_kernels.py")
NPCOMPAT = ("-m", "npcompat")
RTOL = 1e-3


def kernel_names(checkout: Path) -> list[str]:
    names = sorted(path.stem for path in checkout.glob("bench_info/*.json"))
    if not names:
        sys.exit(f"{checkout} is not a checkout of NPBench: it has no bench_info/*.json")
    return names


def run_kernels(
    checkout: Path,
    names: Sequence[str],
    task: str,
    prefix: Sequence[str] = (),
    allow_float64: bool = True,
    preset: str = "S",
) -> dict[str, Any]:
    """Return each kernel's answer to `task`, or the text of its error."""
    environment = {**os.environ, "NPCOMPAT_ALLOW_FLOAT64": str(int(allow_float64))}
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-B", *prefix, KERNELS, checkout, preset, task, folder, *names]
        subprocess.run(list(map(str, command)), env=environment, check=True)
        return {name: pickle.loads(Path(folder, name).read_bytes()) for name in names}


def with_imports_changed(checkout: Path, copy: Path) -> Path:
    for folder in ("bench_info", "npbench/benchmarks"):
        shutil.copytree(checkout / folder, copy / folder)
    for path in copy.rglob("*.py"):
        text = re.sub(rb"(?m)^(\s*(?:import|from) )numpy\b", rb"\1npcompat", path.read_bytes())
        path.write_bytes(text)
    return copy


def is_identical(theirs: Any, ours: Any) -> bool:
    if isinstance(ours, str) or theirs.keys() != ours.keys():
        return False
    pairs = [(numpy.asarray(theirs[key]), numpy.asarray(ours[key])) for key in theirs]
    return all((a.dtype, a.shape, a.tobytes()) == (b.dtype, b.shape, b.tobytes()) for a, b in pairs)


def doubles(outputs: dict[str, Any]) -> list[str]:
    return [
        key
        for key, value in outputs.items()
        if str(getattr(value, "dtype", "")) in ("float64", "complex128")
    ]


def relative_error(theirs: dict[str, Any], ours: dict[str, Any]) -> float:
    """Return the largest error of any output, as a share of that output's largest element."""
    errors = [0.0]
    for key in theirs.keys() & ours.keys():
        a, b = (numpy.asarray(outputs[key]).astype(complex) for outputs in (theirs, ours))
        finite = numpy.isfinite(a)
        if a.shape != b.shape or (finite != numpy.isfinite(b)).any():
            return math.inf
        if error := abs(a[finite] - b[finite]).max(initial=0):
            errors.append(error / (abs(a[finite]).max() or math.ulp(0)))
    return max(errors)


def describe_off(theirs: dict[str, Any], ours: Any) -> str:
    if isinstance(ours, str):
        return "FAILS: " + ours.splitlines()[-1]
    if theirs.keys() - ours.keys():
        return "LOSES A WRITE"
    return "double" if doubles(ours) else "single"


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m conformance.npbench", description=__doc__)
    parser.add_argument("checkout", type=Path, help="a checkout of github.com/spcl/npbench")
    parser.add_argument("--only", nargs="+", metavar="KERNEL", help="check these kernels alone")
    options = parser.parse_args(argv)
    checkout = options.checkout.resolve()
    names = kernel_names(checkout)
    if unknown := set(options.only or ()) - set(names):
        parser.error(f"no such kernel: {', '.join(sorted(unknown))}")
    names = options.only or names

    reference = run_kernels(checkout, names, "outputs")
    if broken := [f"{name}: {x}" for name, x in reference.items() if isinstance(x, str)]:
        sys.exit("These kernels fail under NumPy itself:\n" + "\n".join(broken))
    columns: dict[str, dict[str, str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        changed = with_imports_changed(checkout, Path(folder))
        for way, source, prefix in [("import", changed, ()), ("run", checkout, (*NPCOMPAT, "run"))]:
            on, off = (run_kernels(source, names, "outputs", prefix, x) for x in (True, False))
            columns[f"{way}, on"] = {
                name: "identical" if is_identical(reference[name], on[name]) else "DIFFERS"
                for name in names
            }
            columns[f"{way}, off"] = {
                name: describe_off(reference[name], off[name]) for name in names
            }
    errors = {
        name: math.inf if isinstance(off[name], str) else relative_error(reference[name], off[name])
        for name in names
    }
    print_table(
        ["Kernel", *columns, "Error under run"],
        [[name, *(x[name] for x in columns.values()), f"{errors[name]:.1e}"] for name in names],
    )
    for heading, column in columns.items():
        print(f"{heading}:", ", ".join(f"{n} {x}" for x, n in Counter(column.values()).items()))
    # Without instrumentation, operators may bring double back.
    outcomes = {x for column in columns.values() for x in column.values()}
    is_right = outcomes <= {"identical", "single", "double"}
    return int(not is_right or "double" in columns["run, off"].values())


if __name__ == "__main__":
    sys.exit(main())
