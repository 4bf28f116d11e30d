"""Carrying the policy and the instrumentation into worker processes that start afresh.

Forked workers inherit both. The others unpickle some data from their parent before they import
anything of the user's, so one more item in that data can set them up.
"""

import functools
import os
import pickle
from collections.abc import Callable
from typing import Any

from npcompat._instrument.loading import HOOKS
from npcompat._instrument.options import Options
from npcompat._instrument.runtime import origins
from npcompat._policy import is_allow_float64, set_allow_float64

#: A fork server gets no such data, so it finds its own in this environment variable.
FOR_SERVER = "_NPCOMPAT_FORK_SERVER"


def activate(options: Options) -> None:
    """Instrument what `options` cover from now on, here and in workers."""
    HOOKS.add(options)


class _Inheritance:
    def __reduce__(self) -> tuple[Callable[..., None], tuple[Any, ...]]:
        return _inherit, (HOOKS.active, is_allow_float64(), origins.TRACES)


def _inherit(active: list[Options], allow: bool, traces: list[origins.Record]) -> None:
    set_allow_float64(allow)
    origins.TRACES[:] = traces
    from_server = list(HOOKS.active)
    for options in active:
        activate(options)
    for options in from_server:
        HOOKS.remove(options)


def _send_inheritance(spawn: Any) -> None:
    describe_parent = spawn.get_preparation_data

    @functools.wraps(describe_parent)
    def get_preparation_data(*args: Any, **kwargs: Any) -> Any:
        data = describe_parent(*args, **kwargs)
        return {**data, "npcompat": _Inheritance()} if HOOKS.active else data

    spawn.get_preparation_data = get_preparation_data


def _instrument_server(forkserver: Any) -> None:
    """Make the fork server set itself up before it preloads anything."""
    server = forkserver._forkserver
    start = server.ensure_running

    def ensure_running() -> None:
        wanted = server._preload_modules
        if HOOKS.active and server._forkserver_pid is None:
            # The server would run the main module before all others, so each worker runs it.
            names = [name for name in wanted if name != "__main__"]
            server._preload_modules = [f"{__package__}.fork_server", *names]
            os.environ[FOR_SERVER] = pickle.dumps(_Inheritance()).hex()
        try:
            start()
        finally:
            server._preload_modules = wanted
            os.environ.pop(FOR_SERVER, None)

    server.ensure_running = forkserver.ensure_running = ensure_running


HOOKS.adapters.update(
    {
        "multiprocessing.spawn": _send_inheritance,
        "multiprocessing.forkserver": _instrument_server,
        "joblib.externals.loky.backend.spawn": _send_inheritance,
        "loky.backend.spawn": _send_inheritance,
    }
)
