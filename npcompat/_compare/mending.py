"""Choosing lines that a `with allow_float64(True):` around them might mend."""

import ast
import linecache
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from npcompat._instrument.bindings import names_in, parameters

_Scope = ast.Module | ast.FunctionDef | ast.AsyncFunctionDef
_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom
_LINES_SHOWN = 8


class Mend(NamedTuple):
    file: str
    first_line: int
    last_line: int

    def source(self) -> str:
        lines = linecache.getlines(self.file)[self.first_line - 1 : self.last_line]
        lines = [line for line in textwrap.dedent("".join(lines)).split("\n") if line.strip()]
        if len(lines) > _LINES_SHOWN:
            lines[_LINES_SHOWN // 2 : 1 - _LINES_SHOWN // 2] = ["..."]
        header = f"with {_numpy_name(self.file)}.allow_float64(True):"
        return "\n    ".join([header, *lines])


def _parsed(file: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse("".join(linecache.getlines(file)))


def _numpy_name(file: str) -> str:
    for node in ast.walk(_parsed(file)):
        for alias in node.names if isinstance(node, ast.Import) else ():
            if alias.name in ("numpy", "npcompat"):
                return alias.asname or alias.name
    return "npcompat"


def candidates(
    stack: Sequence[tuple[str, int]], departing: Sequence[tuple[str, int]]
) -> Iterator[Mend]:
    """Yield a block around the first line of `stack`, then one where its inputs are made.

    Single inputs stay single inside the block, so it starts where they are computed. It ends with
    the last of the `departing` lines in its function.
    """
    for depth, (file, line) in enumerate(stack):
        scope = _scope_around(_parsed(file), line)
        position = next((k for k, x in enumerate(scope.body) if _holds(x, line)), None)
        if position is None:
            return
        first, needed = position, names_in(scope.body[position])
        for k in reversed(range(position)):
            statement = scope.body[k]
            if not isinstance(statement, _DEFINITIONS) and _stored(statement) & needed:
                first, needed = k, needed | names_in(statement)
        last = max(
            k
            for k, statement in enumerate(scope.body)
            if k == position
            or (
                not isinstance(statement, _DEFINITIONS)
                and any(other == file and _holds(statement, at) for other, at in departing)
            )
        )
        has_own_inputs = isinstance(scope, ast.Module) or not needed & parameters(scope.args)
        if depth == 0 or has_own_inputs:
            yield Mend(file, scope.body[first].lineno, scope.body[last].end_lineno or line)
            if depth:
                return


def _holds(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or node.lineno)


def _scope_around(tree: ast.Module, line: int) -> _Scope:
    scopes = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and _holds(node, line)
    ]
    return scopes[-1] if scopes else tree


def _stored(statement: ast.stmt) -> set[str]:
    """Return the variables that a statement assigns, or assigns into."""
    targets = [x for x in ast.walk(statement) if isinstance(getattr(x, "ctx", None), ast.Store)]
    return {name for target in targets for name in names_in(getattr(target, "value", target))}
