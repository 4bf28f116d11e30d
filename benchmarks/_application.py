"""Runs one application without its plots, for `benchmarks.applications`.

Usage: _application.py WAY TASK RESULT SCRIPT, where WAY is plain, on or off.
"""

import contextlib
import importlib
import os
import pickle
import random
import runpy
import sys
import threading
import time
import tracemalloc
from pathlib import Path
from types import FrameType
from typing import Any

import numpy

from npcompat._cli import main as npcompat

# Memory is watched for this long. The applications reach their peak in their first steps.
WATCHED_SECONDS = 4
# Loaded beforehand, so that neither time nor memory counts the loading of libraries.
PRELOADED = """numpy.fft numpy.random npcompat._wrap npcompat._instrument scipy.fft scipy.linalg
    scipy.special scipy.spatial scipy.stats sklearn.datasets pandas PIL.Image"""
PLOTTING = """matplotlib matplotlib.pyplot matplotlib.cm matplotlib.colors mpl_toolkits
    mpl_toolkits.mplot3d"""

outputs: dict[str, Any] = {}


class Plot:
    """Stands for all of matplotlib, and keeps the variables of whoever shows a plot."""

    __spec__ = None

    def __getattr__(self, name: str) -> "Plot":
        if name == "show":
            keep_variables(sys._getframe(1))
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> "Plot":
        return self

    __getitem__ = __call__


def keep_variables(frame: FrameType | None) -> None:
    while frame and frame.f_code.co_filename != __file__:
        for name, value in list(frame.f_locals.items()):
            keep(f"{frame.f_code.co_name}: {name}", value)
        frame = frame.f_back


def keep(name: str, value: Any, depth: int = 2) -> None:
    if isinstance(value, numpy.ndarray | numpy.generic):
        outputs[name] = value.copy()
    elif depth and isinstance(value, list | tuple):
        for position, item in enumerate(value[:20]):
            keep(f"{name}[{position}]", item, depth - 1)
    elif depth and type(value).__module__.partition(".")[0] not in LIBRARIES:
        for key, item in getattr(value, "__dict__", {}).items():
            keep(f"{name}.{key}", item, depth - 1)


def main(way: str, task: str, result: str, script: str) -> None:
    def finish(**found: Any) -> None:
        Path(result).write_bytes(pickle.dumps(found))
        os._exit(0)

    def finish_watching() -> None:
        finish(peak=tracemalloc.get_traced_memory()[1])

    def watch_from_first_line(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec" and arguments[0].co_filename == script:
            tracemalloc.start()
            threading.Timer(WATCHED_SECONDS, finish_watching).start()

    sys.modules.update(dict.fromkeys(PLOTTING.split(), Plot()))
    random.seed(0)
    numpy.random.seed(0)
    if task == "memory":
        sys.addaudithook(watch_from_first_line)
    start = time.process_time()
    if way == "plain":
        variables = runpy.run_path(script, run_name="__main__")
    else:
        npcompat(["run", f"--float64={way}", script])
        variables = vars(sys.modules["__main__"])
    seconds = time.process_time() - start
    if task == "memory":
        finish_watching()
    for name, value in variables.items():
        keep(f"<module>: {name}", value)
    finish(seconds=seconds, outputs=outputs)


for module in PRELOADED.split():
    with contextlib.suppress(ImportError):
        importlib.import_module(module)
LIBRARIES = {name.partition(".")[0] for name in sys.modules} - {"__main__"}

if __name__ == "__main__":
    main(*sys.argv[1:])
