"""Run-time objects inside syntax trees, as constants of the compiled code.

Constants need no name in the user's namespace, and travel with a function that is pickled by value.
"""

import ast
from types import CodeType


class Embedded(ast.IfExp):
    """An expression that stands for an object.

    The conditional compiles to nothing, but keeps the marker out of constant folding.
    """


class Embedding:
    """The objects that one syntax tree refers to."""

    def __init__(self) -> None:
        self._objects: dict[str, object] = {}

    def load(self, value: object) -> ast.expr:
        """Return an expression that will evaluate to `value`."""
        marker = f"\0npcompat {id(value)}"
        self._objects[marker] = value
        return Embedded(ast.Constant(True), ast.Constant(marker), ast.Constant(None))

    def call(self, function: object, *arguments: ast.expr) -> ast.Call:
        return ast.Call(self.load(function), list(arguments), [])

    def resolve(self, code: CodeType) -> CodeType:
        """Return `code` with each marker replaced by its object."""
        constants: list[object] = []
        for constant in code.co_consts:
            if type(constant) is CodeType:
                constant = self.resolve(constant)
            elif type(constant) is str:
                constant = self._objects.get(constant, constant)
            constants.append(constant)
        return code.replace(co_consts=tuple(constants))
