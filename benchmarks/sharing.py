"""Arrays that share memory, against each framework's own routes for float32."""

import importlib

import numpy

import npcompat
from benchmarks.timing import Contender, duration, print_table, race

SMALL, LARGE = 16, 16_000_000
MOST_TIMES_OWN, MOST_GROWTH = 2.0, 1.5

# Each framework's public routes to NumPy and from it, with `fw` its module. The fastest that
# shares memory is the peer: one that copies loses on any but the smallest arrays.
ROUTES = {
    "torch": (
        ["x.numpy()", "asarray(x)", "from_dlpack(x)"],
        ["fw.from_numpy(a)", "fw.from_dlpack(a)", "fw.as_tensor(a)"],
    ),
    "tensorflow": (
        ["asarray(x)", "from_dlpack(x)"],
        ["fw.experimental.dlpack.from_dlpack(a.__dlpack__())"],
    ),
    "jax": (["asarray(x)", "from_dlpack(x)"], ["fw.device_put(a)", "fw.dlpack.from_dlpack(a)"]),
    "paddle": (["from_dlpack(x)"], ["fw.from_dlpack(a)", "fw.from_dlpack(a.__dlpack__())"]),
    "mlx": (["asarray(x)", "from_dlpack(x)"], []),
    "pyarrow": (["x.to_numpy()", "asarray(x)", "from_dlpack(x)"], ["fw.array(a)"]),
    "array_api_strict": (["asarray(x)", "from_dlpack(x)"], ["fw.asarray(a)", "fw.from_dlpack(a)"]),
}
WITHOUT_BFLOAT16 = ("pyarrow", "array_api_strict")


def _names(framework: str, dtype: object, size: int) -> dict[str, object]:
    # torch aligns its memory as JAX and TensorFlow need.
    array = npcompat.to_numpy(npcompat.to_framework(numpy.ones(size, dtype), "torch").clone())
    return {
        "fw": importlib.import_module(framework),
        "a": array,
        "x": npcompat.to_framework(array, framework),
        "to_numpy": npcompat.to_numpy,
        "to_framework": npcompat.to_framework,
        "asarray": numpy.asarray,
        "from_dlpack": numpy.from_dlpack,
    }


def report() -> bool:
    """Print the table, and return whether a target was missed."""
    rows, missed = [], False
    for framework, (reads, writes) in ROUTES.items():
        cases = {"float32": (numpy.float32, SMALL), "large": (numpy.float32, LARGE)}
        if framework not in WITHOUT_BFLOAT16:
            cases["bfloat16"] = npcompat.bfloat16, LARGE
        names = {case: _names(framework, *made) for case, made in cases.items()}
        for job, ours, peers in [
            (f"{framework} to NumPy", "to_numpy(x)", reads),
            (f"NumPy to {framework}", f"to_framework(a, {framework!r})", writes),
        ]:
            if not peers:
                continue
            contenders = {case: Contender(ours, names[case]) for case in cases}
            contenders |= {peer: Contender(peer, names["large"]) for peer in peers}
            best = race(contenders, rounds=200, seconds=0.0002)
            peer = min(peers, key=best.__getitem__)
            ratios = [best[case] / best[peer] for case in ("large", "bfloat16") if case in best]
            missed |= max(ratios) > MOST_TIMES_OWN or best["large"] > MOST_GROWTH * best["float32"]
            times = [duration(best[case]) for case in ("float32", "large", peer)]
            cells = [*(f"{ratio:.1f}x" for ratio in ratios), ""][:2]
            rows.append([job, *times[:2], f"`{peer}`", times[2], *cells])
    header = ["Job", "16 elements", "16 million", "Own route", "Its time", "float32", "bfloat16"]
    print_table(header, rows)
    return missed
