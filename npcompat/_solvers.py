"""Knowing when a solver is imported, and when the running code has been called back by one."""

import functools
import inspect
import sys
from collections.abc import Callable
from types import FrameType

from npcompat._code_tag import is_instrumented
from npcompat._import_watch import ImportWatch

# Not `scipy.sparse.linalg`: its callbacks are operators, which are right in float32.
PACKAGES = (
    "scipy.optimize",
    "scipy.integrate",
    "scipy.differentiate",
    "scipy.odr",
    "lmfit",
    "statsmodels",
)
_PREFIXES = tuple(f"{package}." for package in PACKAGES)
RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
# A search of more frames than this leaves its answer on them.
_SHORT_SEARCH = 3


@functools.lru_cache(maxsize=1024)
def is_solver_module(name: object) -> bool:
    return f"{name}.".startswith(_PREFIXES) and ".tests." not in f"{name}."


class _Depth(int):
    """A frame's answer, kept in its `f_trace` so that it ends with the frame and holds nothing.

    Python calls it only if a tracer starts later, so it is also a trace function that does nothing.
    """

    __slots__ = ()

    def __call__(self, *event: object) -> None:
        return None


def depth() -> int:
    """Return how many frames of solvers are on the stack."""
    try:
        frame: FrameType | None = sys._getframe(3)  # callers ask through two frames of ours
    except ValueError:
        return 0
    start, count, searched = frame, 0, 0
    while frame is not None:
        if type(known := frame.f_trace) is _Depth:
            count += known
            break
        if is_solver_module(frame.f_globals.get("__name__")):
            count += not is_instrumented(frame.f_code)
        frame, searched = frame.f_back, searched + 1
    if searched > _SHORT_SEARCH:
        _remember(start, frame, count)
    return count


def _remember(frame: FrameType | None, end: FrameType | None, count: int) -> None:
    if sys.gettrace() is not None:
        return
    known = _Depth(count)
    while frame is not None and frame is not end:
        # Only a frame that cannot be suspended has the same callers all its life.
        if frame.f_trace is None and not frame.f_code.co_flags & RESUMABLE:
            frame.f_trace = known
        if known and is_solver_module(frame.f_globals.get("__name__")):
            known = _Depth(known - (not is_instrumented(frame.f_code)))
        frame = frame.f_back


def watch_imports(notify: Callable[[], None]) -> None:
    """Call `notify` at each import of a solver's module, and now if there has been one."""
    ImportWatch(is_solver_module, notify).start()
    if any(package in sys.modules for package in PACKAGES):
        notify()
