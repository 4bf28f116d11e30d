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
# Built-ins that are too common to look up at each call: what calls them instead, by the number of
# arguments. None stands for any other.
_SHORTCUTS: dict[str | None, dict[int | None, str]] = {
    "builtins.isinstance": {2: "is_instance"},
    "builtins.max": {2: "extreme_of_pair", None: "extreme"},
    "builtins.min": {2: "extreme_of_pair", None: "extreme"},
    "builtins.round": {1: "of_value", 2: "of_value"},
    "builtins.sum": {1: "of_value", 2: "of_value"},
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
        if meaning in _SHORTCUTS and not is_marked and are_counted(node.args):
            shortcuts = _SHORTCUTS[meaning]
            if node.keywords:
                if None in shortcuts and all(keyword.arg for keyword in node.keywords):
                    return node  # `max` and `min` are not adapted if they have `key` or `default`
            elif name := shortcuts.get(len(node.args), shortcuts.get(None)):
                return At(node).ask(name, function, *node.args)  # type: ignore[no-any-return]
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
