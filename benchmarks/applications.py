"""Whole programs under `npcompat run` against plain Python, by the clock from start to exit.

Each argument is a script with its own arguments. Plots are left out, by a matplotlib that does
nothing. The runs are interleaved, after one that warms the caches, and the best of each counts.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import duration, print_table

NO_PLOTS = """
import sys

class Nothing:
    __path__, __spec__ = [], None
    def __call__(self, *args, **kwargs): return self
    def __iter__(self): return iter((self, self))
    __getattr__ = __getitem__ = __setitem__ = __call__

for name in ("matplotlib", "matplotlib.pyplot", "matplotlib.cm", "cmasher"):
    sys.modules[name] = Nothing()
"""
RUN = ["-m", "npcompat", "run"]
# `run` leaves the allocator alone if the user has set any of its options, even to the default.
WAYS = {
    "python": ([], {}),
    "run": (RUN, {}),
    "default allocator": (RUN, {"GLIBC_TUNABLES": "glibc.malloc.perturb=0"}),
}


def measure(words: list[str], environment: dict[str, str], folder: str) -> tuple[float, int]:
    """Return the seconds that a command takes, and its peak resident memory."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            words,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        if status:
            output.seek(0)
            sys.exit(f"{shlex.join(words)} fails:\n{output.read().decode(errors='replace')}")
    return seconds, usage.ru_maxrss


def race_program(command: str, rounds: int) -> dict[str, tuple[float, int]]:
    script, *arguments = shlex.split(command)
    found: dict[str, list[tuple[float, int]]] = {way: [] for way in WAYS}
    with tempfile.TemporaryDirectory() as folder:
        for name in ("matplotlib", "cmasher"):
            Path(folder, f"{name}.py").write_text(NO_PLOTS)
        path = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
        shared = os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": ""}
        for way in ["run", *[*WAYS] * rounds]:
            prefix, names = WAYS[way]
            words = [sys.executable, *prefix, str(Path(script).resolve()), *arguments]
            found[way].append(measure(words, shared | names, folder))
    return {way: min(runs[-rounds:]) for way, runs in found.items()}


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks applications", description=__doc__)
    parser.add_argument("commands", nargs="+", metavar='"SCRIPT [ARGS]"')
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args(argv)
    rows, columns = [], []
    for command in options.commands:
        found = race_program(command, options.rounds)
        (plain, plain_peak), (ours, peak), (untuned, _) = found.values()
        columns.append([plain / ours, plain / untuned, untuned / ours, peak / plain_peak])
        script, *arguments = shlex.split(command)
        name = shlex.join([Path(script).stem, *arguments])
        rows.append([f"`{name}`", duration(plain), *(f"{ratio:.2f}x" for ratio in columns[-1])])
    means = [statistics.geometric_mean(column) for column in zip(*columns, strict=True)]
    rows.append(["geometric mean", "", *(f"{mean:.2f}x" for mean in means)])
    print_table(
        ["Program", "NumPy", "Speed", "From float32", "From the allocator", "Peak memory"], rows
    )
