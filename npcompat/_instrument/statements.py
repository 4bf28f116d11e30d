"""The rewriting of imports, augmented assignments, loops and definitions."""

import ast
import copy
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace

from npcompat._instrument import imports, operators
from npcompat._instrument.bindings import Function, Loop, walk_scope
from npcompat._instrument.expressions import ExpressionRewriter
from npcompat._instrument.loops import Invariants, loop_versions
from npcompat._instrument.plain import in_temporaries, is_literal
from npcompat._instrument.scopes import class_scope, function_scope
from npcompat._instrument.syntax import load, located, store

Block = list[ast.stmt]

# A loop is not compiled twice if it holds another, may be suspended, or declares anything.
_NOT_COPIED = (Loop | Function | ast.ClassDef | ast.Global | ast.Nonlocal) | (
    ast.Yield | ast.YieldFrom | ast.Await | ast.AsyncWith
)


class Rewriter(ExpressionRewriter):
    """Makes one module follow the policy. `embedding` then completes its compiled code."""

    may_add_blocks = True

    # Imports run as written, so that Python reports their errors, and then their names are rebound.

    def visit_Import(self, node: ast.Import) -> Block:
        block: Block = []
        for alias in node.names:
            block.append(ast.Import([alias]))
            if imports.is_numpy(alias.name):
                name = alias.asname or "numpy"
                block.append(self._assign(name, imports.counterpart_module, load(name)))
        return [located(statement, node) for statement in block]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Block:
        block: Block = [node]
        if node.level == 0 and imports.is_numpy(node.module or ""):
            module = ast.Constant(node.module)
            for alias in node.names:
                if alias.name == "*":
                    block.append(ast.Expr(self.embedding.call(imports.import_all, module)))
                else:
                    name = alias.asname or alias.name
                    attribute = ast.Constant(alias.name)
                    block.append(
                        self._assign(name, imports.counterpart, module, attribute, load(name))
                    )
        return [located(statement, node) for statement in block]

    def _assign(self, name: str, function: object, *arguments: ast.expr) -> ast.stmt:
        return ast.Assign([store(name)], self.embedding.call(function, *arguments))

    # Definitions

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        with self.within(replace(self.scope, keeps_temporaries=False)):
            self.rewrite_fields(node, "decorator_list", "args")
        with self.within(function_scope(node, self.scope, self.names, self.prover)):
            self.rewrite_fields(node, "body")
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        with self.within(replace(self.scope, keeps_temporaries=False)):
            self.rewrite_fields(node, "decorator_list", "bases", "keywords")
        with self.within(class_scope()):
            self.rewrite_fields(node, "body")
        return node

    # Assignments

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        self.rewrite_fields(node, "target", "value")
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        match node:
            case ast.Assign(
                targets=[ast.Name() as target],
                value=ast.BinOp(left=ast.Name(id=name), op=ast.Add()) as value,
            ) if name == target.id:
                return located(self._sum_into(target, self.visit(value)), node)
        return self.generic_visit(node)

    def _sum_into(self, target: ast.Name, value: ast.expr) -> ast.stmt:
        """Assign a rewritten `target + x`, keeping Python's way of growing a string in place."""
        if not (self.is_stable(target) and isinstance(value, ast.IfExp)):
            return ast.Assign([target], value)
        test = ast.BoolOp(ast.Or(), [value.test, self.tests.has_type(load(target.id), str)])
        return ast.If(
            test, [ast.Assign([target], value.body)], [ast.Assign([target], value.orelse)]
        )

    def visit_AugAssign(self, node: ast.AugAssign) -> Block:
        operation = ast.copy_location(ast.BinOp(_as_load(node.target), node.op, node.value), node)
        observer = self.observer_of(node)
        if not self.prover.operands(operation) or (not observer and self.is_settled(operation)):
            self.generic_visit(node)
            return [node]
        test = None if observer else self.test_for_arrays(operation, in_place=True)
        if test is None:
            return self._in_steps(node, observer)
        with self.within(replace(self.scope, expects_arrays=False)):
            return [located(ast.If(test, [node], self._in_steps(copy.deepcopy(node))), node)]

    def observer_of(self, node: ast.AugAssign) -> object:
        """Return a function that the result should pass through, for a subclass that records."""
        return None

    def _in_steps(self, node: ast.AugAssign, observer: object = None) -> Block:
        """Spell out an augmented assignment as a read, an in-place operator and a write."""
        with ExitStack() as reserved:
            held: dict[str, ast.expr] = {}
            target = node.target
            preparer = [self.embedding.load(operators.IN_PLACE[type(node.op).__name__])]
            if not isinstance(target, ast.Name):
                target.value = self._evaluated_once(target.value, held, reserved)
            if isinstance(target, ast.Subscript):
                target.slice = self._evaluated_once(target.slice, held, reserved)
                preparer = [self.embedding.load(operators.prepare_item), *preparer, target.value]
            operation = ast.copy_location(ast.BinOp(_as_load(target), node.op, node.value), node)
            value = self.operation(operation, preparer)
        if observer:
            value = self.embedding.call(observer, value)
        block: Block = [ast.Assign([store(name)], part) for name, part in held.items()]
        if isinstance(target, ast.Name) and isinstance(node.op, ast.Add):
            block.append(self._sum_into(target, value))
        else:
            block.append(ast.Assign([target], value))
        if held and self.scope.keeps_temporaries:
            block.append(_set_to_none(held))
        elif held:
            block = self._then_deleted(block, held)
        return [located(statement, node) for statement in block]

    def _then_deleted(self, block: Block, names: Iterable[str]) -> Block:
        deletion = [_set_to_none(names), ast.Delete([ast.Name(x, ast.Del()) for x in names])]
        return [ast.Try(block, [], [], deletion)] if self.may_add_blocks else block + deletion

    def _evaluated_once(
        self, part: ast.expr, held: dict[str, ast.expr], reserved: ExitStack
    ) -> ast.expr:
        """Return an expression that can be read again for the value that `part` has now."""
        if self._is_fixed(part):
            return part
        value = self.visit(part)
        name = reserved.enter_context(self.scope.temporaries.reserve())
        held[name] = value
        return ast.copy_location(load(name), part)

    def _is_fixed(self, node: ast.expr | None) -> bool:
        if isinstance(node, ast.Tuple):
            return all(map(self._is_fixed, node.elts))
        if isinstance(node, ast.Slice):
            return all(map(self._is_fixed, [node.lower, node.upper, node.step]))
        return node is None or is_literal(node) or self.is_stable(node)

    # Loops

    def visit_For(self, node: ast.For | ast.While) -> Block:
        scope = self.scope
        if scope.keeps_temporaries:
            return self._loop(node)
        if not scope.unobserved:
            self.generic_visit(node)
            return [node]
        scope.temporaries.used.clear()
        with self.within(replace(scope, keeps_temporaries=True)):
            block = self._loop(node)
        used = sorted(scope.temporaries.used)
        return [_on_header(x, node) for x in self._then_deleted(block, used)] if used else block

    visit_While = visit_For

    def _loop(self, node: ast.For | ast.While) -> Block:
        """Compile an innermost loop again for each test before it that saves many inside it."""
        scope = self.scope
        versions = [Invariants(scope.plain, [], [])]
        inside = walk_scope(node.body + node.orelse)
        if self.may_add_blocks and not any(isinstance(inner, _NOT_COPIED) for inner in inside):
            versions = loop_versions(self.prover, node, scope.plain, scope.volatile)
        small = in_temporaries(node) if len(versions) > 1 else set()
        block: Block = []
        for version in reversed(versions):
            loop = copy.deepcopy(node) if len(versions) > 1 else node
            with self.within(replace(scope, plain=version.plain)):
                self.generic_visit(loop)
            block = self._chosen(version, loop, block, small) if block else [loop]
        return [_on_header(statement, node) for statement in block]

    def _chosen(
        self, version: Invariants, loop: ast.stmt, otherwise: Block, small: set[str]
    ) -> Block:
        with self.scope.temporaries.reserve() as flag:
            holds = self.tests.are_plain(version.numbers, version.arrays, small=small)
            test = ast.Assign([store(flag)], holds)
        unbound = ast.ExceptHandler(self.embedding.load(NameError), None, [_set_to_none([flag])])
        return [ast.Try([test], [unbound], [], []), ast.If(load(flag), [loop], otherwise)]


def _as_load(target: ast.Name | ast.Attribute | ast.Subscript) -> ast.expr:
    reading = copy.copy(target)
    reading.ctx = ast.Load()
    return reading


def _set_to_none(names: Iterable[str]) -> ast.stmt:
    return ast.Assign([store(name) for name in names], ast.Constant(None))


def _on_header(statement: ast.stmt, loop: ast.For | ast.While) -> ast.stmt:
    return located(statement, loop.target if isinstance(loop, ast.For) else loop.test)
