"""Which names a piece of source binds, and to what."""

import ast
import builtins
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Loop = ast.For | ast.AsyncFor | ast.While

_WITH_A_SCOPE = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_NAMELESS = frozenset({ast.Attribute, ast.BinOp, ast.Call, ast.Constant, ast.Name, ast.Subscript})
_LOOKS_AT_NAMESPACES = frozenset({"locals", "globals", "vars", "dir", "eval", "exec"})


@dataclass(frozen=True)
class ItemOf:
    """Item `position` of each element of `iterable`, or the element itself."""

    iterable: ast.expr
    position: int | None = None


Source = ast.expr | ItemOf | None  # None: cannot be told from the text


def children(node: ast.AST) -> list[ast.AST]:
    """Return what `ast.iter_child_nodes` yields, but for contexts, in a fraction of its time."""
    found: list[ast.AST] = []
    for field, value in vars(node).items():
        if type(value) is list:
            found += [item for item in value if isinstance(item, ast.AST)]
        elif isinstance(value, ast.AST) and field != "ctx":
            found.append(value)
    return found


def walk(node: ast.AST) -> list[ast.AST]:
    """Return the nodes of a tree, parents first."""
    nodes = [node]
    for each in nodes:
        nodes += children(each)
    return nodes


def walk_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Walk, but stay out of the bodies of nested functions and classes."""
    pending = list(nodes)
    while pending:
        node = pending.pop()
        yield node
        inner = children(node)
        if isinstance(node, _WITH_A_SCOPE):
            body = node.body if isinstance(node.body, list) else [node.body]
            inside = set(map(id, body))
            inner = [child for child in inner if id(child) not in inside]
        pending += inner


def parameters(arguments: ast.arguments) -> set[str]:
    return {node.arg for node in ast.iter_child_nodes(arguments) if isinstance(node, ast.arg)}


def bindings(nodes: Iterable[ast.AST]) -> dict[str, list[Source]]:
    """Map each name that `nodes` bind in their own scope to the sources of its values."""
    sources: dict[int, Source] = {}
    found: dict[str, list[Source]] = {}
    for node in walk_scope(nodes):  # parents come before their targets
        for target, source in () if type(node) in _NAMELESS else _assignments(node):
            sources[id(target)] = source
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            found.setdefault(node.id, []).append(sources.get(id(node)))
        elif name := _declared_name(node):
            found.setdefault(name, []).append(None)
    return found


def _assignments(node: ast.AST) -> Iterator[tuple[ast.expr, Source]]:
    match node:
        case ast.Assign(targets=targets, value=value):
            for target in targets:
                yield from _unpacked(target, value)
        case (
            ast.AnnAssign(target=target, value=source) | ast.NamedExpr(target=target, value=source)
        ):
            yield target, source
        case ast.AugAssign(target=ast.Name(id=name) as target, op=op, value=value):
            yield target, ast.BinOp(ast.Name(name, ast.Load()), op, value)
        case ast.For(target=target, iter=items) | ast.comprehension(target=target, iter=items):
            yield target, ItemOf(items)
            if isinstance(target, ast.Tuple):
                for position, item in enumerate(target.elts):
                    yield item, ItemOf(items, position)


def _unpacked(target: ast.expr, value: ast.expr) -> Iterator[tuple[ast.expr, Source]]:
    yield target, value
    if (
        isinstance(target, ast.Tuple)
        and isinstance(value, ast.Tuple)
        and not any(isinstance(item, ast.Starred) for item in target.elts + value.elts)
    ):
        for pair in zip(target.elts, value.elts, strict=False):
            yield from _unpacked(*pair)


def _declared_name(node: ast.AST) -> str | None:
    if type(node) in _NAMELESS:  # most nodes, and `match` is slow
        return None
    match node:
        case ast.alias(name=name, asname=alias):
            return alias or name.partition(".")[0]
        case ast.MatchMapping(rest=rest):
            return rest
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
        case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
            return node.name
    return None


def read_before_bound(block: Iterable[ast.stmt], bound: set[str]) -> set[str]:
    """Return the names whose earlier value `block` may read; add to `bound` those it sets."""
    read: set[str] = set()
    for statement in block:
        if isinstance(statement, ast.If):
            read |= names_in(statement.test) - bound
            taken, skipped = set(bound), set(bound)
            read |= read_before_bound(statement.body, taken)
            read |= read_before_bound(statement.orelse, skipped)
            bound |= taken & skipped
        elif isinstance(statement, ast.Assign):
            stored = {
                node.id
                for target in statement.targets
                for node in walk(target)
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            }
            read |= (names_in(statement.value) | (names_in(statement) - stored)) - bound
            bound |= stored
        else:
            read |= names_in(statement) - bound
    return read


def names_in(node: ast.AST) -> set[str]:
    return {inner.id for inner in walk(node) if isinstance(inner, ast.Name)}


def looks_at_namespaces(nodes: Iterable[ast.AST]) -> bool:
    """Return whether any of `nodes` could see variables that the user did not write."""
    harmless: set[int] = set()
    for node in nodes:
        match node:
            case ast.Call(func=ast.Name(id="vars" | "dir") as function, args=[_]):
                harmless.add(id(function))
            case ast.Name(id=name) if name in _LOOKS_AT_NAMESPACES and id(node) not in harmless:
                return True
            case ast.Attribute(attr="f_locals" | "f_globals"):
                return True
    return False


class ModuleNames:
    """What the names of a module mean, where that is the same in all its scopes."""

    def __init__(self, tree: ast.AST, predefined: Iterable[str] = ()) -> None:
        self._meanings: dict[str, str | None] = dict.fromkeys(predefined)
        self._starred: set[str] = set()
        self.declarations: list[ast.Global | ast.Nonlocal] = []
        self.switches_policy = False
        imports: dict[int, str] = {}
        for node in walk(tree):
            name, meaning = _declared_name(node), imports.get(id(node))
            spelling = getattr(node, "attr", None) or getattr(node, "id", "")
            self.switches_policy |= spelling.endswith("allow_float64")
            match node:
                case ast.Import(names=aliases):
                    for alias in aliases:
                        top = alias.name.partition(".")[0]
                        imports[id(alias)] = alias.name if alias.asname else top
                case ast.ImportFrom(module=module, names=aliases, level=level):
                    origin = "." * level + (module or "")
                    imports.update({id(alias): f"{origin}.{alias.name}" for alias in aliases})
                    if aliases[0].name == "*":
                        self._starred.add(origin)
                case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                    pass
                case ast.Name():
                    name = None
                case ast.FunctionDef(decorator_list=[]) | ast.ClassDef(decorator_list=[]):
                    meaning = f"<defined>.{name}"
                case ast.Global() | ast.Nonlocal():
                    self.declarations.append(node)
            if name and self._meanings.setdefault(name, meaning) != meaning:
                self._meanings[name] = None

    def meaning(self, node: ast.expr) -> str | None:
        """Return the dotted name of what `node` is: "math.sin", "builtins.len" or None."""
        attributes: list[str] = []
        while isinstance(node, ast.Attribute):
            attributes.insert(0, node.attr)
            node = node.value
        if not isinstance(node, ast.Name):
            return None
        root = self._meanings.get(node.id, self._unbound(node.id))
        return root and ".".join([root, *attributes])

    def _unbound(self, name: str) -> str | None:
        # NumPy and pylab export abs, min, max, pow and round; nobody exports a range of their own.
        if name in ("range", "len", "int", "float", "enumerate") or not self._starred:
            return f"builtins.{name}" if hasattr(builtins, name) else None
        if self._starred == {"math"}:
            home = next((module for module in (math, builtins) if hasattr(module, name)), None)
            return f"{home.__name__}.{name}" if home else None
        return None
