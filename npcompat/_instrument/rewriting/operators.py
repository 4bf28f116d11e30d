"""The rewriting of operators.

    a * b + c      a * b + c if <all three are scalars> else call(*add(call(*mul(a, b)), c))

and in a marked statement

    a * b + c      operand(a) * operand(b) + operand(c)
"""

import ast
from collections.abc import Container
from typing import Any, NamedTuple

from npcompat._instrument.rewriting.guards import are_scalars
from npcompat._instrument.rewriting.nodes import FLOAT, LOAD, SCALARS, TYPE, At
from npcompat._instrument.rewriting.scopes import ScopedRewriter

#: A longer chain of operators would nest too deeply to compile, so only its result is rounded.
LONGEST_CHAIN = 40
#: So many expressions of a function, and of a module, get the bulky path for scalars.
SCALAR_PATHS_IN_FUNCTION, SCALAR_PATHS_IN_MODULE = 500, 2500

#: The run-time name for each operator that can make double, or that compares.
OPERATORS: dict[type, str] = (
    {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Pow: "pow"}
    | {ast.FloorDiv: "floordiv", ast.Mod: "mod", ast.MatMult: "matmul"}
    | {ast.USub: "neg", ast.UAdd: "pos"}
    | {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}
)
_BUILTIN_OPERATORS = {"builtins.abs": 1, "builtins.divmod": 2, "builtins.pow": 2}
_GIVE_PYTHON_NUMBERS = frozenset(
    [f"builtins.{name}" for name in ("len", "int", "float", "complex", "ord")]
    + [f"math.{name}" for name in ("sqrt", "exp", "log", "sin", "cos", "atan2", "hypot")]
)
_MATH_CONSTANTS = frozenset({"math.pi", "math.e", "math.inf", "numpy.pi", "numpy.e", "numpy.inf"})


class Update(NamedTuple):
    """An in-place operator, and the container of its target if that is an item."""

    name: str
    container: ast.expr | None

    def plan(self, at: At, arguments: list[ast.expr]) -> Any:
        if self.container:
            return at.ask("item_update", at.constant(self.name), self.container, *arguments)
        return at.ask(self.name, *arguments)


class OperatorRewriter(ScopedRewriter):
    _scalar_paths = 0

    # What is known without running

    def operands(self, node: ast.expr) -> list[ast.expr]:
        """Return the operands of an operation that the policy concerns, and otherwise none."""
        if type(node) is ast.BinOp:
            if type(node.op) in OPERATORS and not (is_text(node.left) or is_text(node.right)):
                return [node.left, node.right]
        elif type(node) is ast.UnaryOp:
            if type(node.op) in OPERATORS:
                return [node.operand]
        elif type(node) is ast.Compare:
            if len(node.ops) == 1 and type(node.ops[0]) in OPERATORS:
                return [node.left, node.comparators[0]]
        elif type(node) is ast.Call and not node.keywords and are_counted(node.args):
            is_operator = _BUILTIN_OPERATORS.get(self.meaning(node.func) or "") == len(node.args)
            return node.args if is_operator else []
        return []

    def is_number(self, node: ast.expr) -> bool:
        """Return whether `node` surely gives one of Python's own numbers."""
        if type(node) is ast.Constant:
            return isinstance(node.value, int | float | complex)
        if type(node) is ast.Name and node.id in self.scope.counters:
            return True
        if type(node) is ast.Call and self.meaning(node.func) in _GIVE_PYTHON_NUMBERS:
            return True
        if self.meaning(node) in _MATH_CONSTANTS:
            return True
        return self._joins(node) and all(map(self.is_number, self.operands(node)[::-1]))

    def _joins(self, node: ast.expr) -> bool:
        """Return whether `node` is an operation that gives one of the `SCALARS` from others."""
        if type(node) is ast.Compare or not self.operands(node):
            return False
        if type(node) is ast.Call:
            return self.meaning(node.func) != "builtins.divmod"
        return not _has_op(node, ast.MatMult) and not _is_long_chain(node)

    def _is_over_names(self, node: ast.expr) -> bool:
        """Return whether, with scalars in its names, evaluating `node` can change nothing."""
        if type(node) is ast.Name or type(node) is ast.Constant:
            return True
        if self.meaning(node) in _MATH_CONSTANTS:
            return True
        return self._joins(node) and all(map(self._is_over_names, self.operands(node)[::-1]))

    def _keeps_integers(self, node: ast.expr) -> bool:
        """Return whether a tree over names makes no float while its variables are integers."""
        if type(node) is ast.Constant:
            return isinstance(node.value, int)
        if not (operands := self.operands(node)):
            return self.meaning(node) not in _MATH_CONSTANTS
        # A negative power of Python's own integers is a float.
        is_power = _has_op(node, ast.Pow) or (type(node) is ast.Call and len(operands) > 1)
        divides = is_power or _has_op(node, ast.Div)
        return not divides and all(map(self._keeps_integers, operands))

    def is_fixed(self, node: ast.expr) -> bool:
        """Return whether `node` can as well be evaluated later, or twice."""
        if type(node) is ast.Name:
            return node.id in self.scope.stable or node.id in self.scope.counters
        return self._is_over_names(node) and self.is_number(node)

    # Operators

    def visit_operation(self, node: ast.expr) -> ast.AST:
        if node.lineno in self.marked:
            return self.marked_operation(node)
        operands = self.operands(node)
        if self.only_marked or not operands:
            return self.generic_visit(node)
        if _is_long_chain(node):
            return At(node).ask("settled", self._visit_chain(node, self.visit))  # type: ignore[no-any-return]
        if type(node) is ast.Compare:
            if any(type(x) is ast.Constant or self.is_number(x) for x in operands):
                return self.generic_visit(node)
        elif all(map(self.is_number, operands[::-1])):
            return self.generic_visit(node)
        return self.operation(node)

    visit_BinOp = visit_UnaryOp = visit_Compare = visit_operation

    def _visit_chain(self, node: ast.expr, rewrite: Any) -> ast.expr:
        """Rewrite the operands of `a + b + c + ...` in a loop, and leave its operators."""
        last = link = node
        while type(link) is ast.BinOp and self.operands(link):
            last, link = link, link.left
            last.right = rewrite(last.right)
        last.left = rewrite(link)  # type: ignore[attr-defined]
        return node

    def marked_operation(self, node: ast.expr) -> ast.expr:
        if type(node) is ast.Compare and any(type(op) in OPERATORS for op in node.ops):
            if all(type(op) in OPERATORS for op in node.ops):  # `is` must get the object itself
                node.left, *node.comparators = map(self._widened, [node.left, *node.comparators])
                return node
        elif type(node) is ast.UnaryOp and self.operands(node):
            node.operand = self._widened(node.operand)
            return node
        elif self.operands(node):
            return self._visit_chain(node, self._widened)
        self.generic_visit(node)
        return node

    def _widened(self, node: ast.expr) -> ast.expr:
        is_operator = type(node) is not ast.Call and self.operands(node)
        is_wide = is_operator or type(node) is ast.Constant or self.is_number(node)
        visited: ast.expr = self.visit(node)
        if is_wide:
            return visited
        at = At(node)
        wide: ast.expr = at.ask("operand", visited)
        if type(node) is ast.Name and self.scope.is_hot:
            test = at(ast.Compare, at.call(at.load(TYPE), node), [ast.Is()], [at.load(FLOAT)])
            wide = at(ast.IfExp, test, node, wide)
        return wide

    def operation(self, node: ast.expr, update: Update | None = None) -> ast.expr:
        """Rewrite a tree of operators. With `update`, its root is in place."""
        scope, frame = self.scope, self.scope.frame
        held: dict[str, ast.expr] = {}
        depth, tree = frame.depth, None
        has_room = frame.scalar_paths < SCALAR_PATHS_IN_FUNCTION
        if scope.is_hot and has_room and self._scalar_paths < SCALAR_PATHS_IN_MODULE:
            tree = None if _has_op(node, ast.MatMult) else self._over_names(node, held)
        frame.depth = depth
        at = At(node)
        if tree is None:
            return self._prepared(at, node, [self.visit(x) for x in self.operands(node)], update)
        frame.scalar_paths += 1
        self._scalar_paths += 1
        names = list(dict.fromkeys(self._untested(tree)))
        parts = [x for x in ast.walk(tree) if isinstance(x, ast.expr) and self.operands(x)]
        # A float32 remainder needs its rule.
        divides = any(_has_op(x, ast.Mod) or len(getattr(x, "args", ())) > 1 for x in parts)
        others = self._careful(tree, held, update)
        if len(parts) > 1 and type(tree) is not ast.Compare and not divides:
            # One question about small arrays costs less than a plan for each operator.
            native = tree
            if update:
                in_place = at(ast.Attribute, at.runtime("operator"), update.name, LOAD)
                native = at.call(in_place, *self.operands(tree))
            if held:
                both = at(ast.Tuple, [native, at.release(held)], LOAD)
                native = at(ast.Subscript, both, at.constant(0), LOAD)
            others = at(ast.IfExp, at.ask("need_no_plan", *map(at.load, names)), native, others)
        families = [at.runtime("PYTHON_SCALARS") if divides else at.load(SCALARS)]
        if self._keeps_integers(tree):
            families.append(at.runtime("INTEGERS"))
        test = are_scalars(at, tree, names, held, families)
        # The scalars' path comes last, where Python can still grow a string in place.
        result: ast.expr = at(ast.IfExp, at(ast.UnaryOp, ast.Not(), test), others, tree)
        return result

    def _over_names(self, node: ast.expr, held: dict[str, ast.expr]) -> ast.expr | None:
        """Return `node` with hidden variables for the operands that are more than a name.

        Their values go into `held`. Evaluating these first, in order, must be what Python does.
        """
        operands = self.operands(node)
        others = [k for k, x in enumerate(operands) if not self._is_over_names(x)]
        if not others:
            return node
        if not self.scope.keeps_hidden or self.scope.in_iterable:
            return None
        parts: list[ast.expr] = []
        for position, operand in enumerate(operands):
            if position > others[-1] or self.is_fixed(operand):
                parts.append(operand)
            elif position == others[-1] and self._joins(operand) and not self.is_number(operand):
                parts.append(self._over_names(operand, held) or operand)
            else:
                value = self.visit(operand)
                name = self.scope.frame.reserve()
                held[name] = value
                parts.append(At(operand).load(name))
        return _with_operands(node, parts)

    def _untested(self, node: ast.expr) -> list[str]:
        if type(node) is ast.Name:
            return [] if self.is_number(node) else [node.id]
        return [name for operand in self.operands(node) for name in self._untested(operand)]

    def _careful(
        self, node: ast.expr, held: Container[str], update: Update | None = None
    ) -> ast.expr:
        """Return a copy of a tree over names in which every operator is prepared."""
        if not self.operands(node) or not (update or self._untested(node)):
            return node
        at, operands = At(node), [self._careful(x, held) for x in self.operands(node)]
        names = [x.id for x in operands if type(x) is ast.Name and x.id in held]
        return self._prepared(
            at, node, [*operands, at.release(names)] if names else operands, update
        )

    def _prepared(
        self, at: At, node: ast.expr, arguments: list[ast.expr], update: Update | None
    ) -> ast.expr:
        if update:
            plan = update.plan(at, arguments)
        elif isinstance(node, ast.Call):
            plan = at.call(at.ask("builtin", node.func, at.constant(len(node.args))), *arguments)
        else:
            op = node.ops[0] if isinstance(node, ast.Compare) else node.op  # type: ignore[attr-defined]
            plan = at.ask(OPERATORS[type(op)], *arguments)
        return at.run(plan)  # type: ignore[no-any-return]


def is_text(node: ast.expr) -> bool:
    is_literal = type(node) is ast.Constant and isinstance(node.value, str | bytes)
    return is_literal or type(node) is ast.JoinedStr


def are_counted(arguments: list[ast.expr]) -> bool:
    return ast.Starred not in map(type, arguments)


def _has_op(node: ast.expr, op: type[ast.operator]) -> bool:
    return type(node) is ast.BinOp and type(node.op) is op


def _is_long_chain(node: ast.expr) -> bool:
    for _ in range(LONGEST_CHAIN + 1):
        if type(node) is not ast.BinOp:
            return False
        node = node.left
    return True


def _with_operands(node: ast.expr, operands: list[ast.expr]) -> ast.expr:
    at = At(node)
    match node:
        case ast.BinOp(op=op):
            result: ast.expr = at(ast.BinOp, operands[0], op, operands[1])
        case ast.UnaryOp(op=sign):
            result = at(ast.UnaryOp, sign, operands[0])
        case ast.Compare(ops=ops):
            result = at(ast.Compare, operands[0], ops, [operands[1]])
        case ast.Call(func=function):
            result = at.call(function, *operands)
    return result
