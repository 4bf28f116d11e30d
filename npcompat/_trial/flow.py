"""Which statements can lead to which, judged by the names that they read and write."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from npcompat._trial.readings import called_name
from npcompat._trial.records import Line
from npcompat._trial.sources import source_of

_Function = ast.FunctionDef | ast.AsyncFunctionDef
LOOPS = ast.For | ast.AsyncFor | ast.While


@dataclass(eq=False)
class Statement:
    line: Line
    node: ast.stmt
    function: _Function | None
    #: The first lines of the tests and loops around it, innermost first.
    guards: list[Line]
    #: Its nodes, less those of the statements within it.
    nodes: list[ast.AST]

    def names(self) -> set[str]:
        """Return the variables that it mentions, and with a dot the attributes."""
        return {name for node in self.nodes if (name := _name(node))}

    @property
    def leaves_loop(self) -> bool:
        arms = [*self.node.body, *self.node.orelse] if isinstance(self.node, ast.If) else []
        return any(isinstance(x, ast.Break | ast.Return) for x in arms) and bool(self.guards)


def _name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Subscript | ast.Starred):
        return _name(node.value)
    return f".{node.attr}" if isinstance(node, ast.Attribute) else getattr(node, "id", None)


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += (x for x in ast.iter_child_nodes(node) if not isinstance(x, ast.stmt))


class Flow:
    def __init__(self, files: Iterable[str]) -> None:
        self.statements: dict[Line, Statement] = {}
        self._within: dict[str, list[Statement]] = defaultdict(list)
        for file in files:
            source = source_of(file)
            for node in ast.walk(source.tree):
                if isinstance(node, ast.stmt):
                    self._add(file, node, source.around(node))
        self._writers: dict[str, list[Statement]] = defaultdict(list)
        self._readers: dict[str, list[Statement]] = defaultdict(list)
        for statement in self.statements.values():
            for name in self._written(statement):
                self._writers[name].append(statement)
            for name in statement.names():
                self._readers[name.lstrip(".")].append(statement)

    def _add(self, file: str, node: ast.stmt, around: list[ast.AST]) -> None:
        if known := self.statements.get(line := (file, node.lineno)):  # as in `a = 1; b = 2`
            known.nodes += _own_nodes(node)
            return
        function = next((x for x in around if isinstance(x, _Function)), None)
        guards = [(file, x.lineno) for x in around if isinstance(x, ast.If | LOOPS)]
        self.statements[line] = Statement(line, node, function, guards, [*_own_nodes(node)])
        if function:
            self._within[_called_as(function, around)].append(self.statements[line])

    def _written(self, statement: Statement) -> set[str]:
        changed: list[ast.AST] = []
        for node in statement.nodes:
            match node:
                case ast.Expr(value=ast.Call(func=function, args=arguments) as call):
                    changed += [function.value] if isinstance(function, ast.Attribute) else []
                    changed += arguments if called_name(call) in self._within else []
                case ast.keyword(arg="out"):
                    changed.append(node.value)
                case _ if isinstance(getattr(node, "ctx", None), ast.Store):
                    changed.append(node)
        return {name for node in changed if (name := _name(node))} - {"np", "plt", "self"}

    def at(self, line: Line) -> Statement | None:
        node = source_of(line[0]).statements.get(line[1])
        return self.statements.get((line[0], node.lineno)) if node else None

    def writers(self, name: str) -> list[Statement]:
        return self._writers.get(name, [])

    def inputs(self, statement: Statement) -> list[Statement]:
        """Return the statements that may have made what this one reads, or decided that it runs."""
        found = [self.statements[line] for line in statement.guards]
        if isinstance(statement.node, LOOPS):
            found += [
                x for x in self.statements.values() if statement.line in x.guards and x.leaves_loop
            ]
        pending, seen = [statement], {statement}
        while pending:
            reader = pending.pop()
            function = reader.function
            parameters = (
                {x.arg for x in ast.walk(function.args) if isinstance(x, ast.arg)}
                if function
                else set()
            )
            for name in sorted(reader.names()):
                writers = self.writers(name)
                local = [
                    x for x in writers if x.function is function and x.line[0] == reader.line[0]
                ]
                is_local = local or name in parameters
                found += local if is_local and not name.startswith(".") else writers
                found += self._results(name.lstrip("."))
                if function and name in parameters and name != "self":
                    # What it was given is what its callers read, and its defaults.
                    found.append(self.statements[reader.line[0], function.lineno])
                    around = source_of(reader.line[0]).around(function)
                    callers = set(self._readers.get(_called_as(function, around), ())) - seen
                    pending += sorted(callers, key=lambda x: x.line)
                    seen |= callers
        return list(dict.fromkeys(found))

    def callers(self, statement: Statement) -> list[Statement]:
        return self._readers.get(statement.function.name, []) if statement.function else []

    def _results(self, function: str) -> list[Statement]:
        """Return the statements by which a function returns something, or changes it in place."""
        return [
            x
            for x in self._within.get(function, ())
            if isinstance(x.node, ast.Return | ast.Expr | ast.AugAssign)
            or any(
                isinstance(y, ast.Subscript | ast.Attribute) and isinstance(y.ctx, ast.Store)
                for y in x.nodes
            )
        ]


def _called_as(function: _Function, around: list[ast.AST]) -> str:
    owner = next((x for x in around if isinstance(x, ast.ClassDef)), None)
    return owner.name if owner and function.name == "__init__" else function.name
