"""From source, or a syntax tree, to instrumented code."""

import ast
import gc
import sys
import threading
import warnings
from collections.abc import Callable, Container
from types import CodeType
from typing import Any

from npcompat._instrument.marks import marked_lines
from npcompat._instrument.options import Options, Pass
from npcompat._instrument.originals import with_originals
from npcompat._instrument.rewriting.identity import compare_originals
from npcompat._instrument.rewriting.statements import Rewriter
from npcompat._instrument.rewriting.survey import Survey
from npcompat._instrument.rewriting.watching import TracingRewriter

# The rewriter recurses several frames for each level of a tree that the compiler accepts.
_RECURSION_LIMIT = 30_000
_EVERY_LINE = range(sys.maxsize)
_lock = threading.RLock()


def rewrite(
    tree: ast.mod,
    source: bytes,
    filename: str,
    options: Options,
    module: str,
    before: Pass | None = None,
    *,
    may_add_blocks: bool = True,
    shares_namespace: bool = False,
) -> ast.mod:
    """Rewrite `tree`, which was parsed from `source`, in place. `before` may change it first."""
    wanted = options.for_file(module, filename)
    marked: Container[int] = marked_lines(source, filename, tree, wanted.lines, wanted.functions)
    if wanted.marks_all:
        marked = _EVERY_LINE
    for earlier in (options.extra_pass, before):
        if earlier and isinstance(tree, ast.Module):
            earlier(tree, source, filename)
            _locate(tree)
    compare_originals(tree, source)
    kind = TracingRewriter if options.traces else Rewriter
    rewriter = kind(Survey(tree, shares_namespace), filename, marked, wanted.only_marked)
    rewriter.may_add_blocks, rewriter.redirects_imports = may_add_blocks, not wanted.only_marked
    rewriter.only_marked |= options.stays_on and b"allow_float64" not in source
    rewriter.visit(tree)
    return tree


def _locate(tree: ast.Module) -> None:
    node: Any
    for node in ast.walk(tree):  # pytest's imports have a start and no end
        if hasattr(node, "lineno") and getattr(node, "end_lineno", None) is None:
            node.end_lineno, node.end_col_offset = node.lineno, getattr(node, "col_offset", 0)
    ast.fix_missing_locations(tree)


def instrumented(original: CodeType, build: Callable[[bool], CodeType]) -> CodeType:
    """Return the instrumented twin of `original`, whose compilation gave any syntax warnings.

    `build` rewrites and compiles, and is told whether it may add blocks.
    """
    with _lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)
        warnings.simplefilter("ignore", DeprecationWarning)
        limit, collects = sys.getrecursionlimit(), gc.isenabled()
        gc.disable()  # trees have no cycles, and searching them would take half of the time
        sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
        try:
            try:
                return with_originals(build(True), original)
            except SyntaxError as error:
                if "nested blocks" not in error.msg:
                    raise
            return with_originals(build(False), original)
        finally:
            sys.setrecursionlimit(limit)
            if collects:
                gc.enable()


def compile_module(
    source: bytes, filename: str, options: Options, module: str, before: Pass | None
) -> CodeType:
    def build(may_add_blocks: bool) -> CodeType:
        tree = ast.parse(source, filename)
        rewrite(tree, source, filename, options, module, before, may_add_blocks=may_add_blocks)
        return compile(tree, filename, "exec", dont_inherit=True)

    return instrumented(compile(source, filename, "exec", dont_inherit=True), build)
