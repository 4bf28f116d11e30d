"""The operations on which float32 is compared with float64, and their inputs."""

import math
from typing import Any, NamedTuple

import numpy

import npcompat


class Workload(NamedTuple):
    """One operation: NumPy source, and how to spell it by hand in float32 where that differs."""

    group: str
    source: str
    float32: str = ""
    torch: str = ""
    jax: str = ""

    def spelling(self, library: str) -> str:
        own = {"numpy32": self.float32, "torch": self.torch, "jax": self.jax}.get(library)
        return own or self.source


WORKLOADS = [
    Workload("elementwise", "np.add(x, y)"),
    Workload("elementwise", "np.sqrt(x)"),
    Workload("elementwise", "np.exp(x)"),
    Workload("elementwise", "np.sin(x)"),
    Workload("elementwise", "np.tanh(x)"),
    Workload("reductions", "np.sum(x)"),
    Workload("reductions", "np.sum(m, axis=0)"),
    Workload("reductions", "np.mean(m, axis=1)"),
    Workload("reductions", "np.mean(tall, axis=0)"),
    Workload("reductions", "np.std(m, axis=0)", torch="np.std(m, 0, correction=0)"),
    Workload("reductions", "np.max(m, axis=1)", torch="np.amax(m, 1)"),
    Workload("reductions", "np.linalg.norm(x)"),
    Workload("reductions", "np.cumsum(x, 0)"),
    Workload("sort", "np.sort(x)", torch="np.sort(x)[0]"),
    Workload("matmul", "np.matmul(m, m)"),
    Workload("FFT", "np.fft.rfft(x)"),
    Workload("FFT", "np.fft.fft2(m)"),
    Workload("linalg", "np.linalg.solve(m, row)"),
    Workload("linalg", "np.linalg.svd(half)[1]"),
    Workload("linalg", "np.linalg.eigh(half)[0]"),
    Workload(
        "ranges", "np.arange(1000, 1001, 1 / n)", "np.arange(1000, 1001, 1 / n, dtype=np.float32)"
    ),
    Workload("ranges", "np.linspace(0, 1, n)", "np.linspace(0, 1, n, dtype=np.float32)"),
    Workload(
        "random",
        "rng.random(n)",
        "rng.random(n, dtype=np.float32)",
        "np.rand(n)",
        "jax.random.uniform(key, (n,))",
    ),
    Workload(
        "random",
        "rng.standard_normal(n)",
        "rng.standard_normal(n, dtype=np.float32)",
        "np.randn(n)",
        "jax.random.normal(key, (n,))",
    ),
    Workload("integers", "np.divide(k, 3)", "np.divide(k, 3, dtype=np.float32)"),
    Workload("integers", "np.sqrt(k)", "np.sqrt(k, dtype=np.float32)"),
]


def inputs(source: str, size: int, dtype: str) -> dict[str, Any]:
    """Return the arrays that `source` uses. Every dtype gets the same numbers."""
    side = math.isqrt(size)
    shapes = {"x": size, "y": size, "m": (side, side), "tall": (size // 4, 4), "row": side}
    shapes["half"] = (max(side // 2, 2),) * 2
    used = compile(source, "", "eval").co_names
    found: dict[str, Any] = {"n": size}
    for seed, (name, shape) in enumerate(shapes.items()):
        if name in used:
            # Rounded in place, a row at a time, so that the input's memory is all it takes.
            with npcompat.allow_float64(dtype == "float64"):
                found[name] = npcompat.random.default_rng(seed).random(shape)
            flat = found[name].reshape(-1)
            for start in range(0, flat.size, 65536):
                flat[start : start + 65536] = flat[start : start + 65536].astype("float32")
    if "k" in used:
        found["k"] = numpy.arange(size)
    return found
