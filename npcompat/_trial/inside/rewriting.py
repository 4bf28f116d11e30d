"""What a trial adds to the program's source, before the usual instrumentation."""

import ast
import copy
import itertools
import time
from dataclasses import dataclass
from typing import Any

from npcompat._instrument import reference
from npcompat._trial.inside.arbitrary import ALLOCATORS, DECOMPOSITIONS
from npcompat._trial.inside.probes import GATES_NAME, RECORDER, key_of
from npcompat._trial.isolation.mirror import Mirror
from npcompat._trial.readings import Readings, called_name
from npcompat._trial.records import Site

_SEEDING = frozenset(
    {"seed", "default_rng", "RandomState", "Random", "SeedSequence"}
    | {"MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64"}
)
_COMPUTED = ast.BinOp | ast.UnaryOp | ast.Call | ast.Compare
# Each of these is a function, which must not appear twice.
_UNCOPIABLE = ast.Lambda | ast.comprehension
# An index made of these can be evaluated a second time.
_PLAIN_INDEX = (
    *(ast.Name, ast.Constant, ast.Slice, ast.Tuple, ast.Attribute, ast.BinOp, ast.UnaryOp),
    *(ast.expr_context, ast.operator, ast.unaryop),
)
_Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class TrialPass:
    workspace: str
    roots: list[str]
    checks: tuple[str, ...]
    records: bool
    jitter: bool

    def __call__(self, tree: ast.Module, source: bytes, filename: str) -> None:
        RECORDER.compiling_since = time.perf_counter(), time.process_time()
        _prepare(tree, Mirror(self.workspace, self.roots))
        if self.jitter:
            _add_jitter(tree, filename)
        elif self.records:
            _Sampler(filename).add_to(tree, None)
        _keep_variables(tree, {name.partition(".")[0] for name in self.checks})
        start = _after_preamble(tree.body)
        if start < len(tree.body):
            tree.body.insert(start, _at(ast.Expr(_call("emissions.loaded")), tree.body[start]))


def _helper(name: str) -> ast.expr:
    module, _, attribute = name.partition(".")
    helper: ast.expr = reference(f"{__package__}.{module}", attribute)
    return helper


def _call(name: str, *arguments: ast.expr | str | None) -> ast.Call:
    nodes = [x if isinstance(x, ast.expr) else ast.Constant(x) for x in arguments]
    return ast.Call(_helper(name), nodes, [])


def _at(statement: ast.stmt, model: ast.stmt) -> ast.stmt:
    statement.lineno = statement.end_lineno = model.lineno
    statement.col_offset = statement.end_col_offset = model.col_offset
    return statement


def _wrapped(value: ast.expr, name: str, *before: ast.expr | str) -> ast.expr:
    return ast.copy_location(_call(name, *before, value), value)


def _after_preamble(body: list[ast.stmt]) -> int:
    """Return the position that follows a docstring and imports from `__future__`."""
    for position, statement in enumerate(body):
        match statement:
            case ast.Expr(value=ast.Constant()) | ast.ImportFrom(module="__future__"):
                continue
        return position
    return len(body)


def _prepare(tree: ast.Module, mirror: Mirror) -> None:
    """Make alike in all runs what is arbitrary, and point absolute paths at the mirror."""
    readings = Readings(tree)
    suffixes: set[ast.AST] = set()
    for node in list(ast.walk(tree)):
        match node:
            case ast.BinOp(op=ast.Add()):
                suffixes.add(node.right)
            case ast.JoinedStr():
                suffixes.update(node.values[1:])
            case ast.Constant(value=str(text)) if node not in suffixes:
                node.value = mirror.translate(text)
            case ast.Call() if (name := called_name(node)) in _SEEDING:
                node.args = [ast.Constant(None) if readings.is_reading(x) else x for x in node.args]
                for keyword in node.keywords:
                    if readings.is_reading(keyword.value):
                        keyword.value = ast.Constant(None)
            case ast.Call() if readings.meaning(node.func) in ALLOCATORS:
                node.args, node.keywords = [copy.copy(node)], []
                node.func = _helper("arbitrary.zeroed")
            case ast.Call() if name in DECOMPOSITIONS:
                node.func = _wrapped(node.func, "arbitrary.aligning")
            case ast.Call() if name in ("now", "utcnow"):
                node.func = _wrapped(node.func, "chance.skewing")


def _add_jitter(tree: ast.Module, filename: str) -> None:
    numbers = itertools.count()

    def key() -> str:
        return f"{filename}:{next(numbers)}"

    def replaced(child: Any, is_stored: bool) -> Any:
        match child:
            case ast.BinOp(op=ast.Sub()):
                call = _call("jitter.subtract", key(), child.left, child.right)
                child = ast.copy_location(call, child)
            case ast.Call(func=ast.Attribute()):
                is_stored = True
        if is_stored and isinstance(child, ast.BinOp | ast.Call):
            return _wrapped(child, "jitter.shake", key())
        return child

    for node in reversed(list(ast.walk(tree))):
        stores = isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Return)
        for name, child in ast.iter_fields(node):
            if type(child) is list:
                child[:] = [replaced(item, False) for item in child]
            elif name not in ("slice", "func") and not isinstance(node, ast.MatchValue | ast.Expr):
                setattr(node, name, replaced(child, stores and name == "value"))


def _is_due(key: str) -> ast.expr:
    return ast.Attribute(ast.Name(GATES_NAME, ast.Load()), key, ast.Load())


def _sampled(value: ast.expr, key: str) -> ast.expr:
    """Return an expression for `value` that samples it when that is due."""
    if any(isinstance(node, _UNCOPIABLE) for node in ast.walk(value)):
        return ast.copy_location(_call("probes.passing", key, _is_due(key), value), value)
    # A copy spares the other executions a call.
    due = _call("probes.passing", key, ast.Constant(True), copy.deepcopy(value))
    return ast.copy_location(ast.IfExp(_is_due(key), due, value), value)


class _Sampler:
    """Adds a gate after each statement, and at the start of each loop's body and `if`'s."""

    def __init__(self, filename: str) -> None:
        self._filename = filename

    def _key(self, statement: ast.stmt, role: str = "statement") -> str:
        return key_of(Site(self._filename, statement.lineno, statement.col_offset, role))

    def _gate(self, model: ast.stmt, key: str, name: str, *values: Any) -> ast.stmt:
        return _at(ast.If(_is_due(key), [ast.Expr(_call(name, key, *values))], []), model)

    def add_to(self, node: ast.AST, loop: str | None) -> None:
        own_loop = None if isinstance(node, _Function) else loop
        if isinstance(node, ast.For | ast.AsyncFor | ast.While | ast.If):
            key = self._key(node, "block" if isinstance(node, ast.If) else "loop")
            own_loop = loop if isinstance(node, ast.If) else key
        for name in ("body", "orelse", "finalbody", "handlers", "cases"):
            children = getattr(node, name, [])
            for child in children:
                self.add_to(child, own_loop)
            children[:] = [x for child in children for x in (child, *self._after(child))]
        if isinstance(node, ast.For | ast.AsyncFor | ast.While | ast.If):
            node.body.insert(0, self._gate(node, key, "probes.enter", loop))

    def _after(self, statement: ast.stmt) -> list[ast.stmt]:
        values: list[ast.expr] = []
        match statement:
            case ast.Return(value=ast.expr() as value):
                statement.value = _sampled(value, self._key(statement))
                return []
            case ast.Expr(value=ast.Call(args=arguments, keywords=keywords)):
                for keyword in keywords:
                    if keyword.arg not in (None, "out") and isinstance(keyword.value, _COMPUTED):
                        key = self._key(statement, f"={keyword.arg}")
                        keyword.value = _sampled(keyword.value, key)
                for position, argument in enumerate(arguments):
                    if isinstance(argument, _COMPUTED):
                        key = self._key(statement, str(position))
                        arguments[position] = _sampled(argument, key)
                    for k, piece in enumerate(getattr(argument, "values", ())):
                        if isinstance(piece, ast.FormattedValue):
                            key = self._key(statement, f"{position}.{k}")
                            piece.value = _sampled(piece.value, key)
            case ast.Assign(value=ast.Constant(), targets=[ast.Name()]):
                pass
            case ast.Assign(targets=[target, *_]) | ast.AugAssign(target=target):
                values = _assigned(target, statement)
            case ast.AnnAssign(target=target, value=ast.expr()):
                values = _assigned(target, statement)
            case _:
                return []
        return [self._gate(statement, self._key(statement), "probes.sample", *values)]


def _assigned(target: ast.expr, statement: ast.stmt) -> list[ast.expr]:
    """Return expressions for what a statement has just stored, which are safe to evaluate."""
    match target:
        case ast.Name(id=name):
            return [ast.Name(name, ast.Load())]
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return [value for item in items for value in _assigned(item, statement)]
        case ast.Attribute(value=owner, attr=name):
            return [_call("probes.attribute", x, name) for x in _assigned(owner, statement)]
        case ast.Subscript(value=owner, slice=index):
            is_alone = getattr(statement, "targets", [getattr(statement, "target", 0)]) == [target]
            if is_alone and all(isinstance(x, _PLAIN_INDEX) for x in ast.walk(index)):
                index = ast.Subscript(_helper("probes.INDEX"), copy.deepcopy(index), ast.Load())
                return [_call("probes.item", x, index) for x in _assigned(owner, statement)]
            return [] if isinstance(owner, ast.Subscript) else _assigned(owner, statement)
    return []


def _keep_variables(tree: ast.Module, checked: set[str]) -> None:
    """Make functions hand over their variables: those with a checked one, or else the main ones."""
    main, pending = {"main"}, list[ast.AST](tree.body)
    while pending:
        match node := pending.pop():
            case ast.If() | ast.With() | ast.Try():
                pending += node.body
            case ast.Expr(value=ast.Call(func=ast.Name(id=name))):
                main.add(name)
    for function in [x for x in ast.walk(tree) if isinstance(x, _Function)]:
        if checked:
            names = {x.id for x in ast.walk(function) if isinstance(x, ast.Name)}
            is_wanted = not checked.isdisjoint(names)
        else:
            is_wanted = function.name in main and function in tree.body
        if is_wanted and (body := function.body[(start := _after_preamble(function.body)) :]):
            variables = ast.Call(_helper("variables.LOCALS"), [], [])
            keep = _at(ast.Expr(_call("variables.keep", function.name, variables)), body[0])
            function.body[start:] = [_at(ast.Try(body, [], [], [keep]), body[0])]
