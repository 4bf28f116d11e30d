"""From a syntax tree to instrumented code."""

import ast
import sys
import threading
import warnings
from collections.abc import Callable, Iterable
from types import CodeType

from npcompat._instrument.originals import with_originals
from npcompat._instrument.statements import Rewriter

Compile = Callable[[ast.mod], CodeType]

# The rewriter recurses several frames for each level of a tree that the compiler accepts.
_RECURSION_FACTOR = 30
_lock = threading.RLock()


def compile_source(
    source: bytes,
    filename: str,
    rewriter: type[Rewriter],
    before: Callable[[ast.Module, bytes, str], None] | None = None,
) -> CodeType:
    """Compile a module's source, instrumented; `before` may change its tree first."""
    original = compile(source, filename, "exec", dont_inherit=True)

    def parsed() -> ast.Module:
        tree = ast.parse(source, filename)
        if before:
            before(tree, source, filename)
        return tree

    def build(tree: ast.mod) -> CodeType:
        assert isinstance(tree, ast.Module)
        return compile(tree, filename, "exec", dont_inherit=True)

    return instrumented(original, parsed, build, rewriter)


def instrumented(
    original: CodeType,
    parsed: Callable[[], ast.mod],
    build: Compile,
    rewriter: type[Rewriter],
    predefined: Iterable[str] = (),
) -> CodeType:
    """Return the instrumented twin of `original`, whose compilation gave any syntax warnings."""

    def attempt(may_add_blocks: bool) -> CodeType:
        tree = parsed()
        visitor = rewriter(tree, original.co_filename, predefined)
        visitor.may_add_blocks = may_add_blocks
        return with_originals(visitor.embedding.resolve(build(visitor.visit(tree))), original)

    with _lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)
        warnings.simplefilter("ignore", DeprecationWarning)
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, 1000 * _RECURSION_FACTOR))
        try:
            return attempt(may_add_blocks=True)
        except SyntaxError:  # the source is already at Python's limit on nested blocks
            return attempt(may_add_blocks=False)
        finally:
            sys.setrecursionlimit(limit)
