"""Does float32 pay? Off, against NumPy's float64 on the same source, with the peers beside it.

PyTorch and JAX are included if they are installed. Every library gets the cores that this
process may use, so `taskset` gives all of them the same thread count.
"""

import argparse
import importlib.util
import os
import statistics
import subprocess
import sys
from contextlib import nullcontext
from typing import Any

import numpy

import npcompat
from benchmarks.timing import Contender, duration, print_table, race
from benchmarks.workloads import WORKLOADS, Workload, inputs

# Longer than the threads of OpenBLAS spin after their work.
PAUSE = 0.0 if os.environ.get("OMP_NUM_THREADS") == "1" else 0.15
TITLES = {"off": "npcompat, off", "numpy32": "NumPy float32", "torch": "PyTorch", "jax": "JAX"}


def contender(library: str, workload: Workload, size: int) -> Contender:
    code = workload.spelling(library)
    names = inputs(workload.source, size, "float64" if library == "numpy64" else "float32")
    np: Any = npcompat if library == "off" else numpy
    names["rng"] = np.random.default_rng(0)
    arrays = [name for name, value in names.items() if isinstance(value, numpy.ndarray)]
    if library == "torch":
        import torch as np

        names |= {name: np.from_numpy(names[name]) for name in arrays}
    elif library == "jax":
        import jax
        import jax.numpy as np

        names |= {name: np.asarray(names[name]) for name in arrays}
        names |= {"jax": jax, "key": jax.random.key(0)}
        code = f"{code}.block_until_ready()"
    scope = npcompat.allow_float64(False) if library == "off" else nullcontext()
    return Contender(code, names | {"np": np}, scope)


def result_of(runner: Contender) -> Any:
    with runner.scope:
        return eval(str(runner.code), runner.names)


def error(result: Any, exact: Any) -> float:
    """Return the largest error, relative to the largest value."""
    return float(numpy.abs(numpy.asarray(result) - exact).max() / numpy.abs(exact).max())


def peak_memory(library: str, workload: Workload, size: int) -> int:
    """Return the resident memory that the inputs and one call add to a fresh process.

    Measured from outside Python's allocator, so that LAPACK's and the FFT's work space count.
    """
    code = f"from benchmarks.float32 import *; grow({library!r}, {workload!r}, {size})"
    return int(subprocess.check_output([sys.executable, "-c", code]))


def grow(library: str, workload: Workload, size: int) -> None:
    result_of(contender(library, workload, 2**16))  # loads the code that the call needs
    before = _status("VmRSS")
    result_of(contender(library, workload, size))
    print(_status("VmHWM") - before)


def _status(field: str) -> int:
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith(field))


def large(libraries: list[str], size: int) -> dict[str, dict[str, float]]:
    rows, speeds, memories = [], {}, []
    for workload in WORKLOADS:
        runners = {name: contender(name, workload, size) for name in ["numpy64", *libraries]}
        exact = result_of(runners["numpy64"])
        errors = {
            name: "other numbers"
            if workload.group == "random" and name != "off"
            else f"{error(result_of(runners[name]), exact):.0e}".replace("e-0", "e-").removesuffix(
                "e+00"
            )
            for name in libraries
        }
        times = race(runners, rounds=5, seconds=0.04, pause=PAUSE)
        speeds[workload.source] = {name: times["numpy64"] / times[name] for name in libraries}
        row = [f"`{workload.source}`", duration(times["numpy64"])]
        row += [f"{speeds[workload.source][name]:.2f}x ({errors[name]})" for name in libraries]
        if sys.platform == "linux":
            ours, theirs = (peak_memory(name, workload, size) for name in ("off", "numpy64"))
            memories.append(ours / theirs)
            row.append(f"{ours / theirs:.2f}x")
        rows.append(row)
    columns = [[speed[name] for speed in speeds.values()] for name in libraries]
    means = [statistics.geometric_mean(column) for column in [*columns, memories] if column]
    rows.append(["geometric mean", "", *(f"{mean:.2f}x" for mean in means)])
    header = [f"{size:,} elements", "NumPy float64", *(TITLES[name] for name in libraries)]
    print_table(header + ["Memory, off"] * bool(memories), rows)
    return speeds


def small(peers: list[str]) -> None:
    """On small arrays the cost of a call is all there is."""
    ratios: dict[str, dict[str, float]] = {peer: {} for peer in peers}
    for workload in WORKLOADS:
        times = race({name: contender(name, workload, 16) for name in ["off", *peers]})
        for peer in peers:
            ratios[peer][workload.source] = times[peer] / times["off"]
    rows = []
    for peer, found in ratios.items():
        worst = min(found, key=found.__getitem__)
        mean = statistics.geometric_mean(found.values())
        rows.append([TITLES[peer], f"{mean:.2f}x", f"{found[worst]:.2f}x, `{worst}`"])
    print_table(["Our speed on 16 elements, against", "Geometric mean", "Worst"], rows)


def scaling(size: int) -> None:
    growth = {
        w.source: peak_memory("off", w, 10 * size) / peak_memory("off", w, size) for w in WORKLOADS
    }
    worst = max(growth, key=growth.__getitem__)
    print(f"Ten times the size takes at most {growth[worst]:.1f}x the memory (`{worst}`).\n")


def chart(speeds: dict[str, dict[str, float]], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 7), layout="constrained")
    axes = figure.subplots()
    axes.axvline(1, color="0.4", linewidth=1)
    for library, marker in zip(next(iter(speeds.values())), "ox^s", strict=False):
        style = {"s": 55, "zorder": 3} if library == "off" else {"s": 22, "alpha": 0.7}
        found = [speed[library] for speed in speeds.values()]
        axes.scatter(found, list(speeds), marker=marker, label=TITLES[library], **style)
    ticks = [1 / 32, 1 / 8, 0.5, 1, 2, 4, 8, 16]
    axes.set(xscale="log", xlabel="Speed relative to NumPy's float64 (further right is faster)")
    limits = axes.get_xlim()
    axes.set_xticks(ticks, [f"{tick:.2g}x" for tick in ticks])
    axes.set_xlim(limits)
    axes.minorticks_off()
    axes.invert_yaxis()
    axes.grid(alpha=0.25)
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=110)


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks float32", description=__doc__)
    parser.add_argument("--size", type=int, default=4_000_000, help="elements in an array")
    parser.add_argument("--chart", metavar="FILE", help="draw the speeds; needs matplotlib")
    parser.add_argument("--scaling", action="store_true", help="also check ten times the size")
    options = parser.parse_args(argv)
    peers = ["numpy32", *filter(importlib.util.find_spec, ["torch", "jax"])]
    speeds = large(["off", *peers], options.size)
    small(peers)
    if options.scaling:
        scaling(options.size // 2)
    if options.chart:
        chart(speeds, options.chart)
