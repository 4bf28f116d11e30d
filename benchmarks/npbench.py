"""NPBench's array-bound kernels under `npcompat run`, and under the recording of `compare`."""

import argparse
import statistics
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from benchmarks.timing import duration, print_table
from conformance.npbench import KERNELS, NPCOMPAT, kernel_names, run_kernels
from npcompat._compare.job import Job
from npcompat._compare.launching import Launcher
from npcompat._instrument.runner import Program

# A kernel is array-bound if, at the smallest preset, a line takes NumPy this long on average.
SECONDS_PER_LINE = 10e-6


def recording_cost(checkout: Path, preset: str, name: str) -> float:
    """Return the time of a recorded float64 run over that of plain Python, set-up included."""
    program = Program(str(KERNELS), (str(checkout), preset, "run", "", name))
    with tempfile.TemporaryDirectory() as folder, closing(Launcher(Path(folder))) as launcher:
        job = Job(program, (), Path(folder, "record"))
        times = [
            [launcher.run(replace(job, records=x), name).seconds for x in (True, False)]
            for _ in range(2)
        ]
    recorded, plain = map(min, zip(*times, strict=True))
    return recorded / plain


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks npbench", description=__doc__)
    parser.add_argument("checkout", type=Path, help="a checkout of github.com/spcl/npbench")
    parser.add_argument("--preset", default="M", choices=["S", "M", "L"])
    parser.add_argument("--only", nargs="+", metavar="KERNEL")
    parser.add_argument("--recording", action="store_true", help="time the recording instead")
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
        if options.recording:
            ratios.append([recording_cost(checkout, preset, name)])
            times = []
        else:
            plain = run_kernels(checkout, [name], "cost", preset=preset)[name]
            off = run_kernels(checkout, [name], "cost", (*NPCOMPAT, "run"), False, preset)[name]
            ratios.append([plain["seconds"] / off["seconds"], off["peak"] / plain["peak"]])
            times = [duration(plain["seconds"])]
        rows.append([name, *(f"{x:.2f}x" for x in ratios[-1]), *times])
    means = [f"{statistics.geometric_mean(column):.2f}x" for column in zip(*ratios, strict=True)]
    header = ["Recorded over plain"] if options.recording else ["Speed", "Memory", "NumPy"]
    print_table(["Kernel", *header], [*rows, ["geometric mean", *means]])
    return 0
