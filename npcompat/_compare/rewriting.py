"""The rewriter that adds recording to the usual instrumentation."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy

from npcompat._compare.arbitrary import ALLOCATORS, DECOMPOSITIONS, aligning, zeroing
from npcompat._compare.probes import RECORDER, Probe
from npcompat._compare.readings import SEEDING, called_name, is_reading, reading_variables
from npcompat._compare.record import Place, Role, Site
from npcompat._instrument.bindings import Function, ModuleNames, parameters
from npcompat._instrument.embedding import Embedding
from npcompat._instrument.plain import is_literal
from npcompat._instrument.statements import Rewriter
from npcompat._instrument.syntax import load, located
from npcompat._policy import allow_float64

_DTYPE_LIMITS = frozenset({"finfo", "spacing", "nextafter"})
_DIFFERENCES = frozenset({"diff", "ediff1d", "gradient", "ptp", "subtract", "cross", "det"})
_NEVER_FLOATS = ast.Compare | ast.Lambda | ast.GeneratorExp | ast.Set | ast.SetComp


class RecordingRewriter(Rewriter):
    #: A file and a range of its lines to run with float64 allowed, to try out a mend.
    mend: ClassVar[tuple[str, int, int] | None] = None
    aligns_vectors: ClassVar[bool] = False

    def visit_Module(self, node: ast.Module) -> ast.AST:
        self._marker = _Marker(self.filename, self.names, self.embedding)
        self._marker.visit(node)
        if self.mend and self.mend[0] == self.filename:
            self._allow_float64_in(node, *self.mend[1:])
        return self.generic_visit(node)

    def _allow_float64_in(self, tree: ast.Module, first: int, last: int) -> None:
        for scope in ast.walk(tree):
            if isinstance(scope, ast.Module | ast.FunctionDef | ast.AsyncFunctionDef):
                inside = [k for k, line in enumerate(scope.body) if first <= line.lineno <= last]
                if inside:
                    span = slice(inside[0], inside[-1] + 1)
                    item = ast.withitem(self.embedding.call(allow_float64, ast.Constant(True)))
                    block = ast.With([item], scope.body[span])
                    scope.body[span] = [located(block, scope.body[inside[0]])]
                    return

    def observer_of(self, node: ast.AugAssign) -> object:
        probe = self._marker.in_place.get((node.lineno, node.col_offset))
        return probe and probe.value


class _Marker(ast.NodeTransformer):
    """Passes the values and tests of a module through probes."""

    def __init__(self, filename: str, names: ModuleNames, embedding: Embedding) -> None:
        self._filename, self._names, self._embedding = filename, names, embedding
        self._guards: tuple[Place, ...] = ()
        self._readings: set[str] = set()
        self.in_place: dict[tuple[int, int], Probe] = {}

    def _place(self, node: ast.expr | ast.stmt, role: Role, first_line: int = 0) -> Place:
        last_line = node.end_lineno or node.lineno
        column = (
            node.col_offset + (node.lineno - first_line) * 10**6 if first_line else node.col_offset
        )
        return Place(self._filename, first_line or node.lineno, last_line, column, role)

    def _is_reading(self, node: ast.AST) -> bool:
        return is_reading(node, self._names, self._readings)

    # Values

    def _recorded(
        self, value: Any, statement: ast.stmt | ast.expr, targets: Sequence[ast.expr] = ()
    ) -> Any:
        if value is None or is_literal(value) or isinstance(value, _NEVER_FLOATS):
            return value and self.visit(value)
        if isinstance(value, ast.Starred):
            return self.visit(value)
        if isinstance(value, ast.JoinedStr):
            for piece in value.values:
                if isinstance(piece, ast.FormattedValue):
                    piece.value = self._recorded(piece.value, statement)
            return value
        match value:
            case ast.BinOp(left=ast.Constant(value=str()), op=ast.Mod()):
                value.right = self._recorded(value.right, statement)
                return value
            case ast.Call(func=ast.Attribute(value=ast.Constant(value=str()), attr="format")):
                value.args = [self._recorded(item, statement) for item in value.args]
                return value
            case ast.Tuple() if self._is_reading(value):
                value.elts = [self._recorded(item, statement, targets) for item in value.elts]
                return value
        if self._is_reading(value):
            return self.visit(value)
        place = self._place(value, Role.VALUE, statement.lineno)
        probe = RECORDER.probe(_site(place, self._guards, value, targets, self._names))
        arguments = [self.visit(value)]
        match targets:
            case [ast.Subscript(value=ast.Name(id=container))]:
                arguments.append(load(container))
        return located(self._embedding.call(probe.value, *arguments), value)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        node.value = self._recorded(node.value, node, node.targets)
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign | ast.NamedExpr) -> ast.AST:
        node.value = self._recorded(node.value, node, [node.target])
        return node

    visit_NamedExpr = visit_AnnAssign

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        if not self._is_reading(node):
            whole = ast.BinOp(node.target, node.op, node.value)
            site = _site(
                self._place(node, Role.VALUE), self._guards, whole, [node.target], self._names
            )
            self.in_place[node.lineno, node.col_offset] = RECORDER.probe(site)
        return self.generic_visit(node)

    def visit_Return(self, node: ast.Return | ast.Yield) -> ast.AST:
        node.value = self._recorded(node.value, node)
        return node

    visit_Yield = visit_Return

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        """Record what is computed for `print`, `append`, `save` and the like."""
        call = node.value
        if not isinstance(call, ast.Call) or called_name(call) in SEEDING:
            return self.generic_visit(node)
        call.func = self.visit(call.func)
        call.keywords = [self.visit(keyword) for keyword in call.keywords]
        call.args = [self._recorded(argument, node) for argument in call.args]
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = called_name(node)
        if name in SEEDING:
            node.args = [self._fixed_seed(argument) for argument in node.args]
            for keyword in node.keywords:
                keyword.value = self._fixed_seed(keyword.value)
        meaning = self._names.meaning(node.func) or ""
        self.generic_visit(node)
        if name in ALLOCATORS or meaning.removeprefix("numpy.") in ALLOCATORS:
            node.func = located(self._embedding.call(zeroing, node.func), node.func)
        elif name in DECOMPOSITIONS and RecordingRewriter.aligns_vectors:
            node.func = located(self._embedding.call(aligning, node.func), node.func)
        return node

    def _fixed_seed(self, seed: ast.expr) -> ast.expr:
        return located(ast.Constant(0), seed) if self._is_reading(seed) else seed

    # Tests and loops

    @contextmanager
    def _guarded_by(self, place: Place) -> Iterator[None]:
        outer, self._guards = self._guards, (*self._guards, place)
        yield
        self._guards = outer

    def visit_If(self, node: ast.If | ast.IfExp | ast.While) -> ast.AST:
        if self._is_reading(node.test):
            return self.generic_visit(node)
        arms = [] if isinstance(node, ast.IfExp) else [*node.body, *node.orelse]
        in_loop = any(guard.role in (Role.EXIT, Role.LOOP) for guard in self._guards)
        leaves = in_loop and any(isinstance(x, ast.Break | ast.Return) for x in arms)
        role = Role.EXIT if leaves or isinstance(node, ast.While) else Role.BRANCH
        place = self._place(node.test, role, node.lineno)
        probe = RECORDER.probe(Site(place, self._guards, tallies=any(map(_tallies, arms))))
        test, node.test = self.visit(node.test), ast.Constant(True)
        with self._guarded_by(place):
            self.generic_visit(node)
        outcome = ast.IfExp(test, ast.Constant(True), ast.Constant(False))
        record = probe.loop_test if isinstance(node, ast.While) else probe.test
        node.test = located(self._embedding.call(record, outcome), test)
        return node

    visit_IfExp = visit_While = visit_If

    def visit_For(self, node: ast.For | ast.AsyncFor) -> ast.AST:
        place = self._place(node.iter, Role.LOOP, node.lineno)
        probe = RECORDER.probe(Site(place, self._guards))
        with self._guarded_by(place):
            self.generic_visit(node)
        start = ast.Expr(self._embedding.call(probe.loop_test, ast.Constant(True)))
        node.body.insert(0, located(start, node.target))
        return node

    visit_AsyncFor = visit_For

    # Scopes

    def visit_Module(self, node: ast.Module | Function) -> ast.AST:
        outer = self._guards, self._readings
        body: list[ast.AST] = [*node.body] if isinstance(node.body, list) else [node.body]
        given = set() if isinstance(node, ast.Module) else parameters(node.args)
        self._guards = ()
        self._readings = reading_variables(body, self._names, self._readings - given) - given
        if isinstance(node, ast.Lambda):
            node.body = self._recorded(node.body, node)
        else:
            node.body = [self.visit(statement) for statement in node.body]
        self._guards, self._readings = outer
        return node

    visit_FunctionDef = visit_AsyncFunctionDef = visit_Lambda = visit_Module

    def visit_TypeAlias(self, node: ast.AST) -> ast.AST:
        return node


def _tallies(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call() as call):
            return called_name(call) in ("append", "add")
    return isinstance(statement, ast.AugAssign)


def _dotted_names(nodes: Iterable[ast.AST]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    pending = list(nodes)
    while pending:
        node = root = pending.pop()
        attributes: list[str] = []
        while isinstance(root, ast.Attribute):
            attributes, root = [root.attr, *attributes], root.value
        if isinstance(root, ast.Name):
            names[".".join([root.id, *attributes])] = None
        else:
            pending += ast.iter_child_nodes(node)
    return tuple(names)


def _may_be_own(call: ast.Call, names: ModuleNames) -> bool:
    if meaning := names.meaning(call.func):
        return meaning.partition(".")[0] not in ("numpy", "npcompat", "math", "builtins")
    return not hasattr(numpy.ndarray, called_name(call) or "")


def _site(
    place: Place,
    guards: tuple[Place, ...],
    value: ast.expr,
    targets: Sequence[ast.expr],
    names: ModuleNames,
) -> Site:
    nodes = list(ast.walk(value))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    called = set(map(called_name, calls))
    sums = [x for x in nodes if isinstance(x, ast.BinOp) and isinstance(x.op, ast.Add | ast.Sub)]
    literals = [
        term.value
        for node in sums
        for term in (node.left, node.right)
        if isinstance(term, ast.Constant) and isinstance(term.value, int | float)
    ]
    return Site(
        place,
        guards,
        reads=_dotted_names([value]),
        writes=_dotted_names(x.value if isinstance(x, ast.Subscript) else x for x in targets),
        subtracts=any(isinstance(x, ast.Sub | ast.USub) for x in nodes)
        or bool(called & _DIFFERENCES),
        divides=any(isinstance(node, ast.Div) for node in nodes),
        delegates=any(_may_be_own(call, names) for call in calls),
        offset=float(min(max(literals, default=0), 1e300)),
        adapts=bool(called & _DTYPE_LIMITS),
        decomposes=bool(called & DECOMPOSITIONS),
    )
