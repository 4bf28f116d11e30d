"""The rewriting of operators and calls.

`a * b` becomes `a * b if <both are plain numbers> else call(*prepare(a, b))`. `prepare` only
chooses what to run, and the user's own frame runs it. So tracebacks and warnings name the user's
line, and an operand that is a temporary array has one reference, which lets NumPy reuse it.
"""

import ast
import operator
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from types import FunctionType
from typing import Any, TypeVar

from npcompat._instrument import calls, operators
from npcompat._instrument.bindings import Comprehension, ModuleNames
from npcompat._instrument.embedding import Embedded, Embedding
from npcompat._instrument.plain import Prover, is_literal
from npcompat._instrument.scopes import Scope, comprehension_scope, function_scope, module_scope

Node = TypeVar("Node", bound=ast.AST)

# Each rewritten operator nests several nodes deep, and the compiler's recursion is limited.
_LONGEST_CHAIN = 100
_EAGER_CONSUMERS = frozenset(
    [f"builtins.{name}" for name in ("all", "any", "list", "max", "min", "sum", "tuple")]
    + ["math.fsum"]
)


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def store(name: str) -> ast.Name:
    return ast.Name(name, ast.Store())


def located(new: Node, old: ast.AST) -> Node:
    """Give `old`'s position to all the nodes of `new` that have none."""
    pending: list[ast.AST] = [new]
    while pending:
        node = pending.pop()
        if not hasattr(node, "lineno"):
            ast.copy_location(node, old)
            pending += ast.iter_child_nodes(node)
    return new


def _all(tests: list[ast.expr]) -> ast.expr:
    return tests[0] if len(tests) == 1 else ast.BoolOp(ast.And(), tests)


def _with_operands(node: ast.expr, operands: Sequence[ast.expr]) -> ast.expr:
    match node:
        case ast.BinOp(op=op):
            return ast.BinOp(operands[0], op, operands[1])
        case ast.UnaryOp(op=sign):
            return ast.UnaryOp(sign, operands[0])
        case ast.Compare(ops=ops):
            return ast.Compare(operands[0], ops, [operands[1]])
    assert isinstance(node, ast.Call)
    return ast.Call(node.func, list(operands), [])


class ExpressionRewriter(ast.NodeTransformer):
    def __init__(self, tree: ast.AST, filename: str, predefined: Iterable[str] = ()) -> None:
        self.filename = filename
        self.embedding = Embedding()
        self.names = ModuleNames(tree, predefined)
        self.prover = Prover(self.names)
        self.scope = module_scope(tree, self.names)
        self._consumed_at_once: ast.expr | None = None

    @contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = outer

    def rewrite_fields(self, node: ast.AST, *fields: str) -> None:
        holder = ast.AST()
        holder._fields = fields  # type: ignore[misc]
        vars(holder).update({name: getattr(node, name) for name in fields})
        self.generic_visit(holder)
        for name in fields:
            setattr(node, name, getattr(holder, name))

    # Tests of type

    def type_of(self, value: ast.expr) -> ast.expr:
        return self.embedding.call(type, value)

    def has_type(self, values: Sequence[ast.expr], kind: type) -> ast.expr:
        """Test that all of `values` are exactly `kind`. Up to two are evaluated in any case."""
        first, *rest = [*map(self.type_of, values), self.embedding.load(kind)]
        return ast.Compare(first, [ast.Is() for _ in rest], rest)

    def _among_plain_types(self, name: ast.expr) -> ast.expr:
        return ast.Compare(self.type_of(name), [ast.In()], [self.embedding.load(operators.PLAIN)])

    def are_plain(self, names: Iterable[str]) -> ast.expr:
        # Testing for float first costs half of what the set does.
        return _all(
            [
                ast.BoolOp(ast.Or(), [self.has_type([name], float), self._among_plain_types(name)])
                for name in map(load, names)
            ]
        )

    # Operators

    def _visit_operation(self, node: ast.expr) -> ast.AST:
        if not self.prover.operands(node) or self.is_settled(node):
            return self._visit_operands(node)
        if _chain_length(node) > _LONGEST_CHAIN:
            native = self._visit_operands(node)
            return located(self.embedding.call(operators.settled, native), node)
        return located(self.operation(node, self._preparer(node)), node)

    visit_BinOp = visit_UnaryOp = visit_Compare = _visit_operation

    def is_settled(self, node: ast.expr) -> bool:
        return all(self.prover.is_plain(x, self.scope.plain) for x in self.prover.operands(node))

    def _visit_operands(self, node: ast.expr) -> ast.expr:
        """Rewrite what an operation contains, and leave the operation itself to Python."""
        if _chain_length(node) <= _LONGEST_CHAIN:
            self.generic_visit(node)
            return node
        link = node
        while isinstance(link, ast.BinOp):
            last, link = link, link.left
            last.right = self.visit(last.right)
        last.left = self.visit(link)
        return node

    def _preparer(self, node: ast.expr) -> list[ast.expr]:
        """Return the function that prepares `node`, and any arguments before the operands."""
        if isinstance(node, ast.Call):
            return [self.embedding.load(operators.prepare_builtin), node.func]
        assert isinstance(node, ast.BinOp | ast.UnaryOp | ast.Compare)
        op = node.ops[0] if isinstance(node, ast.Compare) else node.op
        return [self.embedding.load(operators.PREPARERS[type(op).__name__])]

    def operation(self, node: ast.expr, preparer: list[ast.expr]) -> ast.expr:
        """Rewrite one operation, with the cheapest test for plain numbers that its scope allows."""
        operands = self.prover.operands(node)
        names = self._only_names(node) if self.scope.rereads else None
        if names:
            careful = self.prepared(preparer, [self._careful(x) for x in operands])
            return ast.IfExp(self.are_plain(names), node, careful)
        if self.scope.assigns_in_expressions:
            return self._through_temporaries(node, preparer)
        return self.prepared(preparer, [self.visit(x) for x in operands])

    def prepared(
        self, preparer: list[ast.expr], operands: list[ast.expr], held: Iterable[str] = ()
    ) -> ast.expr:
        """Return the call that prepares an operation, lets go of `held` variables, and runs it."""
        release: ast.expr = ast.Constant(None)
        for name in held:
            release = ast.NamedExpr(store(name), release)
        keywords = [ast.keyword("_", release)] if isinstance(release, ast.NamedExpr) else []
        plan = ast.Call(preparer[0], [*preparer[1:], *operands], keywords)
        return self.embedding.call(operator.call, ast.Starred(plan, ast.Load()))

    def _only_names(self, node: ast.expr) -> list[str] | None:
        """Return the names to test, if `node` is made of operators, names and numbers alone."""
        if isinstance(node, ast.Name):
            return [] if node.id in self.scope.plain else [node.id]
        if isinstance(node, ast.Constant | ast.Attribute) and self.prover.is_plain(node, set()):
            return []
        names: list[str] = []
        operands = self.prover.operands(node)
        if not operands or _chain_length(node) > _LONGEST_CHAIN:
            return None
        for operand in operands:
            # A comparison of NumPy scalars gives numpy.bool, which is not plain.
            found = None if isinstance(operand, ast.Compare) else self._only_names(operand)
            if found is None:
                return None
            names += [name for name in found if name not in names]
        return names

    def _careful(self, node: ast.expr) -> ast.expr:
        """Return a copy of an expression of names in which every operator is prepared."""
        if self.is_settled(node):
            return node
        operands = self.prover.operands(node)
        careful = self.prepared(self._preparer(node), [self._careful(x) for x in operands])
        if not any(map(self.prover.operands, operands)):
            # Coefficients such as `2 * dx` are plain even where the whole expression is not.
            careful = ast.IfExp(self.are_plain(self._only_names(node) or ()), node, careful)
        return located(careful, node)

    def _through_temporaries(self, node: ast.expr, preparer: list[ast.expr]) -> ast.expr:
        operands = self.prover.operands(node)
        values: list[ast.expr] = []
        tested: list[tuple[ast.expr, ast.expr]] = []  # the first reading of a value, and later ones
        held: list[str] = []
        with ExitStack() as reserved:
            for operand in operands:
                if is_literal(operand):
                    values.append(operand)
                elif self.is_stable(operand) or (
                    isinstance(operand, ast.Name) and operand is operands[-1]
                ):
                    values.append(operand)
                    if not self.prover.is_plain(operand, self.scope.plain):
                        tested.append((operand, operand))
                else:
                    value = self.visit(operand)
                    held.append(reserved.enter_context(self.scope.temporaries.reserve()))
                    values.append(load(held[-1]))
                    tested.append((ast.NamedExpr(store(held[-1]), value), values[-1]))
        native = _with_operands(node, values)
        if not tested:
            return native
        test = ast.BoolOp(
            ast.Or(),
            [
                self.has_type([first for first, _ in tested], float),
                _all([self._among_plain_types(later) for _, later in tested]),
            ],
        )
        return ast.IfExp(test, native, self.prepared(preparer, values, held))

    def is_stable(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id in self.scope.stable

    # Calls

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if self.prover.operands(node):
            return self._visit_operation(node)
        function = node.func
        meaning = self.names.meaning(function)
        if meaning in _EAGER_CONSUMERS and node.args:
            self._consumed_at_once = node.args[0]
        self.generic_visit(node)
        if isinstance(function, Embedded) or not calls.may_need_substitute(function, meaning):
            return node
        node.func = self.embedding.call(calls.substitute, node.func)
        if isinstance(function, ast.Name) and self.scope.rereads:
            node.func = ast.IfExp(self.has_type([function], FunctionType), function, node.func)
        located(node.func, function)
        if isinstance(function, ast.Attribute) and function.end_lineno != node.lineno:
            # Python places a method call on the line of the method's name.
            node.lineno = function.end_lineno or node.lineno
            node.col_offset = max((function.end_col_offset or 0) - len(function.attr), 0)
        return node

    # Scopes, and what is not evaluated as an ordinary expression

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        self.rewrite_fields(node, "args")
        with self.within(function_scope(node, self.scope, self.names, self.prover)):
            self.rewrite_fields(node, "body")
        return node

    def _visit_comprehension(self, node: Comprehension) -> ast.AST:
        lazy = isinstance(node, ast.GeneratorExp) and node is not self._consumed_at_once
        inner = comprehension_scope(node, self.scope, self.prover, lazy)
        for index, generator in enumerate(node.generators):
            with self.within(replace(inner if index else self.scope, in_iterable=True)):
                self.rewrite_fields(generator, "iter")
        with self.within(inner):
            for generator in node.generators:
                self.rewrite_fields(generator, "ifs")
            self.rewrite_fields(node, *(name for name in node._fields if name != "generators"))
        return node

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = _visit_comprehension

    def _leave(self, node: ast.AST) -> Any:
        return node

    visit_arg = visit_MatchValue = visit_MatchMapping = visit_MatchClass = visit_TypeAlias = _leave


def _chain_length(node: ast.expr) -> int:
    length = 0
    while isinstance(node, ast.BinOp):
        length, node = length + 1, node.left
    return length
