"""`trace_float64` and `npcompat trace`."""

import atexit
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from npcompat._instrument.options import Options
from npcompat._instrument.packages import Instrumentation
from npcompat._instrument.runner import NOTHING_INSTRUMENTED, Program, run, wait_for_threads
from npcompat._instrument.runtime.namespaces import any_instrumented
from npcompat._instrument.runtime.origins import TRACES
from npcompat._policy import allow_float64

if TYPE_CHECKING:
    from npcompat._instrument.trace_record import Trace

_ASSUMED = (
    "The trace assumed that numpy means npcompat, with float64 off. Under plain Python the "
    "program stays in float64 until it imports npcompat in NumPy's place and switches float64 off."
)


@contextmanager
def trace_float64(*packages: str) -> Iterator["Trace"]:
    """Find where double comes from, in the instrumented code that a block runs.

    In the block float64 is off, but instrumented operators and methods do not narrow.

    Parameters
    ----------
    *packages : str
        Packages to instrument, which the block then imports. Not needed for code that
        `instrument` or pytest's ``--float64-packages`` already covers.

    Yields
    ------
    Trace
        Its `origins` lists each origin's `file`, `line`, `expression`, `operands`, `count` and
        `bytes`, the largest first. Its `str` is the report of ``npcompat trace``.

    Raises
    ------
    RuntimeError
        At the end of the block, if no code is instrumented: nothing could have been found.

    Examples
    --------
    >>> import npcompat as np
    >>> with np.trace_float64("my_solver") as trace:  # doctest: +SKIP
    ...     import my_solver
    ...     my_solver.step()
    >>> assert not trace.origins, trace  # doctest: +SKIP
    """
    from npcompat._instrument.trace_record import Trace

    options = Options(packages, traces=True)
    trace = Trace()
    with Instrumentation(options) if packages else nullcontext(), allow_float64(False):
        TRACES.append(trace)
        try:
            yield trace
        finally:
            TRACES.remove(trace)
    if not any_instrumented():
        raise RuntimeError(
            "trace_float64 sees instrumented code only, and there is none: name the packages, "
            "or use instrument() or pytest's --float64-packages"
        )


def trace_program(program: Program, options: Options, as_json: bool) -> bool:
    """Run `program` under a trace, report as the process ends, and return whether any was found."""
    import json
    import shutil
    import tempfile
    from pathlib import Path

    from npcompat._instrument.trace_record import Trace

    spool, process, stream = Path(tempfile.mkdtemp(prefix="npcompat-")), os.getpid(), sys.stderr
    trace = Trace(spool)

    @atexit.register  # so that the report follows the program's last words, or its traceback
    def report() -> None:
        if os.getpid() != process:
            return
        try:
            if any_instrumented():  # or else Python has said why the program could not start
                origins = [asdict(origin) for origin in trace.origins]
                assumed = _ASSUMED if trace.replaced_numpy else None
                text = f"{trace}\n{assumed}" if assumed and not origins else str(trace)
                with suppress(AttributeError, OSError, ValueError):  # replaced or closed
                    sys.stdout.flush()
                print(
                    json.dumps({"origins": origins, "assumed": assumed}) if as_json else text,
                    file=stream,
                )
        finally:
            shutil.rmtree(spool, ignore_errors=True)

    TRACES.append(trace)
    try:
        run(program, replace(options, traces=True), False)
    except SystemExit as stop:
        if stop.code not in (None, 0):
            raise
    wait_for_threads()
    if not any_instrumented():
        raise SystemExit(f"npcompat: {NOTHING_INSTRUMENTED}")
    return bool(trace.origins)
