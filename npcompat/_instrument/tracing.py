"""`trace_float64`, the rewriter that also watches calls, and the report."""

import ast
import atexit
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict
from pathlib import Path

from npcompat._instrument.loading import Selection
from npcompat._instrument.originals import Original
from npcompat._instrument.origins import TRACES, Trace, Watch
from npcompat._instrument.packages import Instrumentation
from npcompat._instrument.runner import NOTHING_INSTRUMENTED, Program, run, wait_for_threads
from npcompat._instrument.statements import Rewriter
from npcompat._instrument.syntax import located
from npcompat._policy import allow_float64


class TracingRewriter(Rewriter):
    """Also watches calls, attributes and subscripts, through which libraries hand over double."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if self.prover.operands(node):
            return super().visit_Call(node)
        super().visit_Call(node)
        watch = Watch()
        node.func = self._noted(Watch.source, watch, node.func)
        arguments: list[ast.expr | ast.keyword] = [*node.args, *node.keywords]
        for position, argument in enumerate(arguments):
            if isinstance(argument, ast.Starred | ast.keyword):
                argument.value = self._noted(Watch.operand, watch, argument.value, position)
            else:
                node.args[position] = self._noted(Watch.operand, watch, argument, position)
        return self._noted(Watch.result, watch, node)

    def visit_Attribute(self, node: ast.Attribute | ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            return node
        watch = Watch()
        node.value = self._noted(Watch.container, watch, node.value)
        return self._noted(Watch.result, watch, node)

    visit_Subscript = visit_Attribute

    def _noted(self, method: object, watch: Watch, value: ast.expr, *position: int) -> ast.expr:
        arguments = [self.embedding.load(watch), *map(ast.Constant, position), value]
        return located(self.embedding.call(method, *arguments), value)


@contextmanager
def trace_float64(*packages: str) -> Iterator[Trace]:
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
    selection = Selection(packages, rewriter=TracingRewriter)
    trace = Trace()
    with Instrumentation(selection) if packages else nullcontext(), allow_float64(False):
        TRACES.append(trace)
        try:
            yield trace
        finally:
            TRACES.remove(trace)
    if not Original.any_made:
        raise RuntimeError(
            "trace_float64 sees instrumented code only, and there is none: name the packages, "
            "or use instrument() or pytest's --float64-packages"
        )


def trace_program(program: Program, packages: tuple[str, ...], as_json: bool) -> bool:
    """Run `program` under a trace, report as the process ends, and return whether any was found."""
    spool, process, stream = Path(tempfile.mkdtemp(prefix="npcompat-")), os.getpid(), sys.stderr
    trace = Trace(spool)

    @atexit.register  # so that the report follows the program's last words, or its traceback
    def report() -> None:
        if os.getpid() != process:
            return
        try:
            if Original.any_made:  # or else Python has said why the program could not start
                rows = {"origins": [asdict(origin) for origin in trace.origins]}
                with suppress(AttributeError, OSError, ValueError):  # replaced or closed
                    sys.stdout.flush()
                print(json.dumps(rows) if as_json else trace, file=stream)
        finally:
            shutil.rmtree(spool, ignore_errors=True)

    TRACES.append(trace)
    try:
        run(program, Selection(packages, own_modules=True, rewriter=TracingRewriter), False)
    except SystemExit as stop:
        if stop.code not in (None, 0):
            raise
    wait_for_threads()
    if not Original.any_made:
        raise SystemExit(f"npcompat: {NOTHING_INSTRUMENTED}")
    return bool(trace.origins)
