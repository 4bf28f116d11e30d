"""NPBench's array-bound kernels under `npcompat run`."""

import argparse
import statistics
from pathlib import Path

from benchmarks.timing import duration, print_table
from conformance.npbench import NPCOMPAT, kernel_names, run_kernels

# A kernel is array-bound if, at the smallest preset, a line takes NumPy this long on average.
SECONDS_PER_LINE = 10e-6


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks npbench", description=__doc__)
    parser.add_argument("checkout", type=Path, help="a checkout of github.com/spcl/npbench")
    parser.add_argument("--preset", default="M", choices=["S", "M", "L"])
    parser.add_argument("--only", nargs="+", metavar="KERNEL")
    options = parser.parse_args(argv)
    checkout, preset = options.checkout.resolve(), options.preset
    grains = run_kernels(checkout, options.only or kernel_names(checkout), "grain")
    names = [
        name
        for name, grain in grains.items()
        if grain["double"] and grain["seconds_per_line"] >= SECONDS_PER_LINE
    ]
    rows: list[list[str]] = []
    ratios: list[list[float]] = []
    for name in names:
        plain = run_kernels(checkout, [name], "cost", preset=preset)[name]
        off = run_kernels(checkout, [name], "cost", (*NPCOMPAT, "run"), False, preset)[name]
        ratios.append([plain["seconds"] / off["seconds"], off["peak"] / plain["peak"]])
        rows.append([name, *(f"{x:.2f}x" for x in ratios[-1]), duration(plain["seconds"])])
    means = [f"{statistics.geometric_mean(column):.2f}x" for column in zip(*ratios, strict=True)]
    print_table(["Kernel", "Speed", "Memory", "NumPy"], [*rows, ["geometric mean", *means]])
    return 0
