"""The rewriting of operators and calls.

    a * b + c      a * b + c if <all three are scalars> else call(*add(call(*mul(a, b)), c))
    f(x)           callee(f)(x)

and in a marked statement

    a * b + c      operand(a) * operand(b) + operand(c)
    f(x)           marked_callee(f)(x)
"""

import ast
import zlib
from collections.abc import Container, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from npcompat._instrument.rewriting.nodes import FLOAT, INT, LOAD, RUNTIME, SCALARS, TYPE, At
from npcompat._instrument.rewriting.survey import Function, Survey
from npcompat._instrument.runtime import adapters, calls

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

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
_BUILTIN_OPERATORS = {"builtins.abs": 1} | {
    f"builtins.{name}": 2 for name in ("divmod", "max", "min", "pow")
}
_GIVE_PYTHON_NUMBERS = frozenset(
    [f"builtins.{name}" for name in ("len", "int", "float", "complex", "ord")]
    + [f"math.{name}" for name in ("sqrt", "exp", "log", "sin", "cos", "atan2", "hypot")]
)
_CONTAINER_METHODS = frozenset(name for kind in calls.CONTAINERS for name in vars(kind))
_MATH_CONSTANTS = frozenset({"math.pi", "math.e", "math.inf", "numpy.pi", "numpy.e", "numpy.inf"})
_EAGER_CONSUMERS = frozenset(
    [f"builtins.{name}" for name in ("all", "any", "list", "max", "min", "sum", "tuple")]
    + ["math.fsum"]
)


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


class Update(NamedTuple):
    """An in-place operator, and the container of its target if that is an item."""

    name: str
    container: ast.expr | None

    def plan(self, at: At, arguments: list[ast.expr]) -> Any:
        if self.container:
            return at.ask("item_update", at.constant(self.name), self.container, *arguments)
        return at.ask(self.name, *arguments)


class ExpressionRewriter(ast.NodeTransformer):
    def __init__(
        self, survey: Survey, filename: str, marked: Container[int], only_marked: bool = False
    ) -> None:
        self.survey, self.marked, self.only_marked = survey, marked, only_marked
        # One namespace can run several sources at once, as nested notebook cells do.
        self.tag = f"{zlib.crc32(filename.encode(errors='replace')):x}"
        self.scope = Scope(Frame(f"{self.tag}_"))
        self._scalar_paths = 0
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

    # What is known without running

    def operands(self, node: ast.expr) -> list[ast.expr]:
        """Return the operands of an operation that the policy concerns, and otherwise none."""
        if type(node) is ast.BinOp:
            if type(node.op) in OPERATORS and not (_is_text(node.left) or _is_text(node.right)):
                return [node.left, node.right]
        elif type(node) is ast.UnaryOp:
            if type(node.op) in OPERATORS:
                return [node.operand]
        elif type(node) is ast.Compare:
            if len(node.ops) == 1 and type(node.ops[0]) in OPERATORS:
                return [node.left, node.comparators[0]]
        elif type(node) is ast.Call and not node.keywords and _are_counted(node.args):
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

    def is_fixed(self, node: ast.expr) -> bool:
        """Return whether `node` can as well be evaluated later, or twice."""
        if type(node) is ast.Name:
            return node.id in self.scope.stable or node.id in self.scope.counters
        return self._is_over_names(node) and self.is_number(node)

    # Operators

    def _visit_operation(self, node: ast.expr) -> ast.AST:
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

    visit_BinOp = visit_UnaryOp = visit_Compare = _visit_operation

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
        test = _are_scalars(at, tree, names, held, divides)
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

    # Calls, and what acts like one

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if type(node.func) is ast.Attribute and getattr(node.func.value, "id", "") == RUNTIME:
            return node  # an extra pass's reference
        is_marked = node.lineno in self.marked
        if not is_marked and self.operands(node):
            return self._visit_operation(node)
        function, meaning = node.func, self.meaning(node.func)
        if meaning in _EAGER_CONSUMERS and node.args:
            self._consumed_at_once = node.args[0]
        self.generic_visit(node)
        if self.only_marked and not is_marked:
            return node
        is_pair = len(node.args) == 2 and not node.keywords and _are_counted(node.args)
        if meaning == "builtins.isinstance" and is_pair and calls.may_be_replaced(meaning):
            return At(node).ask("is_instance", function, *node.args)  # type: ignore[no-any-return]
        if self._needs_no_look(function, is_marked):
            return node
        plain = node.func
        node.func = At(function).ask("marked_callee" if is_marked else "callee", plain)
        if type(function) is ast.Attribute and function.end_lineno != node.lineno:
            # Python places a method call on the line of the method's name.
            node.lineno = function.end_lineno or node.lineno
            node.col_offset = max((function.end_col_offset or 0) - len(function.attr), 0)
        if type(plain) is ast.Attribute and plain.attr in _CONTAINER_METHODS and self.scope.is_hot:
            return self.container_call(node, plain)
        return node

    def container_call(self, node: ast.Call, method: ast.Attribute) -> ast.expr:
        """Spare the likes of `items.append(x)` the look at the method, if `items` is a list."""
        at, owner = At(method), method.value
        if type(owner) is not ast.Name:
            return node
        kind = at.call(at.load(TYPE), owner)
        test = at(ast.Compare, kind, [ast.In()], [at.runtime("CONTAINERS")])
        if node.keywords or not all(type(x) in (ast.Name, ast.Constant) for x in node.args):
            node.func = at(ast.IfExp, test, method, node.func)
            return node
        return At(node)(ast.IfExp, test, At(node).call(method, *node.args), node)  # type: ignore[no-any-return]

    def _needs_no_look(self, function: ast.expr, is_marked: bool) -> bool:
        """Return whether the called object is surely one that would be called as it is."""
        if type(function) is ast.Attribute and (
            _is_text(function.value) or self.survey.is_own_method(function)
        ):
            return True
        meaning = self.meaning(function)
        if not meaning or (is_marked and meaning.startswith(("numpy.", "builtins.sum"))):
            return False
        return not calls.may_be_replaced(meaning)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.rewrite_fields(node, "value", "slice")
        if node.lineno in self.marked and type(node.ctx) is ast.Load:
            node.value = At(node.value).ask("marked_container", node.value)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        node.value = self.visit(node.value)
        if node.attr not in adapters.ATTRIBUTES or type(node.ctx) is not ast.Load:
            return node
        at = At(node)
        return at.ask("attribute", node.value, at.constant(node.attr))  # type: ignore[no-any-return]

    # Scopes, and what is not evaluated as an ordinary expression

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


def _is_text(node: ast.expr) -> bool:
    is_literal = type(node) is ast.Constant and isinstance(node.value, str | bytes)
    return is_literal or type(node) is ast.JoinedStr


def _are_counted(arguments: list[ast.expr]) -> bool:
    return ast.Starred not in map(type, arguments)


def _has_op(node: ast.expr, op: type[ast.operator]) -> bool:
    return type(node) is ast.BinOp and type(node.op) is op


def _is_long_chain(node: ast.expr) -> bool:
    for _ in range(LONGEST_CHAIN + 1):
        if type(node) is not ast.BinOp:
            return False
        node = node.left
    return True


def _are_scalars(
    at: At, tree: ast.expr, names: list[str], held: dict[str, ast.expr], python_only: bool
) -> Any:
    """Return a test that fills the hidden variables, in order, and then tests all `names`."""
    if not names:
        return at.constant(True)
    scalars = at.runtime("PYTHON_SCALARS") if python_only else at.load(SCALARS)
    types = {name: at.call(at.load(TYPE), at.load(name)) for name in names}
    each = at.joined(ast.And(), [at(ast.Compare, x, [ast.In()], [scalars]) for x in types.values()])
    # The likeliest case is quicker to test: all have one type. Its first two terms always run.
    filled = [at(ast.NamedExpr, at.store(name), value) for name, value in held.items()]
    before = [at(ast.Compare, x, [ast.Is()], [at.load(x.target.id)]) for x in filled[:-2]]
    alike = [at.call(at.load(TYPE), x) for x in filled[-2:]]
    alike += [kind for name, kind in types.items() if name not in list(held)[-2:]]
    ops: list[ast.cmpop] = [ast.Is()] * (len(alike) - 1)
    guess = _likely_type(tree) or (FLOAT if len(names) == 1 else None)
    if guess:
        likely = at(ast.Compare, alike[0], [*ops, ast.Is()], [*alike[1:], at.load(guess)])
    elif isinstance(tree, ast.Compare) and not held and _compares_names(tree):
        likely = at(ast.Compare, alike[0], ops, alike[1:])  # of any type
    else:
        likely = at(ast.Compare, alike[0], [*ops, ast.In()], [*alike[1:], scalars])
    return at.joined(ast.And(), [*before, at.joined(ast.Or(), [likely, each])])


def _compares_names(node: ast.Compare) -> bool:
    return type(node.left) is type(node.comparators[0]) is ast.Name


def _likely_type(node: ast.expr) -> str | None:
    """Guess what an expression works on: `n - 1` on integers, and `x / 2` on floats."""
    match node:
        case ast.BinOp(op=ast.Div() | ast.Pow()) | ast.Constant(value=float()):
            return FLOAT
        case ast.BinOp(op=ast.FloorDiv() | ast.Mod()):
            return INT
        case ast.BinOp(left=ast.Name(), op=ast.Add() | ast.Sub(), right=ast.Constant(value=int())):
            return INT
        case ast.BinOp(left=left, right=right):
            return _likely_type(right) or _likely_type(left)
    return None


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
