"""Carrying the policy and the instrumentation into worker processes that start afresh.

Forked workers inherit both. The others unpickle some data from their parent before they import
anything of the user's, so one more item in that data can set them up.
"""

import functools
import runpy
import sys
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

from npcompat._instrument import origins
from npcompat._instrument.compiler import compile_source
from npcompat._instrument.loading import FINDER, Selection
from npcompat._policy import is_allow_float64, set_allow_float64


def activate(selection: Selection) -> None:
    """Instrument what `selection` covers from now on, here and in workers."""
    FINDER.add(selection)


class _Inheritance:
    def __reduce__(self) -> tuple[Callable[..., None], tuple[Any, ...]]:
        return _inherit, (FINDER.selections, is_allow_float64(), origins.TRACES)


def _inherit(selections: list[Selection], allow: bool, traces: list[origins.Trace]) -> None:
    set_allow_float64(allow)
    origins.TRACES[:] = traces
    for selection in selections:
        activate(selection)
        if selection.own_modules and "multiprocessing.spawn" in sys.modules:
            # A script is run again by its path, which no import hook sees.
            run_path = functools.partial(_run_path, selection)
            spawn: Any = sys.modules["multiprocessing.spawn"]
            spawn.runpy = SimpleNamespace(run_module=runpy.run_module, run_path=run_path)


def _run_path(selection: Selection, path: str, run_name: str) -> dict[str, Any]:
    module = sys.modules[run_name] = ModuleType(run_name)
    module.__file__ = path
    with open(path, "rb") as file:
        source = file.read()
    exec(compile_source(source, path, selection.rewriter), vars(module))
    return vars(module)


def _send_inheritance(spawn: Any) -> None:
    describe_parent = spawn.get_preparation_data

    @functools.wraps(describe_parent)
    def get_preparation_data(*args: Any, **kwargs: Any) -> Any:
        data = describe_parent(*args, **kwargs)
        return {**data, "npcompat": _Inheritance()} if FINDER.selections else data

    spawn.get_preparation_data = get_preparation_data


def _preload_nothing(forkserver: Any) -> None:
    # The server has no instrumentation, so it must leave the main module to each worker.
    forkserver.set_forkserver_preload([])


FINDER.adapters.update(
    {
        "multiprocessing.spawn": _send_inheritance,
        "multiprocessing.forkserver": _preload_nothing,
        "joblib.externals.loky.backend.spawn": _send_inheritance,
        "loky.backend.spawn": _send_inheritance,
    }
)
