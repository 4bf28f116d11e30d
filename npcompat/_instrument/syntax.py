"""Small pieces of syntax that the rewriters build."""

import ast
from collections.abc import Iterable, Set
from typing import TypeVar

import numpy

from npcompat._instrument.bindings import children
from npcompat._instrument.embedding import Embedding
from npcompat._instrument.operators import PLAIN, REUSED
from npcompat._narrow import FLOAT32

Node = TypeVar("Node", bound=ast.AST)


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def store(name: str) -> ast.Name:
    return ast.Name(name, ast.Store())


def located(new: Node, old: ast.AST) -> Node:
    """Give `old`'s position to all the nodes of `new` that have none."""
    position = {name: getattr(old, name) for name in old._attributes}
    pending: list[ast.AST] = [new]
    while pending:
        node = pending.pop()
        if "lineno" not in vars(node):
            pending += children(node)
            if node._attributes:
                vars(node).update(position)
    return new


def all_of(tests: list[ast.expr]) -> ast.expr:
    return ast.BoolOp(ast.And(), tests) if len(tests) > 1 else (tests or [ast.Constant(True)])[0]


def evaluated(name: str, value: ast.expr) -> ast.expr:
    """Return a test that assigns `value` to `name`, and holds whatever the value is."""
    is_none = ast.Compare(ast.NamedExpr(store(name), value), [ast.Is()], [ast.Constant(None)])
    return ast.BoolOp(ast.Or(), [is_none, ast.Constant(True)])


class TypeTests:
    def __init__(self, embedding: Embedding) -> None:
        self._embedding = embedding

    def _compare(self, value: ast.expr, op: ast.cmpop, constant: object) -> ast.expr:
        return ast.Compare(value, [op], [self._embedding.load(constant)])

    def has_type(self, value: ast.expr, kind: type) -> ast.expr:
        return self._compare(self._embedding.call(type, value), ast.Is(), kind)

    def _is_float32_array(self, name: str, small: bool) -> ast.expr:
        dtype, size = (ast.Attribute(load(name), x, ast.Load()) for x in ("dtype", "size"))
        tests = [self.has_type(load(name), numpy.ndarray), self._compare(dtype, ast.Is(), FLOAT32)]
        if small:
            tests.append(ast.Compare(size, [ast.Lt()], [ast.Constant(REUSED)]))
        return all_of(tests)

    def are_plain(
        self,
        names: Iterable[str],
        arrays: Iterable[str] = (),
        *,
        small: Set[str] = frozenset(),
        or_arrays: bool = True,
        int_first: bool = False,
    ) -> ast.expr:
        """Test that `arrays` are float32 arrays, and that `names` are numbers or such arrays.

        Arrays that are named in `small` must also be too small for NumPy to reuse.
        """
        tests = [self._is_float32_array(name, name in small) for name in arrays]
        for name in names:
            # Asking for the likeliest type costs half of what the set does.
            choices = [
                self.has_type(load(name), int if int_first else float),
                self._compare(self._embedding.call(type, load(name)), ast.In(), PLAIN),
                *([self._is_float32_array(name, name in small)] if or_arrays else []),
            ]
            tests.append(ast.BoolOp(ast.Or(), choices))
        return all_of(tests)
