"""Runs NPBench's NumPy kernels. `conformance.npbench` starts it in each of its ways.

Usage: npbench_kernels.py CHECKOUT PRESET TASK FOLDER NAME...
"""

import copy
import importlib
import json
import pickle
import sys
import time
import traceback
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any


def load(checkout: Path, preset: str, name: str) -> tuple[Callable[..., Any], list[Any]]:
    """Return a kernel and its arguments, made by NPBench's own initialiser."""
    info = json.loads((checkout / "bench_info" / f"{name}.json").read_bytes())["benchmark"]
    sys.path.insert(0, str(checkout / "npbench" / "benchmarks" / info["relative_path"]))
    data = dict(info["parameters"][preset])
    if setup := info.get("init"):
        initialize = getattr(importlib.import_module(info["module_name"]), setup["func_name"])
        made = initialize(*[data[key] for key in setup["input_args"]])
        keys = setup["output_args"]
        data.update(zip(keys, made if len(keys) > 1 else [made], strict=True))
    kernel = getattr(importlib.import_module(info["module_name"] + "_numpy"), info["func_name"])
    return kernel, [data[key] for key in info["input_args"]]


def outputs(kernel: Callable[..., Any], arguments: list[Any]) -> dict[str, Any]:
    """Return what the kernel returns, and the arguments that it writes to."""
    before = [pickle.dumps(argument) for argument in arguments]
    result = kernel(*arguments)
    returned = () if result is None else result if isinstance(result, tuple) else (result,)
    found = {f"result {k}": value for k, value in enumerate(returned)}
    for k, argument in enumerate(arguments):
        if pickle.dumps(argument) != before[k]:
            found[f"argument {k}"] = argument
    return found


def cost(kernel: Callable[..., Any], arguments: list[Any]) -> dict[str, float]:
    """Return the best of three times, and the peak memory with the arguments counted in."""
    times = []
    for _ in range(3):
        fresh = copy.deepcopy(arguments)
        start = time.process_time()
        kernel(*fresh)
        times.append(time.process_time() - start)
    tracemalloc.start()
    kernel(*copy.deepcopy(arguments))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {"seconds": min(times), "peak": peak}


def grain(kernel: Callable[..., Any], arguments: list[Any]) -> dict[str, Any]:
    """Return the time for each line that the kernel executes, and whether it meets double."""
    lines, folder = 0, str(Path(kernel.__code__.co_filename).parent)

    def count(frame: Any, event: str, argument: Any) -> Any:
        nonlocal lines
        lines += event == "line"
        return count if frame.f_code.co_filename.startswith(folder) else None

    fresh = copy.deepcopy(arguments)
    start = time.process_time()
    found = array_dtypes(kernel(*fresh), fresh)
    seconds = time.process_time() - start
    sys.settrace(count)
    kernel(*arguments)
    sys.settrace(None)
    return {"seconds_per_line": seconds / lines, "double": bool(found & {"float64", "complex128"})}


def array_dtypes(result: Any, arguments: list[Any]) -> set[str]:
    returned = result if isinstance(result, tuple) else (result,)
    return {str(x.dtype) for x in (*returned, *arguments) if getattr(x, "ndim", 0)}


def main(checkout: str, preset: str, task: str, folder: str, *names: str) -> None:
    for name in names:
        if task == "run":
            kernel, arguments = load(Path(checkout), preset, name)
            kernel(*arguments)
            continue
        try:
            found = TASKS[task](*load(Path(checkout), preset, name))
        except Exception:
            found = traceback.format_exc(limit=-1)
        Path(folder, name).write_bytes(pickle.dumps(found))


TASKS: dict[str, Callable[..., Any]] = {"outputs": outputs, "cost": cost, "grain": grain}

if __name__ == "__main__":
    main(*sys.argv[1:])
