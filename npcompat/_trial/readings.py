"""Finding, in source, what is worked out from clocks, byte counts and literals alone."""

import ast
from collections.abc import Iterator

_SOURCES = (
    *("time.time", "time.perf_counter", "time.monotonic", "time.process_time", "time.thread_time"),
    *("timeit.", "tracemalloc.", "resource.", "psutil.", "os.times", "os.getpid", "os.urandom"),
    *("datetime.datetime.now", "datetime.datetime.today", "datetime.datetime.utcnow"),
    *("sys.getsizeof", "os.path.getsize", "secrets."),
)
_SIZES = frozenset({"nbytes", "itemsize", "st_size"})
_FORMATTERS = frozenset(
    {"str", "repr", "int", "float", "round", "format", "abs", "min", "max", "divmod", "print"}
)


def called_name(call: ast.Call) -> str | None:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", None)


class Readings:
    """A module's names count whatever their scope, so one with two uses is no reading."""

    def __init__(self, tree: ast.Module, more_sources: tuple[str, ...] = ()) -> None:
        self._sources = (*_SOURCES, *more_sources)
        self._imports: dict[str, str] = {}
        self._values: dict[str, list[ast.expr | None]] = {}
        assigned: dict[ast.AST, ast.expr | None] = {}
        for node in ast.walk(tree):
            match node:
                case ast.Import() | ast.ImportFrom():
                    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                    self._imports |= {x.asname or x.name: prefix + x.name for x in node.names}
                case ast.Assign():
                    assigned |= dict.fromkeys(node.targets, node.value)
                case ast.AnnAssign() | ast.AugAssign():
                    assigned[node.target] = node.value
                case ast.Name(ctx=ast.Store()):
                    self._values.setdefault(node.id, []).append(assigned.get(node))
                case ast.FunctionDef():
                    self._values.setdefault(node.name, []).append(None)
                case ast.arg():
                    self._values.setdefault(node.arg, []).append(None)
        self._constants = {
            name
            for name, values in self._values.items()
            if len(values) == 1 and isinstance(values[0], ast.Constant)
        }
        self.variables: set[str] = set()
        while more := {
            name
            for name, values in self._values.items()
            if name not in self.variables and all(x and self.is_reading(x) for x in values)
        }:
            self.variables |= more

    def meaning(self, node: ast.expr) -> str:
        """Return the dotted name of what was imported as `node`."""
        if isinstance(node, ast.Attribute):
            return f"{self.meaning(node.value)}.{node.attr}"
        name = getattr(node, "id", "")
        starred = "?" if name in self._values else self._imports.get("*", "?")
        return self._imports.get(name) or starred.replace("*", name)

    def _leaves(self, root: ast.AST) -> Iterator[bool]:
        """Yield True for each reading in an expression, and False for all else that can vary."""
        pending = [root]
        while pending:
            match node := pending.pop():
                case ast.Call() if self.meaning(node.func).startswith(self._sources):
                    yield True
                case ast.Call(func=ast.Name(id=name)) if name in _FORMATTERS:
                    pending += [*node.args, *(x for x in node.keywords if x.arg != "file")]
                case ast.Attribute(attr=name) if name in _SIZES:
                    yield True
                case ast.Name(id=name) if name not in self._constants:
                    yield name in self.variables
                case _:
                    pending += ast.iter_child_nodes(node)

    def is_reading(self, node: ast.AST) -> bool:
        return set(self._leaves(node)) == {True}

    def is_constant(self, node: ast.AST) -> bool:
        return not set(self._leaves(node))

    def has_reading(self, node: ast.AST) -> bool:
        return any(self._leaves(node))

    def has_size(self, node: ast.AST) -> bool:
        """Return whether an expression counts bytes, itself or through a variable."""
        names = {x.id for x in ast.walk(node) if isinstance(x, ast.Name)}
        roots = [node, *(x for name in names for x in self._values.get(name, ()) if x)]
        return any(getattr(x, "attr", None) in _SIZES for root in roots for x in ast.walk(root))
