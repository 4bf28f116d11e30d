"""Walking a tree, and knowing at each place what its scope allows."""

import ast
import zlib
from collections.abc import Container, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from npcompat._instrument.rewriting.survey import Function, Survey

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Frame:
    """The hidden variables of one module, class or function, which are used as a stack."""

    def __init__(self, prefix: str = "") -> None:
        self.prefix, self.depth, self.scalar_paths = prefix, 0, 0
        self.used: set[str] = set()

    def reserve(self) -> str:
        name = f"__npcompat_{self.prefix}{self.depth}__"  # dunders escape mangling and Enum
        self.depth += 1
        self.used.add(name)
        return name


class Scope(NamedTuple):
    frame: Frame
    is_class: bool = False
    #: The code may run often, so a path for scalars is worth its size.
    is_hot: bool = False
    #: Hidden variables may outlive their statement, and expressions may assign them.
    keeps_hidden: bool = False
    #: Inside a comprehension's iterable, where Python forbids assignment expressions.
    in_iterable: bool = False
    #: Names that no call can rebind.
    stable: frozenset[str] = frozenset()
    #: Names that count through a `range`.
    counters: frozenset[str] = frozenset()


class ScopedRewriter(ast.NodeTransformer):
    def __init__(
        self, survey: Survey, filename: str, marked: Container[int], only_marked: bool = False
    ) -> None:
        self.survey, self.marked, self.only_marked = survey, marked, only_marked
        # One namespace can run several sources at once, as nested notebook cells do.
        self.tag = f"{zlib.crc32(filename.encode(errors='replace')):x}"
        self.scope = Scope(Frame(f"{self.tag}_"))
        #: A generator expression that is used up before anything else runs.
        self._consumed_at_once: ast.expr | None = None

    @contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = outer

    def rewrite_fields(self, node: ast.AST, *fields: str) -> None:
        for name in fields:
            value = getattr(node, name, None)
            if isinstance(value, ast.AST):
                setattr(node, name, self.visit(value))
            elif type(value) is list:
                items: list[Any] = []
                for item in value:
                    new = self.visit(item) if isinstance(item, ast.AST) else item
                    items += new if type(new) is list else [new]
                value[:] = items

    def generic_visit(self, node: ast.AST) -> ast.AST:
        self.rewrite_fields(node, *node._fields)
        return node

    def meaning(self, node: ast.expr) -> str | None:
        return None if self.scope.is_class else self.survey.meaning(node)

    def function_scope(self, node: Function) -> Scope:
        return Scope(
            Frame(),
            is_hot=True,
            keeps_hidden=not self.survey.may_read_namespace(node),
            in_iterable=self.scope.in_iterable,
            stable=frozenset(self.survey.variables[node] - self.survey.volatile),
        )

    def counter(self, loop: ast.For | ast.comprehension, within: Any) -> frozenset[str]:
        """Return the loop's variable, if all through `within` it is an item of a `range`."""
        match loop.target, loop.iter:
            case ast.Name(id=name), ast.Call(func=function) if self.meaning(
                function
            ) == "builtins.range" and self.survey.is_bound_once(name, within):
                return frozenset({name})
        return frozenset()

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        self.rewrite_fields(node, "args")
        with self.within(self.function_scope(node)):
            self.rewrite_fields(node, "body")
        return node

    def _visit_comprehension(self, node: Comprehension) -> ast.AST:
        outer = self.scope
        # Its assignments land in the enclosing scope, which several live generators would share.
        is_lazy = type(node) is ast.GeneratorExp and node is not self._consumed_at_once
        counters = frozenset().union(*(self.counter(x, node) for x in node.generators))
        inner = outer._replace(
            is_hot=not outer.is_class,
            keeps_hidden=outer.keeps_hidden and not is_lazy,
            counters=counters if is_lazy else counters | outer.counters,
        )
        for index, generator in enumerate(node.generators):
            with self.within((inner if index else outer)._replace(in_iterable=True)):
                self.rewrite_fields(generator, "iter")
        with self.within(inner):
            for generator in node.generators:
                self.rewrite_fields(generator, "ifs")
            self.rewrite_fields(node, *(name for name in node._fields if name != "generators"))
        return node

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = _visit_comprehension

    def _leave(self, node: ast.AST) -> Any:
        return node

    visit_Name = visit_Constant = visit_arg = visit_TypeAlias = _leave
    visit_MatchValue = visit_MatchMapping = visit_MatchClass = _leave
