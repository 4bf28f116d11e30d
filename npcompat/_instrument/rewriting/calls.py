"""The rewriting of calls, and of what acts like one.

    f(x)      callee(f)(x)

and in a marked statement

    f(x)      marked_callee(f)(x)
"""

import ast

from npcompat._instrument.rewriting.nodes import RUNTIME, TYPE, At
from npcompat._instrument.rewriting.operators import OperatorRewriter, are_counted, is_text
from npcompat._instrument.runtime import adapters, calls, marked

_CONTAINER_METHODS = frozenset(name for kind in calls.CONTAINERS for name in vars(kind))
_EAGER_CONSUMERS = frozenset(
    [f"builtins.{name}" for name in ("all", "any", "list", "max", "min", "sum", "tuple")]
    + ["math.fsum"]
)
# Built-ins whose adapters change only a call with two arguments, and what makes that call.
_OF_PAIRS = {
    "builtins.isinstance": "is_instance",
    "builtins.max": "extreme",
    "builtins.min": "extreme",
}


class CallRewriter(OperatorRewriter):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        if type(node.func) is ast.Attribute and getattr(node.func.value, "id", "") == RUNTIME:
            return node  # an extra pass's reference
        is_marked = node.lineno in self.marked
        if not is_marked and self.operands(node):
            return self.visit_operation(node)
        function, meaning = node.func, self.meaning(node.func)
        if meaning in _EAGER_CONSUMERS and node.args:
            self._consumed_at_once = node.args[0]
        self.generic_visit(node)
        if self.only_marked and not is_marked:
            return node
        if meaning in _OF_PAIRS and not is_marked and are_counted(node.args):
            if len(node.args) != 2:
                return node
            if not node.keywords:
                return At(node).ask(_OF_PAIRS[meaning], function, *node.args)  # type: ignore[no-any-return]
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
            is_text(function.value) or self.survey.is_own_method(function)
        ):
            return True
        meaning = self.meaning(function)
        if not meaning or (is_marked and marked.may_be_replaced(meaning)):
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
