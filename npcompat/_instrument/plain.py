"""Proofs that expressions are plain, so that their operators need no instrumentation.

Python's numbers, single scalars and float32 arrays are plain: no operator takes them to a NumPy
double, and neither does indexing.
"""

import ast
from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple

from npcompat._instrument.bindings import (
    ItemOf,
    ModuleNames,
    Source,
    walk,
)

_ALWAYS_PLAIN = frozenset(
    [f"builtins.{name}" for name in ("bool", "complex", "float", "int", "len", "ord")]
    + [f"random.{name}" for name in ("getrandbits", "randint", "random", "randrange")]
)
_PLAIN_IF_ARGUMENTS_ARE = frozenset(
    [f"builtins.{name}" for name in ("abs", "max", "min", "pow", "round")]
    + [f"random.{name}" for name in ("expovariate", "gauss", "normalvariate", "uniform")]
    + [f"math.{name}" for name in ("ceil", "floor", "trunc")]
)
_MATH_OF_ANY_TYPE = frozenset({"math.prod", "math.sumprod", "math.frexp", "math.modf"})
_BUILTIN_OPERATORS = {"builtins.abs": 1, "builtins.pow": 2, "builtins.divmod": 2}
_BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.LShift, ast.RShift)
_IDENTITY_AND_MEMBERSHIP = (ast.Is, ast.IsNot, ast.In, ast.NotIn)
_MATH_CONSTANTS = frozenset(
    f"{module}.{name}" for module in ("math", "numpy") for name in ("e", "inf", "nan", "pi")
)
# With float64 off, these make single from one plain argument; with it on, all is right anyway.
_NUMPY_FLOATS = frozenset(
    f"{module}.{name}"
    for module in ("numpy", "npcompat")
    for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "log", "log10", "sqrt")
)
_COUNTERS = frozenset({("builtins.range", None), ("builtins.enumerate", 0)})
_IN_AN_INDEX = (
    *(ast.Name, ast.Constant, ast.Attribute, ast.Subscript, ast.Slice, ast.Tuple),
    *(ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.expr_context),
)

# Each rewritten operator nests several nodes deep, and the compiler's recursion is limited.
LONGEST_CHAIN = 100


class Variables(NamedTuple):
    bare: list[str]
    indexed: list[str]


class Prover:
    """Answers questions about the expressions of one module."""

    def __init__(self, names: ModuleNames) -> None:
        self._names = names

    def operands(self, node: ast.AST) -> list[ast.expr]:
        """Return the operands if `node` is an operation that the policy could change."""
        match node:
            case ast.BinOp(left=left, op=op, right=right) if not isinstance(op, _BITWISE):
                return [] if _is_text(left) or _is_text(right) else [left, right]
            case ast.UnaryOp(op=ast.USub() | ast.UAdd(), operand=operand):
                return [operand]
            case ast.Compare(left=left, ops=[op], comparators=[right]):
                settled = is_literal(left) or is_literal(right)
                return [] if settled or isinstance(op, _IDENTITY_AND_MEMBERSHIP) else [left, right]
            case ast.Call(func=ast.Name() as function, args=arguments, keywords=[]):
                count = _BUILTIN_OPERATORS.get(self._names.meaning(function) or "")
                if count == len(arguments) and ast.Starred not in map(type, arguments):
                    return arguments
        return []

    def is_plain(self, node: ast.expr, known: Set[str]) -> bool:
        needed = self.conditions(node)
        return needed is not None and needed <= known

    def conditions(self, source: Source) -> set[str] | None:
        """Return the names that make `source` plain if they are; None if no names would."""
        needed, pending = set(), [source]
        while pending:
            match node := pending.pop():
                case ast.Name(id=name):
                    needed.add(name)
                case ast.Constant(value=int() | float() | complex()) | ast.UnaryOp(op=ast.Not()):
                    pass
                case ast.BinOp(left=left, right=right) | ast.IfExp(body=left, orelse=right):
                    pending += [left, right]
                case ast.UnaryOp(operand=operand):
                    pending.append(operand)
                case ast.Attribute() if self._names.meaning(node) in _MATH_CONSTANTS:
                    pass
                case ast.Subscript(value=array) | ItemOf(iterable=ast.Name() as array):
                    pending.append(array)
                case ast.Call(func=function, args=arguments, keywords=[]):
                    meaning = self._names.meaning(function) or ""
                    is_single = meaning in _NUMPY_FLOATS and not self._names.switches_policy
                    if is_single or meaning in _PLAIN_IF_ARGUMENTS_ARE:
                        pending += arguments
                    elif not _always_plain(meaning):
                        return None
                case ItemOf(iterable=ast.Call(func=function), position=position):
                    if (self._names.meaning(function), position) not in _COUNTERS:
                        return None
                case _:
                    return None
        return needed

    def staying_plain(
        self, assumed: Set[str], bound: Mapping[str, Iterable[Source]]
    ) -> frozenset[str]:
        """Return those of the `assumed` names that no binding in `bound` can make otherwise."""
        dependants: dict[str, list[str]] = {}
        lost = []
        for name in assumed:
            for source in bound.get(name, ()):
                needed = self.conditions(source)
                if needed is None or not needed <= assumed:
                    lost.append(name)
                for other in needed or ():
                    dependants.setdefault(other, []).append(name)
        plain = set(assumed)
        while lost:
            name = lost.pop()
            plain.discard(name)
            lost += dependants.pop(name, ())
        return frozenset(plain)

    def is_number(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Constant):
            return isinstance(node.value, int | float | complex)
        return isinstance(node, ast.Attribute) and self._names.meaning(node) in _MATH_CONSTANTS

    def variables(self, node: ast.expr) -> Variables | None:
        """Return the names in `node`, if it has only operators, numbers, names and their items."""
        bare: dict[str, None] = {}
        indexed: dict[str, None] = {}
        pending = [node]
        while pending:
            part = pending.pop()
            operands = (
                [] if isinstance(part, ast.Compare) and part is not node else self.operands(part)
            )
            if isinstance(part, ast.Name):
                bare[part.id] = None
            elif operands and not sums(part):
                pending += reversed(operands)
            elif isinstance(part, ast.Subscript) and isinstance(part.value, ast.Name):
                if not all(isinstance(x, _IN_AN_INDEX) for x in ast.walk(part.slice)):
                    return None
                indexed[part.value.id] = None
            elif not self.is_number(part):
                return None
        return Variables([name for name in bare if name not in indexed], list(indexed))


def _always_plain(meaning: str) -> bool:
    from_math = meaning.startswith("math.") and meaning not in _MATH_OF_ANY_TYPE
    return from_math or meaning in _ALWAYS_PLAIN


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.JoinedStr) or (
        isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)
    )


def is_literal(node: ast.expr) -> bool:
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


def sums(node: ast.expr) -> bool:
    """Return whether `node` is a matrix product, whose long sums need care even in float32."""
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult)


def counts(node: ast.expr) -> bool:
    """Guess whether `node` works on integers, as `n - 1` does."""
    match node:
        case ast.BinOp(
            op=ast.Add() | ast.Sub() | ast.Mod() | ast.FloorDiv(), right=ast.Constant(value=int())
        ):
            return True
    return False


def in_temporaries(node: ast.AST) -> set[str]:
    """Return the names that, whole or nearly so, go into a temporary of a longer expression.

    If such an array is large, preparing the operators is cheap and lets NumPy reuse more memory.
    """
    pending: list[ast.expr] = [
        operand
        for outer in walk(node)
        if isinstance(outer, ast.BinOp)
        for operand in (outer.left, outer.right)
        if isinstance(operand, ast.BinOp | ast.UnaryOp | ast.Call)
    ]
    names = set()
    while pending:
        match pending.pop():
            case ast.Name(id=name):
                names.add(name)
            case ast.BinOp(left=left, right=right):  # its operations are pending already
                pending += [x for x in (left, right) if isinstance(x, ast.Name | ast.Subscript)]
            case ast.UnaryOp(operand=operand):
                pending.append(operand)
            case ast.Call(args=arguments):
                pending += arguments
            case ast.Subscript(value=array, slice=index) if _is_nearly_all(index):
                pending.append(array)
    return names


def _is_nearly_all(index: ast.expr) -> bool:
    if isinstance(index, ast.Tuple):
        return all(map(_is_nearly_all, index.elts))
    return isinstance(index, ast.Slice) and (index.lower is None or is_literal(index.lower))


def chain_length(node: ast.expr) -> int:
    length = 0
    while isinstance(node, ast.BinOp):
        length, node = length + 1, node.left
    return length
