"""Proofs that expressions are plain numbers, whose operators need no instrumentation.

Python's numbers and single scalars are plain: no operator takes two of them to a NumPy double.
"""

import ast
from collections.abc import Iterable, Mapping, Set

from npcompat._instrument.bindings import (
    ItemOf,
    ModuleNames,
    Source,
    bindings,
    names_in,
    read_before_bound,
    walk_scope,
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
                case ast.Call(func=function, args=arguments, keywords=[]):
                    meaning = self._names.meaning(function) or ""
                    if meaning in _PLAIN_IF_ARGUMENTS_ARE:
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

    def loop_invariants(
        self, loop: ast.For | ast.While, known: Set[str], volatile: Set[str]
    ) -> tuple[frozenset[str], set[str]]:
        """Return the names that stay plain throughout `loop`, and those to check as it starts."""
        bound = bindings([loop])
        wanted, excluded = set(), set(volatile)
        for node in walk_scope(loop.body + ([loop.test] if isinstance(loop, ast.While) else [])):
            if isinstance(node, ast.comprehension):
                excluded |= names_in(node.target)
            operands = [node.target, node.value] if isinstance(node, ast.AugAssign) else []
            for operand in operands or self.operands(node):
                if not self.operands(operand):
                    wanted |= self.conditions(operand) or set()
        pending = list(wanted)
        while pending:
            for source in bound.get(pending.pop(), ()):
                more = (self.conditions(source) or set()) - wanted
                wanted |= more
                pending += more
        plain = self.staying_plain((wanted - excluded) | known, bound)
        if isinstance(loop, ast.For):
            inherited = read_before_bound(loop.body, set(bindings([loop.target])))
            inherited |= names_in(loop.iter)
        else:
            inherited = read_before_bound(loop.body, set()) | names_in(loop.test)
        inherited |= read_before_bound(loop.orelse, set())
        return plain, (inherited & plain) - known


_MATH_CONSTANTS = frozenset(
    f"{module}.{name}" for module in ("math", "numpy") for name in ("e", "inf", "nan", "pi")
)
_COUNTERS = frozenset({("builtins.range", None), ("builtins.enumerate", 0)})


def _always_plain(meaning: str) -> bool:
    from_math = meaning.startswith("math.") and meaning not in _MATH_OF_ANY_TYPE
    return from_math or meaning in _ALWAYS_PLAIN


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.JoinedStr) or (
        isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)
    )


def is_literal(node: ast.expr) -> bool:
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)
