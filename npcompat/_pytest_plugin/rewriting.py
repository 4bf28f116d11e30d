"""Edits a test module's functions so that a `Block` sees each assertion fail.

try:
    with Block() as block:                            # a function's body, or a `with`'s
        try:
            assert block.note(0, x) == block.note(1, y)
        except AssertionError:
            if not block.defers(site):
                raise
        finally:
            block.forget()
except AssertionError:
    block.tidy()
    raise
"""

import ast
import copy
import re
from collections.abc import Iterator, Mapping
from typing import Any

from npcompat._pytest_plugin.sources import CHECKS
from npcompat._pytest_plugin.vocabulary import GIVEN, called_name, is_known, literal, span, subject

# No source can spell these names.
FACTORY, BLOCK = "@npcompat", "@block"

_Definition = ast.FunctionDef | ast.AsyncFunctionDef
_CATCHES_FAILURES = re.compile(r"AssertionError|failureException|\b(Base)?Exception\b")
# Such a context manager skips its own check when an exception passes.
_IS_A_CHECK = re.compile("raises|assert", re.IGNORECASE)


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Yield what is in a node, except what is in the functions and classes that it defines."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, _Definition | ast.ClassDef | ast.Lambda):
            yield child
            yield from _own_nodes(child)


def _holds(node: ast.AST, kinds: Any) -> bool:
    return any(isinstance(x, kinds) for x in _own_nodes(node))


def _parsed(template: str, where: ast.stmt | ast.expr, depth: int) -> Any:
    """Parse one statement, in which `block`, `outermost` and `Block` stand for our names."""
    [statement] = ast.parse(template).body
    names = {"block": f"{BLOCK}{depth}", "outermost": f"{BLOCK}0", "Block": FACTORY}
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        if hasattr(node, "lineno"):
            vars(node).update(lineno=where.lineno, end_lineno=where.lineno)
            vars(node).update(col_offset=where.col_offset, end_col_offset=where.col_offset)
    return statement


class _Notes:
    """Wraps the parts of an expression in calls that note their values."""

    def __init__(self, depth: int, names: Mapping[str, Any]) -> None:
        self._depth, self._names = depth, names

    def call(self, method: str, key: object, node: ast.expr) -> ast.expr:
        call: ast.Call = _parsed(f"block.{method}({key})", node, self._depth).value
        call.args.append(node)
        return ast.copy_location(call, node)

    def given(self, node: ast.expr) -> ast.expr:
        """Note a value that tells the size of the data, as a difference does not."""
        match node:
            case ast.Starred():
                return node
            case ast.BinOp(left, ast.Sub(), right):
                node.left, node.right = self.given(left), self.given(right)
                return node
        return self.call("note", (*span(node), GIVEN), node)

    def noted(self, node: ast.expr) -> ast.expr:
        if literal(node) or isinstance(node, ast.Starred):
            return node
        match node:
            case ast.Compare():
                node.left, *node.comparators = map(self.noted, [node.left, *node.comparators])
            case ast.BoolOp():
                node.values = list(map(self.noted, node.values))
            case ast.BinOp(left, ast.Sub(), right):
                node.left, node.right = self.given(self.noted(left)), self.given(self.noted(right))
            case ast.BinOp():
                node.left, node.right = self.noted(node.left), self.noted(node.right)
            case ast.UnaryOp():
                node.operand = self.noted(node.operand)
            case ast.List() | ast.Tuple():
                node.elts = list(map(self.noted, node.elts))
            case ast.ListComp() | ast.GeneratorExp():
                node.elt = self.call("element", (span(node), span(node.elt)), self.noted(node.elt))
            case ast.Call():
                self.note_arguments(node)
                return self.call("called", span(node), node)
        return self.call("note", span(node), node)

    def note_arguments(self, call: ast.Call) -> None:
        # The first takes tolerances too, and the second would count our reference.
        if (name := called_name(call, self._names)) in ("approx", "getrefcount"):
            return
        if not is_known(name):
            call.args = list(map(self.given, call.args))
            return
        match call:
            case ast.Call(ast.Name("all"), [ast.GeneratorExp(element, loops) as lazy]):
                # `all` would stop at the first false element, and leave the rest unchecked.
                call.args = [ast.copy_location(ast.ListComp(element, loops), lazy)]
            case ast.Call(ast.Attribute() as method, []):
                method.value = self.noted(subject(call))
        call.args = list(map(self.noted, call.args))
        for keyword in call.keywords:
            keyword.value = self.noted(keyword.value)


class Rewriter:
    """Rewrites one module, whose globals are `names`."""

    def __init__(self, names: Mapping[str, Any]) -> None:
        self._names = names
        #: The statements as they were written. The new code refers to them by number.
        self.sites: list[ast.stmt] = []
        self._asserting: set[str] = set()
        # Of the function that is being rewritten.
        self._traced: set[ast.stmt] = set()
        self._checks = False

    def rewrite(self, tree: ast.Module, only_checks: bool) -> None:
        """`only_checks` leaves out the functions whose names do not say that they are checks."""
        # A generator cannot put a failure off until its end.
        functions = [
            node
            for node in ast.walk(tree)
            if isinstance(node, _Definition)
            and not _holds(node, ast.Yield | ast.YieldFrom)
            and (CHECKS.search(node.name) or not only_checks)
        ]
        # Other functions are left as they are, and as fast.
        self._asserting = {x.name for x in functions if any(map(self._is_assertion, _own_nodes(x)))}
        asked = {
            x for node in filter(self._is_assertion, ast.walk(tree)) for x in self._calls(node)
        }
        for function in functions:
            self._checks = self._may_check({function.name, *self._calls(function)})
            self._checks |= _holds(function, ast.Starred)  # as a decorator's wrapper does
            if self._checks or function.name in asked:
                self._function(function, is_asked=function.name in asked)
        ast.fix_missing_locations(tree)

    def _may_check(self, functions: set[str]) -> bool:
        return bool(functions & self._asserting or CHECKS.search(" ".join(functions)))

    def _calls(self, node: ast.AST) -> set[str]:
        return {called_name(x, self._names) for x in _own_nodes(node) if isinstance(x, ast.Call)}

    def _is_assertion(self, node: ast.AST) -> bool:
        match node:
            case ast.Expr(ast.Call() as call) | ast.Return(ast.Call() as call):
                return called_name(call, self._names).startswith("assert")
        return isinstance(node, ast.Assert)

    def _is_readable(self, node: ast.expr | None) -> bool:
        if isinstance(node, ast.Call):
            return is_known(called_name(node, self._names))
        if isinstance(node, ast.BinOp):
            return isinstance(node.op, ast.Sub | ast.Div)
        return isinstance(node, ast.Compare | ast.BoolOp)

    def _function(self, function: _Definition, is_asked: bool) -> None:
        """`is_asked` says that an assertion calls it, so what it returns is noted too."""
        nodes = list(_own_nodes(function))
        # Assignments such as `error = abs(a - b)` are noted, if an assertion tests the variable.
        inside = (x for node in filter(self._is_assertion, nodes) for x in ast.walk(node))
        tested = {x.id for x in inside if isinstance(x, ast.Name)}
        assignments = {}
        for node in nodes:
            match node:
                case ast.Assign([ast.Name() as target], value) if self._is_readable(value):
                    assignments[target] = node
        for target, assignment in reversed(assignments.items()):
            if target.id in tested:
                tested |= {x.id for x in ast.walk(assignment) if isinstance(x, ast.Name)}
        stores = (x for x in nodes if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store))
        tested -= {x.id for x in stores if x not in assignments}
        self._traced = {node for target, node in assignments.items() if target.id in tested}
        returns = (x for x in nodes if isinstance(x, ast.Return) and not self._is_assertion(x))
        self._traced |= {x for x in returns if is_asked and self._is_readable(x.value)}

        start = int(ast.get_docstring(function) is not None)
        decorators = " ".join(map(ast.unparse, function.decorator_list))
        is_property = "given(" in decorators and function.name.startswith("test")
        function.body[start:] = self._block(function.body[start:], 0, f"is_property={is_property}")

    def _block(self, body: list[ast.stmt], depth: int, arguments: str) -> list[ast.stmt]:
        known = len(self.sites)
        body = self._statements(body, depth)
        if len(self.sites) == known:
            return body
        template = f"try:\n with Block({arguments}) as block: ...\n"
        outer = _parsed(template + "except AssertionError: block.tidy(); raise", body[0], depth)
        outer.body[0].body = body
        return [outer]

    def _statements(self, body: list[ast.stmt], depth: int) -> list[ast.stmt]:
        return [new for old in body for new in self._statement(old, depth)]

    def _statement(self, node: Any, depth: int) -> list[ast.stmt]:
        notes = _Notes(depth, self._names)
        match node:
            case ast.Assign() | ast.Return() if node in self._traced:
                method = "assigned" if isinstance(node, ast.Assign) else "returned"
                value: Any = node.value
                node.value = notes.call(method, self._site(node), notes.noted(value))
            case ast.Assert(ast.BoolOp(ast.And(), parts), message):
                # Each part is then checked, whatever became of the others.
                each = (ast.Assert(part, copy.deepcopy(message)) for part in parts)
                return self._statements([ast.copy_location(x, node) for x in each], depth)
            case ast.Assert() if not _holds(node, ast.NamedExpr):
                site = self._site(node)
                node.test = notes.noted(node.test)
                return [self._guarded(node, site, depth)]
            case ast.Expr(ast.Call() as call) | ast.Return(ast.Call() as call) if self._checks:
                site = self._site(node)
                if self._is_assertion(node):
                    notes.note_arguments(call)
                if isinstance(node, ast.Return):
                    node.value = notes.call("returned", site, call)
                return [self._guarded(node, site, depth)]
            case ast.Return(ast.expr() as value) if self._checks:
                node.value = notes.call("returned", self._site(node), value)
            case ast.Assign(value=ast.Call()) if self._may_check(self._calls(node)):
                return [self._guarded(node, self._site(node), depth)]
            case ast.With() | ast.AsyncWith():
                return [self._with(node, depth)]
            case ast.If() | ast.For() | ast.AsyncFor() | ast.While() | ast.Try() | ast.Match():
                handlers = getattr(node, "handlers", [])
                types = (ast.unparse(x.type) if x.type else "Exception" for x in handlers)
                catches = _CATCHES_FAILURES.search(" ".join(types))
                for part in node, *handlers, *getattr(node, "cases", []):
                    for field in "body", "orelse", "finalbody":
                        if hasattr(part, field) and not (
                            catches and (part, field) == (node, "body")
                        ):
                            setattr(part, field, self._statements(getattr(part, field), depth))
        return [node]

    def _with(self, node: ast.With | ast.AsyncWith, depth: int) -> ast.stmt:
        managers, known = " ".join(map(ast.unparse, node.items)), len(self.sites)
        jumps = _holds(node, ast.Return | ast.Break | ast.Continue)
        if not _CATCHES_FAILURES.search(managers):
            # The context manager may yet be waiting for a failure, so it gets it at the end.
            node.body = self._block(node.body, depth + 1, "outermost")
        if len(self.sites) == known or jumps or _IS_A_CHECK.search(managers):
            return node
        return self._guarded(node, self._site(ast.Pass()), depth)

    def _site(self, node: ast.stmt) -> int:
        self.sites.append(copy.deepcopy(node))
        return len(self.sites) - 1

    def _guarded(self, node: ast.stmt, site: int, depth: int) -> ast.stmt:
        template = f"try: ...\nexcept AssertionError:\n if not block.defers({site}): raise\n"
        # A helper that has run to its end has a result, though it raised.
        if isinstance(node, ast.Return):
            template += f" return block.returned({site}, block.recovered)\n"
        elif isinstance(node, ast.Assign):
            template += " _ = block.recovered\n"
        guard: Any = _parsed(template + "finally: block.forget()", node, depth)
        if isinstance(node, ast.Assign):
            guard.handlers[0].body[-1].targets = copy.deepcopy(node.targets)
        guard.body = [node]
        return guard  # type: ignore[no-any-return]
