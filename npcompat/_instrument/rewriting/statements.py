"""The rewriting of modules, imports, definitions, augmented assignments and loops."""

import ast
import copy
from collections.abc import Iterable

from npcompat._instrument.rewriting.calls import CallRewriter
from npcompat._instrument.rewriting.nodes import HIDDEN, LOAD, At
from npcompat._instrument.rewriting.operators import OPERATORS, Update
from npcompat._instrument.rewriting.scopes import Frame, Scope
from npcompat._instrument.runtime.imports import is_numpy

Block = list[ast.stmt]


class Rewriter(CallRewriter):
    """Makes one module follow the policy."""

    #: False for a source that is already at Python's limit on nested blocks.
    may_add_blocks = True
    redirects_imports = True

    def visit_Module(self, node: ast.Module) -> ast.AST:
        start = _after_preamble(node.body)
        at = At(node.body[min(start, len(node.body) - 1)] if node.body else _FIRST_LINE)
        self.generic_visit(node)
        # As globals the hidden names are found faster.
        node.body[start:start] = [at(ast.Global, HIDDEN), at(ast.Expr, at.ask("enter"))]
        return node

    # Imports run as written, so that Python reports their errors, and then their names are rebound.

    def visit_Import(self, node: ast.Import) -> Block:
        if not self.redirects_imports or not any(is_numpy(alias.name) for alias in node.names):
            return [node]
        at, block = At(node), []
        for alias in node.names:
            block.append(copy.copy(node))
            block[-1].names = [alias]
            if is_numpy(alias.name):
                name = alias.asname or "numpy"
                value = at.ask("counterpart_module", at.load(name))
                block.append(at(ast.Assign, [at.store(name)], value))
        return list(block)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Block:
        block: Block = [node]
        if self.redirects_imports and not node.level and is_numpy(node.module or ""):
            at = At(node)
            module = at.constant(node.module)
            for alias in node.names:
                if alias.name == "*":
                    block.append(at(ast.Expr, at.ask("import_all", module)))
                else:
                    name = alias.asname or alias.name
                    value = at.ask("counterpart", module, at.constant(alias.name), at.load(name))
                    block.append(at(ast.Assign, [at.store(name)], value))
        return block

    # Definitions. Annotations are left as they are written.

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        with self.within(self.scope._replace(keeps_hidden=False)):
            self.rewrite_fields(node, "decorator_list", "args")
        with self.within(self.function_scope(node)):
            self.rewrite_fields(node, "body")
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        with self.within(self.scope._replace(keeps_hidden=False)):
            self.rewrite_fields(node, "decorator_list", "bases", "keywords")
        with self.within(Scope(Frame(), is_class=True)):
            self.rewrite_fields(node, "body")
        if node.keywords or node.bases:  # a metaclass's namespace may answer for any name
            node.body.insert(_after_preamble(node.body), At(node)(ast.Global, HIDDEN))
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        self.rewrite_fields(node, "target", "value")
        return node

    # Augmented assignments

    def visit_AugAssign(self, node: ast.AugAssign) -> Block:
        """Spell it out as a read, an in-place operator and a write."""
        at, target, is_marked = At(node), node.target, node.lineno in self.marked
        if not self.operands(at(ast.BinOp, target, node.op, node.value)) or (
            self.only_marked and not is_marked
        ):
            self.generic_visit(node)
            return [node]
        frame, held = self.scope.frame, dict[str, ast.expr]()
        depth = frame.depth
        if not isinstance(target, ast.Name):
            target.value = self._evaluated_once(target.value, held)
        if isinstance(target, ast.Subscript):
            target.slice = self._evaluated_once(target.slice, held)
        reading = copy.copy(target)
        reading.ctx = LOAD
        name = f"i{OPERATORS[type(node.op)]}"
        if is_marked:
            plan = at.ask("marked_update", at.constant(name), reading, self.visit(node.value))
            value = at.run(plan)
        else:
            update = Update(name, target.value if isinstance(target, ast.Subscript) else None)
            value = self.operation(at(ast.BinOp, reading, node.op, node.value), update)
        frame.depth = depth

        block: Block = [at(ast.Assign, [at.store(key)], part) for key, part in held.items()]
        block.append(self._assignment(at, target, value))
        if held and self.scope.keeps_hidden:
            return [*block, _set_to_none(at, held)]
        return self._then_deleted(at, block, held) if held else block

    def _assignment(self, at: At, target: ast.expr, value: ast.expr) -> ast.stmt:
        match target, value:
            case ast.Name(id=name), ast.IfExp(
                orelse=ast.BinOp(left=ast.Name(id=read), op=op, right=right)
            ) if read == name:
                # For scalars it stays `+=`, which is also what an error then says.
                scalars = at(ast.AugAssign, target, op, right)
                others = at(ast.Assign, [target], value.body)
                return at(ast.If, value.test, [others], [scalars])  # type: ignore[no-any-return]
        return at(ast.Assign, [target], value)  # type: ignore[no-any-return]

    def _evaluated_once(self, part: ast.expr, held: dict[str, ast.expr]) -> ast.expr:
        """Return an expression that can be read again for the value that `part` has now."""
        if type(part) is ast.Constant or self.is_fixed(part):
            return part
        if type(part) is ast.Tuple and ast.Starred not in map(type, part.elts):
            part.elts = [self._evaluated_once(item, held) for item in part.elts]
            return part
        if type(part) is ast.Slice:
            for bound in part._fields:
                if value := getattr(part, bound):
                    setattr(part, bound, self._evaluated_once(value, held))
            return part
        value = self.visit(part)
        name = self.scope.frame.reserve()
        held[name] = value
        read: ast.expr = At(part).load(name)
        return read

    def _then_deleted(self, at: At, block: Block, names: Iterable[str]) -> Block:
        targets = [at(ast.Name, name, ast.Del()) for name in names]
        deletion = [_set_to_none(at, names), at(ast.Delete, targets)]
        return [at(ast.Try, block, [], [], deletion)] if self.may_add_blocks else block + deletion

    # Loops

    def visit_For(self, node: ast.For | ast.While) -> Block:
        scope = self.scope
        # A module's loop may have hidden variables while it runs, if nothing there lists them.
        starts = not (scope.is_hot or scope.is_class)
        if starts:
            scope.frame.used.clear()
            keeps_hidden = not self.survey.may_read_namespace(None)
            scope = scope._replace(is_hot=True, keeps_hidden=keeps_hidden)
        is_for = isinstance(node, ast.For)
        at = At(node.target if isinstance(node, ast.For) else node.test)
        counter = self.counter(node, node) if isinstance(node, ast.For) else frozenset()
        with self.within(scope):
            self.rewrite_fields(node, *(("iter", "target") if is_for else ("test",)), "orelse")
        with self.within(scope._replace(counters=scope.counters | counter)):
            self.rewrite_fields(node, "body")
        if starts and scope.keeps_hidden and scope.frame.used:
            return self._then_deleted(at, [node], sorted(scope.frame.used))
        return [node]

    visit_While = visit_For


_FIRST_LINE = ast.Pass(lineno=1, col_offset=0, end_lineno=1, end_col_offset=0)


def _after_preamble(body: Block) -> int:
    """Return how many statements must stay first: the docstring and `__future__` imports."""
    count = 0
    for statement in body:
        match statement:
            case ast.Expr(value=ast.Constant(value=str())) if not count:
                count += 1
            case ast.ImportFrom(module="__future__", level=0):
                count += 1
            case _:
                break
    return count


def _set_to_none(at: At, names: Iterable[str]) -> ast.stmt:
    return at(ast.Assign, [at.store(name) for name in names], at.constant(None))  # type: ignore[no-any-return]
