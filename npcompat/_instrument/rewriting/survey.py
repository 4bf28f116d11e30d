"""What one pass over a module shows about its names. It only ever saves tests at run time."""

import ast
import bisect
import builtins
import importlib
from collections import defaultdict

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

# Python's own, and not what a program has added.
_BUILTINS = frozenset(
    name
    for name, value in vars(builtins).items()
    if (getattr(value, "__module__", ""), getattr(value, "__name__", "")) == ("builtins", name)
)
_OWN_DEFINITION = "<defined>"
# Modules whose names are known, so that `import *` from them hides nothing.
_KNOWN_MODULES = ("cmath", "heapq", "math", "numpy")
_NAMESPACE_READERS = frozenset({"locals", "globals", "vars", "dir", "f_locals", "f_globals"})


class Survey:
    def __init__(self, tree: ast.AST, shares_namespace: bool) -> None:
        """`shares_namespace` says that other code binds names there too, as in a notebook."""
        #: Names that can change in the middle of an expression.
        self.volatile: set[str] = set()
        #: The variables of each function.
        self.variables: dict[ast.AST, set[str]] = defaultdict(set)
        self._meanings: dict[str, str | None] = {}
        self._is_open = shares_namespace
        self._is_read_anywhere = False
        self._binding_lines: dict[str, list[int]] = defaultdict(list)
        self._reading_lines: list[int] = []
        self._assigned_attributes: set[str] = set()
        self._own_methods: set[ast.Attribute] = set()
        self._methods: dict[ast.AST | None, tuple[str, set[str]]] = {}  # its `self`, its class's
        self._walk(tree)
        for lines in (self._reading_lines, *self._binding_lines.values()):
            lines.sort()

    def meaning(self, node: ast.expr) -> str | None:
        """Return what `node` surely is, such as "math.sin" or "builtins.len", or else None."""
        if type(node) is ast.Attribute and type(node.value) is ast.Name:
            module = self.meaning(node.value)
            return f"{module}.{node.attr}" if module in _KNOWN_MODULES else None
        if type(node) is not ast.Name or self._is_open:
            return None
        return self._meanings.get(node.id, f"builtins.{node.id}" if node.id in _BUILTINS else None)

    def is_own_method(self, node: ast.Attribute) -> bool:
        """Return whether this is `self.name` for a plain method that nothing here replaces."""
        return node in self._own_methods and node.attr not in self._assigned_attributes

    def is_bound_once(self, name: str, within: ast.stmt | ast.expr) -> bool:
        return name not in self.volatile and _count(self._binding_lines[name], within) == 1

    def may_read_namespace(self, node: Function | None) -> bool:
        """Return whether a function, or else the module, may list its own variables."""
        lines = self._reading_lines
        return self._is_read_anywhere or bool(_count(lines, node) if node else lines)

    def _bind(
        self, name: str, line: int, scope: ast.AST | None, meaning: str | None = None
    ) -> None:
        self._binding_lines[name].append(line)
        if scope:
            self.variables[scope].add(name)
        # A class's names are seen only in its body, where no meaning is relied on.
        if type(scope) is ast.ClassDef:
            if meaning is None:
                self._assigned_attributes.add(name)
        else:
            if scope and name in _BUILTINS:
                meaning = None  # other scopes see the built-in
            if self._meanings.setdefault(name, meaning) != meaning:
                self._meanings[name] = None

    def _walk(self, tree: ast.AST) -> None:
        pending: list[tuple[ast.AST, ast.AST | None]] = [(tree, None)]
        while pending:
            node, scope = pending.pop()
            if type(node) is ast.Name:
                if type(node.ctx) is not ast.Load:
                    self._bind(node.id, node.lineno, scope)
                elif node.id in _NAMESPACE_READERS:
                    self._reading_lines.append(node.lineno)
                continue
            skipped = self._note(node, scope)
            for field in node._fields:
                if field == "ctx" or field == skipped:
                    continue
                inner = scope
                if field == "body" and isinstance(node, Function | ast.ClassDef):
                    inner = node
                elif field == "target" and type(node) is ast.comprehension:
                    inner = node  # its variables are not the function's
                value = getattr(node, field, None)
                if type(value) is list:
                    pending += [(x, inner) for x in value if isinstance(x, ast.AST)]
                elif isinstance(value, ast.AST):
                    pending.append((value, inner))

    def _note(self, node: ast.AST, scope: ast.AST | None) -> str | None:
        """Note what `node` binds or reads, and return a field that needs no look."""
        match node:
            case ast.Constant() | ast.BinOp() | ast.Subscript():
                pass
            case ast.Attribute(attr=name) if name in _NAMESPACE_READERS:
                self._reading_lines.append(node.lineno)
            case ast.Attribute(attr=name, ctx=ast.Store()):
                self._assigned_attributes.add(name)
            case ast.Attribute(value=ast.Name(id=owner), attr=name) if scope in self._methods:
                if owner == self._methods[scope][0] and name in self._methods[scope][1]:
                    self._own_methods.add(node)
            case ast.Call(func=ast.Name(id="vars" | "dir"), args=[_]):
                return "func"
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda() | ast.ClassDef():
                if not isinstance(node, ast.Lambda):
                    meaning = None if node.decorator_list else _OWN_DEFINITION
                    self._bind(node.name, node.lineno, scope, meaning)
                if isinstance(node, ast.ClassDef):
                    self._note_methods(node)
                else:
                    for x in ast.iter_child_nodes(node.args):
                        if isinstance(x, ast.arg):
                            self._bind(x.arg, x.lineno, node)
            case ast.Import() | ast.ImportFrom():
                for alias in node.names:
                    self._note_import(node, alias, scope)
            case ast.Global(names=names) | ast.Nonlocal(names=names):
                self.volatile.update(names)
                self._meanings.update(dict.fromkeys(names))
            case ast.NamedExpr(target=target):
                self.volatile.add(target.id)
            case (
                ast.ExceptHandler(name=str(name))
                | ast.MatchAs(name=str(name))
                | ast.MatchStar(name=str(name))
                | ast.MatchMapping(rest=str(name))
            ):
                self._bind(name, node.lineno, scope)
        return None

    def _note_methods(self, node: ast.ClassDef) -> None:
        plain = [x for x in node.body if isinstance(x, ast.FunctionDef) and not x.decorator_list]
        names = {method.name for method in plain}
        for method in plain:
            for first in (method.args.posonlyargs + method.args.args)[:1]:
                self._methods[method] = first.arg, names

    def _note_import(
        self, node: ast.Import | ast.ImportFrom, alias: ast.alias, scope: ast.AST | None
    ) -> None:
        name, line = alias.name, node.lineno
        module = "" if isinstance(node, ast.Import) else f"{'.' * node.level}{node.module}"
        if name in _NAMESPACE_READERS:
            self._is_read_anywhere = True  # under some other name
        if name == "*" and module in _KNOWN_MODULES:
            source = importlib.import_module(module)
            for each in getattr(source, "__all__", dir(source)):
                self._bind(each, line, scope, f"{module}.{each}")
        elif name == "*":
            self._is_open = True
        else:
            meaning = f"{module}.{name}" if module else name
            meaning = "numpy" if meaning == "npcompat" else meaning
            is_known = (module or meaning) in _KNOWN_MODULES
            bound = alias.asname or name.partition(".")[0]
            self._bind(bound, line, scope, meaning if is_known else None)


def _count(lines: list[int], node: ast.stmt | ast.expr) -> int:
    last = node.end_lineno or node.lineno
    return bisect.bisect_right(lines, last) - bisect.bisect_left(lines, node.lineno)
