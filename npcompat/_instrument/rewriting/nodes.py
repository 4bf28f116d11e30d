"""Building the nodes of rewritten code, each at the place in the source that it stands for."""

import ast
import functools
from collections.abc import Iterable
from typing import Any

#: The names that `runtime.namespaces` provides.
HIDDEN = [f"__npcompat{x}__" for x in ("", "_call", "_type", "_int", "_float", "_scalars")]
RUNTIME, CALL, TYPE, INT, FLOAT, SCALARS = HIDDEN

LOAD, STORE = ast.Load(), ast.Store()


@functools.lru_cache(maxsize=64)
def _shared(name: str, attribute: str | None, line: int) -> Any:
    """Return one node for all of a line's reads of a hidden name: nodes are most of the memory."""
    at = At(ast.Pass(lineno=line, col_offset=0, end_lineno=line, end_col_offset=0))
    if attribute is None:
        return at(ast.Name, name, LOAD)
    return at(ast.Attribute, _shared(name, None, line), attribute, LOAD)


class At:
    """Makes nodes that have the position of `node`."""

    def __init__(self, node: ast.stmt | ast.expr) -> None:
        self._position: dict[str, Any] = {
            "lineno": node.lineno,
            "col_offset": node.col_offset,
            "end_lineno": node.end_lineno,
            "end_col_offset": node.end_col_offset,
        }

    def __call__(self, kind: type[ast.AST], *fields: Any) -> Any:
        return kind(*fields, **self._position)

    def load(self, name: str) -> Any:
        return (
            _shared(name, None, self._position["lineno"])
            if name in HIDDEN
            else self(ast.Name, name, LOAD)
        )

    def store(self, name: str) -> Any:
        return self(ast.Name, name, STORE)

    def constant(self, value: object) -> Any:
        return self(ast.Constant, value)

    def call(self, function: ast.expr, *arguments: ast.expr) -> Any:
        return self(ast.Call, function, list(arguments), [])

    def runtime(self, name: str) -> Any:
        return _shared(RUNTIME, name, self._position["lineno"])

    def ask(self, name: str, *arguments: ast.expr) -> Any:
        """Return a call of the run-time function `name`."""
        return self.call(self.runtime(name), *arguments)

    def run(self, plan: ast.expr) -> Any:
        return self.call(self.load(CALL), self(ast.Starred, plan, LOAD))

    def release(self, names: Iterable[str]) -> Any:
        """Return an assignment of None to hidden variables, so that their arrays can go."""
        value = self.constant(None)
        for name in names:
            value = self(ast.NamedExpr, self.store(name), value)
        return value

    def joined(self, op: ast.boolop, tests: list[ast.expr]) -> Any:
        return tests[0] if len(tests) == 1 else self(ast.BoolOp, op, tests)
