"""Unmodified applications under `npcompat run`, against plain Python.

Each script runs to its end three times, with matplotlib replaced by a stand-in and the global
generators seeded. Its outputs are the NumPy values in its variables when it shows a plot or ends.
"""

import argparse
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.timing import duration, print_table
from conformance.npbench import doubles, is_identical, relative_error

DRIVER = Path(__file__).with_name("_application.py")


def run(script: Path, way: str, task: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result")
        command = [sys.executable, "-B", "-P", DRIVER, way, task, result, script]
        done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
        if not result.exists():
            errors = done.stderr.decode(errors="replace")
            if way != "off":
                sys.exit(f"{script} fails ({way}):\n{errors}")
            return {"failure": errors.strip().rpartition("\n")[2]}
        found: dict[str, Any] = pickle.loads(result.read_bytes())
        return found


def row(script: Path) -> list[str]:
    plain, off, on = (run(script, way, "outputs") for way in ("plain", "off", "on"))
    start = [
        script.name,
        str(len(plain["outputs"])),
        "identical" if is_identical(plain["outputs"], on["outputs"]) else "DIFFERS",
    ]
    if "failure" in off:
        return [*start, f"fails: {off['failure']}", "", duration(plain["seconds"]), "", ""]
    memory = run(script, "off", "memory")["peak"] / run(script, "plain", "memory")["peak"]
    return [
        *start,
        ", ".join(doubles(off["outputs"])) or "none",
        f"{relative_error(plain['outputs'], off['outputs']):.0e}",
        duration(plain["seconds"]),
        f"{plain['seconds'] / off['seconds']:.2f}x",
        f"{memory:.2f}x",
    ]


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks applications", description=__doc__)
    parser.add_argument("scripts", nargs="+", type=Path)
    scripts = [script.resolve() for script in parser.parse_args(argv).scripts]
    rows = [row(script) for script in scripts]
    header = ["Script", "Outputs", "On", "Double when off", "Error", "NumPy", "Speed", "Memory"]
    print_table(header, rows)
    return int(any("DIFFERS" in found for found in rows))
