"""The rewriter for traces, which also watches where libraries hand over double."""

import ast
from typing import Any

from npcompat._instrument.rewriting.nodes import LOAD, At
from npcompat._instrument.rewriting.statements import Rewriter


class TracingRewriter(Rewriter):
    _watches = 0

    def marked_operation(self, node: ast.expr) -> Any:
        is_constant = self.is_number(node)
        rewritten = super().marked_operation(node)
        return rewritten if is_constant else At(node).ask("accounted", rewritten)

    def visit_Call(self, node: ast.Call) -> Any:
        if node.lineno in self.marked:
            return At(node).ask("accounted", super().visit_Call(node))  # type: ignore[arg-type]
        if self.only_marked or self.operands(node):
            return super().visit_Call(node)
        if (rewritten := super().visit_Call(node)) is not node:
            return rewritten
        place = self._place()
        node.func = _noted(place, "source", node.func)
        arguments: list[ast.expr | ast.keyword] = [*node.args, *node.keywords]
        for position, argument in enumerate(arguments):
            if isinstance(argument, ast.Starred | ast.keyword):
                argument.value = _noted(place, "operand", argument.value, position)
            else:
                node.args[position] = _noted(place, "operand", argument, position)
        return _noted(place, "result", node)

    def container_call(self, node: ast.Call, method: ast.Attribute) -> ast.expr:
        return node  # watched like any other call

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        return self._watched(node, super().visit_Attribute(node))

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        return self._watched(node, super().visit_Subscript(node))

    def _watched(self, node: ast.Attribute | ast.Subscript, rewritten: Any) -> Any:
        if rewritten is not node or type(node.ctx) is not ast.Load:
            return rewritten
        if node.lineno in self.marked:
            return At(node).ask("accounted", node)
        if self.only_marked:
            return node
        place = self._place()
        node.value = _noted(place, "container", node.value)
        return _noted(place, "result", node)

    def _place(self) -> str:
        self._watches += 1
        return f"{self.tag} {self._watches}"


def _noted(place: str, method: str, value: ast.expr, *position: int) -> Any:
    at = At(value)
    note = at(ast.Attribute, at.ask("watch", at.constant(place)), method, LOAD)
    return at.call(note, *map(at.constant, position), value)
