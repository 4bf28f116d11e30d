"""The tests of types under which an expression may run as it is written."""

import ast
from typing import Any

from npcompat._instrument.rewriting.nodes import FLOAT, INT, TYPE, At


def are_scalars(
    at: At, tree: ast.expr, names: list[str], held: dict[str, ast.expr], families: list[ast.expr]
) -> Any:
    """Return a test that fills the hidden variables, in order, and then tests all `names`.

    It passes if their types all belong to one of `families`, the likeliest of which is first.
    """
    if not names:
        return at.constant(True)
    types = {name: at.call(at.load(TYPE), at.load(name)) for name in names}
    each = [
        at.joined(ast.And(), [at(ast.Compare, x, [ast.In()], [family]) for x in types.values()])
        for family in families
    ]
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
        likely = at(ast.Compare, alike[0], [*ops, ast.In()], [*alike[1:], families[0]])
    return at.joined(ast.And(), [*before, at.joined(ast.Or(), [likely, *each])])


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
