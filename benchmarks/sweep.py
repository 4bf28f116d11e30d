"""Every wrapped function on small and large inputs: the worst times against NumPy's float64."""

import argparse
import statistics
import warnings

import numpy

import npcompat
from benchmarks.timing import Contender, duration, print_table, race
from conformance.calls import CALLS, SMALL_ONLY, names_for

# A call that is quicker than this on a million elements never looks at them.
TOUCHES_DATA = 1e-4


def contender(np: object, expression: str, size: int, dtype: str, allow: bool) -> Contender:
    names, scope = names_for(np, size, dtype), npcompat.allow_float64(allow)
    with scope:
        eval(expression, {"numpy": numpy}, names)  # makes the arrays that it uses
    return Contender(expression, dict(names), scope)


def report(title: str, found: dict[str, tuple[float, float]], worst: int) -> None:
    ratios = [ratio for ratio, _ in found.values()]
    print(f"{title}: {len(ratios)} calls, geometric mean {statistics.geometric_mean(ratios):.2f}x")
    rows = sorted(found.items(), key=lambda item: -item[1][0])[:worst]
    print_table(
        ["Call", "NumPy", "Our time"],
        [[f"`{call}`", duration(seconds), f"{ratio:.2f}x"] for call, (ratio, seconds) in rows],
    )


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks sweep", description=__doc__)
    parser.add_argument("--worst", type=int, default=10, help="rows to list")
    parser.add_argument("--only", default="", help="text that a call must contain")
    options = parser.parse_args(argv)
    warnings.simplefilter("ignore")
    for size, policies in [(16, {"on": True, "off": False}), (10**6, {"off": False})]:
        found: dict[str, dict[str, tuple[float, float]]] = {policy: {} for policy in policies}
        for name, call in CALLS:
            if options.only not in call or (size > 16 and name.endswith(SMALL_ONLY)):
                continue
            runners = {"numpy": contender(numpy, call, size, "float64", True)}
            for policy, allow in policies.items():
                dtype = "float64" if allow else "float32"
                runners[policy] = contender(npcompat, call, size, dtype, allow)
            times = race(runners, rounds=5 if size == 16 else 3, seconds=0.001)
            if size == 16 or times["numpy"] > TOUCHES_DATA:
                for policy in policies:
                    found[policy][call] = times[policy] / times["numpy"], times["numpy"]
        for policy in filter(found.get, policies):
            report(f"{size:,} elements, {policy}", found[policy], options.worst)
