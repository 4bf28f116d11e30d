"""Reductions on shapes, axes and layouts drawn from a seed, against NumPy's float64."""

import argparse
import math
import statistics
from collections.abc import Callable, Iterator
from typing import Any

import numpy

import npcompat
from benchmarks.timing import Contender, duration, print_table, race

FUNCTIONS = [
    "sum",
    "mean",
    "var",
    "std",
    "max",
    "min",
    "prod",
    "linalg.norm",
    "nansum",
    "nanmean",
    "cumsum",
    "cumprod",
]
# Each makes an array with the given values, laid out in its own way.
LAYOUTS: dict[str, Callable[[Any], Any]] = {
    "C": lambda x: x,
    "Fortran": numpy.asfortranarray,
    "transposed": lambda x: numpy.moveaxis(numpy.moveaxis(x, -1, 0).copy(), 0, -1),
    "reversed": lambda x: x[::-1].copy()[::-1],
    "every second": lambda x: numpy.repeat(x, 2, -1)[..., ::2],
    "cropped": lambda x: numpy.pad(x, 1)[(slice(1, -1),) * x.ndim],
}


def draw_shape(random: numpy.random.Generator, size: float) -> list[int]:
    """Split a size among one to four axes, each at least 2 long."""
    shares = random.dirichlet([0.8] * random.choice([1, 2, 3, 4], p=[0.1, 0.5, 0.3, 0.1]))
    shape = [max(round(size**share), 2) for share in shares]
    longest = shape.index(max(shape))
    shape[longest] = max(round(shape[longest] * size / math.prod(shape)), 2)
    return shape


def draw_cases(seed: int, count: int, sizes: list[float]) -> Iterator[tuple[str, list[int], str]]:
    random = numpy.random.default_rng(seed)
    for number in range(count):
        name = FUNCTIONS[number % len(FUNCTIONS)]
        shape = draw_shape(random, math.exp(random.uniform(*numpy.log(sizes))))
        axis: Any = int(random.integers(len(shape)))
        if random.random() < 0.12:
            axis = None
        elif len(shape) > 2 and not name.startswith("cum") and random.random() < 0.3:
            axis = tuple(sorted(random.choice(len(shape), 2, replace=False).tolist()))
        yield f"np.{name}(x, axis={axis})", shape, str(random.choice(list(LAYOUTS)))


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks reductions", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, default=240)
    parser.add_argument("--sizes", type=float, nargs=2, default=[2e5, 4e6], help="least and most")
    parser.add_argument("--worst", type=int, default=5, help="rows to list")
    options = parser.parse_args(argv)
    random, found = numpy.random.default_rng(0), []
    for call, shape, layout in draw_cases(options.seed, options.cases, options.sizes):
        # Near 1, so that products stay in range.
        values = (1 + random.standard_normal(shape, "float32") / 1000).astype("float32")
        single, double = (LAYOUTS[layout](values.astype(kind)) for kind in ("float32", "float64"))
        ours = Contender(call, {"np": npcompat, "x": single}, npcompat.allow_float64(False))
        theirs = Contender(call, {"np": numpy, "x": double})
        times = race({"ours": ours, "theirs": theirs}, rounds=5, seconds=0.002)
        found.append((times["theirs"] / times["ours"], call, shape, layout, times["theirs"]))

    def summary(title: str, speeds: list[float]) -> list[object]:
        below = sum(speed < 0.9 for speed in speeds) / len(speeds)
        mean = statistics.geometric_mean(speeds)
        return [title, len(speeds), f"{mean:.2f}x", f"{min(speeds):.2f}x", f"{below:.1%}"]

    groups = {name: [row[0] for row in found if f"np.{name}(" in row[1]] for name in FUNCTIONS}
    groups["all"] = [row[0] for row in found]
    print_table(
        ["Function", "Cases", "Mean speed", "Worst", "Below 0.9x"],
        [summary(name, speeds) for name, speeds in groups.items() if speeds],
    )
    print_table(
        ["Slowest", "Shape", "Layout", "NumPy", "Speed"],
        [
            [f"`{call}`", "x".join(map(str, shape)), layout, duration(seconds), f"{speed:.2f}x"]
            for speed, call, shape, layout, seconds in sorted(found)[: options.worst]
        ],
    )
