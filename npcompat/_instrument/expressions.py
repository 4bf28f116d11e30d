"""The rewriting of operators and calls.

`a * b` becomes `a * b if <both are plain numbers> else call(*prepare(a, b))`. `prepare` only
chooses what to run, and the user's own frame runs it. So tracebacks and warnings name the user's
line, and an operand that is a temporary array has one reference, which lets NumPy reuse it.
"""

import ast
import copy
import operator
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from types import FunctionType
from typing import Any

from npcompat._instrument import calls, operators
from npcompat._instrument.bindings import Comprehension, ModuleNames
from npcompat._instrument.embedding import Embedded, Embedding
from npcompat._instrument.plain import (
    LONGEST_CHAIN,
    Prover,
    chain_length,
    counts,
    in_temporaries,
    is_literal,
    sums,
)
from npcompat._instrument.scopes import Scope, comprehension_scope, function_scope, module_scope
from npcompat._instrument.syntax import TypeTests, all_of, evaluated, load, located, store

_EAGER_CONSUMERS = frozenset(
    [f"builtins.{name}" for name in ("all", "any", "list", "max", "min", "sum", "tuple")]
    + ["math.fsum"]
)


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
        self.tests = TypeTests(self.embedding)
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

    # Operators

    def _visit_operation(self, node: ast.expr) -> ast.AST:
        if not self.prover.operands(node) or self.is_settled(node):
            return self._visit_operands(node)
        if chain_length(node) > LONGEST_CHAIN:
            native = self._visit_operands(node)
            return located(self.embedding.call(operators.settled, native), node)
        test = self.test_for_arrays(node)
        if test is None:
            return located(self.operation(node), node)
        with self.within(replace(self.scope, expects_arrays=False)):
            return located(ast.IfExp(test, node, self.operation(copy.deepcopy(node))), node)

    visit_BinOp = visit_UnaryOp = visit_Compare = _visit_operation

    def is_settled(self, node: ast.expr) -> bool:
        """Return whether an operation is known to be right as it is."""
        operands = self.prover.operands(node)
        return not sums(node) and all(self.prover.is_plain(x, self.scope.plain) for x in operands)

    def _visit_operands(self, node: ast.expr) -> ast.expr:
        """Rewrite what an operation contains, and leave the operation itself to Python."""
        if chain_length(node) <= LONGEST_CHAIN:
            self.generic_visit(node)
            return node
        link = node
        while isinstance(link, ast.BinOp):
            last, link = link, link.left
            last.right = self.visit(last.right)
        last.left = self.visit(link)
        return node

    def test_for_arrays(self, node: ast.expr, in_place: bool = False) -> ast.expr | None:
        """Return a test under which a stencil, or an array's update, is right as it is."""
        found = self.prover.variables(node) if self.scope.expects_arrays else None
        if found is None or not (in_place or found.indexed):
            return None
        numbers, arrays = ([x for x in names if x not in self.scope.plain] for names in found)
        return self.tests.are_plain(
            numbers, arrays, small=in_temporaries(node), int_first=counts(node)
        )

    def operation(self, node: ast.expr, preparer: list[ast.expr] | None = None) -> ast.expr:
        """Rewrite a tree of operators, with one test for all of it where the scope allows.

        `preparer` is given for an in-place operator.
        """
        with ExitStack() as reserved:
            held: dict[str, ast.expr] = {}
            tree = self._over_names(node, held, reserved)
        if tree is None:
            operands = [self.visit(x) for x in self.prover.operands(node)]
            return self._prepared(preparer or self._preparer(node), operands)
        names = self._untested(tree)
        if preparer and isinstance(tree, ast.BinOp) and isinstance(tree.left, ast.Name):
            names = list(dict.fromkeys([tree.left.id, *names]))  # only a number can be replaced
        # An array in a hidden variable would have a second reference, and so not be reused.
        test = self.tests.are_plain(
            names,
            small=in_temporaries(tree),
            or_arrays=not (held or preparer),
            int_first=counts(node),
        )
        test = all_of([*(evaluated(name, value) for name, value in held.items()), test])
        return ast.IfExp(test, tree, self._careful(tree, held.keys(), preparer))

    def _over_names(
        self, node: ast.expr, held: dict[str, ast.expr], reserved: ExitStack
    ) -> ast.expr | None:
        """Return `node` with hidden variables for the operands that are more than a name.

        Their values go into `held`. Evaluating these first, in order, must be what Python does.
        """
        if not self.scope.rereads or sums(node):
            return None
        if self._is_over_names(node):
            return node
        if not self.scope.assigns_in_expressions:
            return None
        operands = self.prover.operands(node)
        last = max(k for k, x in enumerate(operands) if not self._is_inner_over_names(x))
        parts: list[ast.expr] = []
        for position, operand in enumerate(operands):
            part: ast.expr | None = None
            if position > last or is_literal(operand) or self.is_stable(operand):
                part = operand
            elif position == last and self._joins_tree(operand):
                part = self._over_names(operand, held, reserved)
            if part is None:
                value = self.visit(operand)
                name = reserved.enter_context(self.scope.temporaries.reserve())
                part, held[name] = ast.copy_location(load(name), operand), value
            parts.append(part)
        return ast.copy_location(_with_operands(node, parts), node)

    def _joins_tree(self, node: ast.expr) -> bool:
        # A comparison of NumPy scalars gives numpy.bool, which is not plain.
        return (
            bool(self.prover.operands(node))
            and not isinstance(node, ast.Compare)
            and chain_length(node) <= LONGEST_CHAIN
        )

    def _is_over_names(self, node: ast.expr) -> bool:
        return not sums(node) and all(map(self._is_inner_over_names, self.prover.operands(node)))

    def _is_inner_over_names(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Name) or self.prover.is_number(node):
            return True
        return self._joins_tree(node) and self._is_over_names(node)

    def _untested(self, node: ast.expr) -> list[str]:
        if isinstance(node, ast.Name):
            return [] if node.id in self.scope.plain else [node.id]
        names = [name for x in self.prover.operands(node) for name in self._untested(x)]
        return list(dict.fromkeys(names))

    def _careful(
        self, node: ast.expr, held: Set[str], preparer: list[ast.expr] | None = None
    ) -> ast.expr:
        """Return a copy of a tree over names in which every operator is prepared."""
        if not (preparer or self._untested(node)) or not self.prover.operands(node):
            return node
        operands: list[ast.expr] = []
        for operand in self.prover.operands(node):
            operands.append(self._careful(operand, held))
            names = self._untested(operand)
            inner = self.prover.operands(operand)
            if (
                inner
                and names
                and held.isdisjoint(names)
                and not any(map(self.prover.operands, inner))
            ):
                # A term such as `2 * dx` may be plain where the whole expression is not.
                test = self.tests.are_plain(names)
                operands[-1] = located(ast.IfExp(test, operand, operands[-1]), operand)
        released = [x.id for x in operands if isinstance(x, ast.Name) and x.id in held]
        return located(self._prepared(preparer or self._preparer(node), operands, released), node)

    def _preparer(self, node: ast.expr) -> list[ast.expr]:
        """Return the function that prepares `node`, and any arguments before the operands."""
        if isinstance(node, ast.Call):
            count = ast.Constant(len(node.args))
            return [self.embedding.load(operators.prepare_builtin), node.func, count]
        assert isinstance(node, ast.BinOp | ast.UnaryOp | ast.Compare)
        op = node.ops[0] if isinstance(node, ast.Compare) else node.op
        return [self.embedding.load(operators.PREPARERS[type(op).__name__])]

    def _prepared(
        self, preparer: list[ast.expr], operands: list[ast.expr], released: Sequence[str] = ()
    ) -> ast.expr:
        """Return the call that prepares an operation, lets go of its variables, and runs it."""
        release: ast.expr = ast.Constant(None)
        for name in released:
            release = ast.NamedExpr(store(name), release)
        plan = ast.Call(preparer[0], [*preparer[1:], *operands, *[release][: len(released)]], [])
        return self.embedding.call(operator.call, ast.Starred(plan, ast.Load()))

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
            node.func = ast.IfExp(self.tests.has_type(function, FunctionType), function, node.func)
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
