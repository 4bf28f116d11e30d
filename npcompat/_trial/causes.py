"""The likely cause of a departure, from the source and the values that lead to it."""

import ast
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy

from npcompat._trial import thresholds
from npcompat._trial.answers.arrays import magnitudes
from npcompat._trial.findings import SINGLE_MAX, SINGLE_TINY, Finding
from npcompat._trial.flow import LOOPS, Flow, Statement
from npcompat._trial.readings import called_name
from npcompat._trial.records import Line, Part

OVERFLOW, UNDERFLOW, CANCELLATION = "overflow", "underflow", "cancellation"
BRANCH, ITERATIONS = "another branch", "another iteration count"
ACCUMULATION, AMPLIFICATION = "accumulated rounding", "amplified rounding"

_DIFFERENCES = frozenset(
    {"diff", "ediff1d", "gradient", "ptp", "subtract", "cross", "det", "std", "var", "cov"}
)
_LIMITS = frozenset({"finfo", "spacing", "nextafter"})
_BOUNDS = frozenset({"clip", "maximum", "minimum", "max", "min", "isclose", "allclose"})


class Reason(NamedTuple):
    phrase: str
    line: Line


def _number(node: ast.AST | None) -> float | None:
    value = getattr(node, "value", None) if isinstance(node, ast.Constant) else None
    return float(value) if type(value) in (int, float) and abs(value) < 1 << 1000 else None  # type: ignore[arg-type]


def _calls(statement: Statement, names: frozenset[str]) -> list[ast.Call]:
    return [x for x in statement.nodes if isinstance(x, ast.Call) and called_name(x) in names]


def _subtracts(statement: Statement) -> bool:
    return bool(_calls(statement, _DIFFERENCES)) or ast.Sub in map(type, statement.nodes)


class Causes:
    """The causes that can be found within a few statements before one."""

    def __init__(self, flow: Flow, statement: Statement, parts: Callable[[Line], list[Part]]):
        self._flow, self._statement, self._parts = flow, statement, parts
        self._steps = [[statement]]
        for _ in range(thresholds.CAUSE_DISTANCE):
            inputs = (x for y in self._steps[-1] for x in flow.inputs(y) if x.line not in y.guards)
            self._steps.append(list(dict.fromkeys(inputs)))

    def _within(self, distance: int) -> list[Statement]:
        return list(dict.fromkeys(x for step in self._steps[: distance + 1] for x in step))

    def kind(self, finding: Finding | None) -> str:
        statement = self._statement
        if finding is None or finding.is_discrete:
            return CANCELLATION if _subtracts(statement) else BRANCH if finding else AMPLIFICATION
        if finding.is_block:
            return (
                ITERATIONS if statement.leaves_loop or isinstance(statement.node, LOOPS) else BRANCH
            )
        sizes = [x for y in self._within(1) for x in self._parts(y.line)]
        elements = numpy.concatenate(
            [[0], *(magnitudes(numpy.append(x.elements, x.totals)) for x in sizes)]
        )
        if abs(finding.double) > SINGLE_MAX:
            return OVERFLOW
        if 0 < abs(finding.double) < SINGLE_TINY:
            return UNDERFLOW
        if finding.error >= 1 and elements.max() > SINGLE_MAX:
            return OVERFLOW
        if finding.error == math.inf and ((elements > 0) & (elements < SINGLE_TINY)).any():
            return UNDERFLOW
        literals = [abs(_number(x) or 0) for y in self._within(1) for x in y.nodes]
        if finding.error >= 1 and not 0 < abs(finding.single) < math.inf:  # in a product, perhaps
            if any(0 < x < math.sqrt(SINGLE_TINY) for x in literals):
                return UNDERFLOW
            if max(literals) > math.sqrt(SINGLE_MAX):
                return OVERFLOW
        if finding.previous_error * thresholds.SUDDEN_GROWTH > finding.error:
            return ACCUMULATION
        if any(map(_subtracts, self._within(1))):
            return CANCELLATION
        return OVERFLOW if math.isinf(abs(finding.single)) else AMPLIFICATION

    def reason(self, kind: str) -> Reason | None:
        """Return what in the source float32 cannot hold, if there is such a thing."""
        found = [*self._lost_literals()]
        if kind not in (OVERFLOW, UNDERFLOW):
            found += [*self._limits(), *self._small_literals(), *self._offsets()]
        return found[0] if found else None

    def _literals(self, node: ast.AST, reader: Statement) -> Iterator[tuple[float, str, Line]]:
        """Yield the number that an operand is, or the literals that its name is given."""
        if (value := _number(node)) is not None:
            yield value, ast.unparse(node), reader.line
        elif name := getattr(node, "id", None) or getattr(node, "attr", None):
            for statement in [*self._flow.callers(reader), *self._flow.inputs(reader)]:
                for given, literal in _bindings(statement):
                    if given == name and (value := _number(literal)) is not None:
                        yield value, f"{name}={value:g}", statement.line

    def _lost_literals(self) -> Iterator[Reason]:
        for statement in self._within(thresholds.CAUSE_DISTANCE):
            for node in statement.nodes:
                value = _number(node)
                if value and not SINGLE_TINY <= abs(value) <= SINGLE_MAX:
                    yield Reason(f"the literal {value:g} is beyond float32's range", statement.line)
                if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
                    for small, text, _ in (
                        self._literals(node.right, statement) if _number(node.left) else ()
                    ):
                        if 0 < abs(small) < thresholds.SMALL_LITERAL * abs(_number(node.left) or 0):
                            shown = ast.unparse(node) + f", with {text}" * ("=" in text)
                            yield Reason(
                                f"float32 cannot resolve the literal {shown}", statement.line
                            )

    def _small_literals(self) -> Iterator[Reason]:
        """Yield tolerances and steps that are smaller than float32's rounding."""
        for statement in self._within(1):
            operands: list[ast.AST] = []
            for node in statement.nodes:
                match node:
                    case ast.Compare():
                        operands += [node.left, *node.comparators]
                    case ast.BinOp(op=ast.Add() | ast.Sub()):
                        operands += [node.left, node.right]
                    case ast.AugAssign(op=ast.Add() | ast.Sub()):
                        operands.append(node.value)
                    case ast.keyword(arg=str(name)) if "tol" in name or "eps" in name:
                        operands.append(node.value)
            operands += [x for call in _calls(statement, _BOUNDS) for x in call.args]
            for value, text, line in (x for y in operands for x in self._literals(y, statement)):
                if 0 < abs(value) < thresholds.SMALL_LITERAL:
                    yield Reason(f"float32 cannot resolve the literal {text}", line)

    def _limits(self) -> Iterator[Reason]:
        for statement in self._within(thresholds.CAUSE_DISTANCE):
            for call in _calls(statement, _LIMITS):
                named = [x for x in statement.nodes if getattr(x, "value", None) is call]
                shown = ast.unparse(next((x for x in named if isinstance(x, ast.Attribute)), call))
                if "float64" not in shown and "float32" not in shown:
                    yield Reason(
                        f"{shown} is float32's, so as a floor it is far higher", statement.line
                    )

    def _offsets(self) -> Iterator[Reason]:
        found = []
        for statement in self._within(thresholds.CAUSE_DISTANCE):
            for part in self._parts(statement.line):
                values = numpy.append(part.elements.real, part.totals)
                if part.elements.dtype.kind == "f" and part.elements.size > 1:
                    size, spread = numpy.abs(values).max(), numpy.ptp(values)
                    if 0 < spread < thresholds.OFFSET_SPREAD * size:
                        phrase = f"a large offset: values near {size:.4g} span only {spread:.3g}"
                        found.append((size, Reason(phrase, statement.line)))
        # Squares of such values have an offset too. The smallest is where it came in.
        yield from (reason for _, reason in sorted(found, key=lambda x: x[0])[:1])


def _bindings(statement: Statement) -> Iterator[tuple[str | None, ast.expr | None]]:
    """Yield the names that a statement assigns, passes or gives a default, with their values."""
    for node in statement.nodes:
        match node:
            case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
                yield getattr(target, "id", None) or getattr(target, "attr", None), node.value
            case ast.keyword():
                yield node.arg, node.value
            case ast.arguments():
                yield from zip((x.arg for x in node.args[::-1]), node.defaults[::-1], strict=False)
                yield from zip((x.arg for x in node.kwonlyargs), node.kw_defaults, strict=True)
