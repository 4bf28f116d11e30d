"""Reads a failed assertion from its syntax and the values that its parts had.

Nothing is evaluated again. What cannot be read raises, and the failure then counts as wrong.
"""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy

from npcompat._pytest_plugin import thresholds
from npcompat._pytest_plugin.closeness import (
    Tolerance,
    about_dtype,
    as_double,
    data_size,
    difference,
    dtype_name,
    is_approx,
    is_single,
    needed,
    without_approx,
    wrong,
)
from npcompat._pytest_plugin.findings import MILD, Finding, gravest, gravity
from npcompat._pytest_plugin.vocabulary import (
    COMPARISONS,
    GIVEN,
    MAGNITUDES,
    NEARNESS,
    ORDERINGS,
    RETURNED,
    ROUNDS,
    TRUTHS,
    Span,
    called_name,
    literal,
    span,
    subject,
)

_OPERATORS: dict[type[ast.cmpop], Callable[[Any, Any], Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_OPPOSITES: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Lt,
    ast.NotEq: ast.Eq,
}
_EXPECTED = re.compile(
    r"(?<![a-z])(expect(ed)?|desired|exact|ref(erence)?|true|truth|want(ed)?)(?![a-z])",
    re.IGNORECASE,
)
# Tolerances, and the temporaries of pytest's rewriting.
_NOT_DATA = re.compile(r"tol(erance)?(?![a-z])|(?<![a-z])eps|^@", re.IGNORECASE)
_SINGLE = numpy.finfo(numpy.float32)
_LIMIT = Tolerance(relative_name=None, absolute_name="tolerance")


class Unreadable(Exception):
    pass


class Reading:
    def __init__(
        self,
        values: Mapping[Span, Any],
        names: Mapping[str, Any],
        origins: Mapping[str, tuple[ast.expr, Mapping[Span, Any]]],
        scale: Callable[[], float] = Tolerance.scale,
    ) -> None:
        """`origins` holds the expression, with its values, that each variable was assigned."""
        self._values, self._names, self._origins, self._scale = values, names, origins, scale

    def beside(self, variables: Mapping[str, object]) -> "Reading":
        """Take the size of the data from the arguments and variables that are not under test."""

        def scale() -> float:
            noted = [self._values, *(values for _, values in self._origins.values())]
            noted += [x for key, rounds in self._values.items() if ROUNDS in key for x in rounds]
            entries = [entry for values in noted for entry in values.items()]
            tested = [without_approx(x, _LIMIT)[0] for key, x in entries if GIVEN not in key]
            named = (value for name, value in variables.items() if not _NOT_DATA.search(name))
            given = [value for key, value in entries if GIVEN in key]
            return data_size(given + [x for x in named if not _holds_any(x, tested)])

        return Reading(self._values, self._names, self._origins, scale)

    def _value(self, node: ast.expr) -> Any:
        return found[0] if (found := literal(node)) else self._values[span(node)]

    def _with(self, values: Mapping[Span, Any]) -> "Reading":
        return Reading({**self._values, **values}, self._names, self._origins, self._scale)

    def _origin(self, node: ast.expr) -> tuple["Reading", ast.expr] | None:
        """Return the expression that a variable was assigned, or that a test's helper returned."""
        if isinstance(node, ast.Name) and node.id in self._origins:
            others = dict(self._origins)
            expression, values = others.pop(node.id)
            return Reading(values, self._names, others, self._scale), expression
        if returned := self._values.get((*span(node), RETURNED)):
            returned[0]._scale = self._scale
        return returned

    def _elements(self, node: ast.expr) -> Iterator[tuple["Reading", ast.expr]]:
        """Yield each element of a comprehension or a list, with a reading of it."""
        if isinstance(node, ast.ListComp | ast.GeneratorExp):
            rounds = self._values.get((*span(node), ROUNDS), [])
            yield from ((self._with(values), node.elt) for values in rounds)
        else:
            yield from ((self, element) for element in getattr(node, "elts", [node]))

    def statement(self, node: ast.stmt) -> Finding | None:
        match node:
            case ast.Assert(test):
                return self._untrue(test)
            case ast.Expr(ast.Call() as call) | ast.Return(ast.Call() as call):
                name = called_name(call, self._names)
                if name in TRUTHS:
                    return self._untrue(call.args[0], negated=not TRUTHS[name])
                if name in ORDERINGS:
                    return self._compared(call.args[0], ORDERINGS[name](), call.args[1])
                return self._untrue(call)
        raise Unreadable

    def _untrue(self, node: ast.expr, negated: bool = False) -> Finding:
        """Judge an expression that should have been true, or false if `negated`."""
        found: Finding | None = None
        name = called_name(node, self._names) if isinstance(node, ast.Call) else ""
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                found = self._untrue(operand, not negated)
            case ast.BoolOp(ast.Or(), options) if not negated:
                found = min(map(self._untrue, options), key=gravity)
            case ast.BoolOp(ast.And(), parts) if not negated:
                found = gravest(self._untrue(x) for x in parts if not self._value(x))
            case ast.BinOp(left, ast.BitAnd(), right) if not negated:
                found = gravest(
                    self._untrue(x) for x in (left, right) if not numpy.all(self._value(x))
                )
            case ast.Compare(left, [op], [right]):
                found = self._compared(left, _OPPOSITES[type(op)]() if negated else op, right)
            case ast.Compare(left, ops, rights) if not negated:
                links = zip([left, *rights], ops, rights, strict=False)
                found = gravest(self._compared(a, op, b) for a, op, b in links)
            case ast.Call() if name in ("bool", "any" if negated else "all"):
                found = gravest(
                    reading._untrue(element, negated)
                    for reading, element in self._elements(subject(node))
                    if (numpy.any if negated else numpy.all)(reading._value(element)) == negated
                )
            case ast.Call(args=[first, second]) if not negated and name in (
                "isinstance",
                "assertIsInstance",
                "issubdtype",
            ):
                got = self._value(first)
                found = _not_a_type(got if name == "issubdtype" else type(got), self._value(second))
            case _ if origin := self._origin(node):
                found = origin[0]._untrue(origin[1], negated)
            case ast.Call() if not negated and (name in COMPARISONS or NEARNESS.search(name)):
                found = self._not_close(node, name)
        if found is None:
            raise Unreadable
        return found

    def _not_close(self, call: ast.Call, name: str) -> Finding | None:
        parameters, make_tolerance = COMPARISONS.get(name, ("", Tolerance))
        given = dict(zip(["actual", "desired", *parameters.split()], call.args, strict=False))
        given |= {str(keyword.arg): keyword.value for keyword in call.keywords}
        first, second = given.pop("actual"), given.pop("desired")
        settings = {key: self._value(given[key]) for key in given.keys() & parameters.split()}
        tolerance = make_tolerance(**{k: v for k, v in settings.items() if v is not None})
        found = self._unequal(first, second, tolerance, is_ordered=name.startswith("assert_"))
        if "strict" in given and self._value(given["strict"]):
            got, expected = (numpy.asarray(self._value(x)) for x in (first, second))
            parts = difference(got.dtype, expected.dtype, tolerance)
            return gravest([found, parts, difference(got.shape, expected.shape, tolerance)])
        return found

    def _unequal(
        self, first: ast.expr, second: ast.expr, tolerance: Tolerance, is_ordered: bool = False
    ) -> Finding | None:
        # Where the second is meant to be the expected value, only plain words say otherwise.
        signs = slice(2 if is_ordered else None)
        if self._authority(first)[signs] > self._authority(second)[signs]:
            first, second = second, first
        got, tolerance = without_approx(self._value(first), replace(tolerance, scale=self._scale))
        expected, tolerance = without_approx(self._value(second), tolerance)
        if re.search(r"\b(itemsize|nbytes|bits)$", ast.unparse(first)) and 2 * got == expected:
            return about_dtype(f"a size of {got}", expected)
        if isinstance(expected, int | float | numpy.ndarray) and not numpy.any(expected):
            limit = replace(tolerance, relative_name=None)
            if found := self._distance(first, limit):
                return found
        return difference(got, expected, tolerance)

    def _authority(self, node: ast.expr) -> tuple[bool, ...]:
        """Rank an operand by how likely it is to be the expected value and not the computed one."""
        value = self._value(node)
        if is_approx(value) and isinstance(node, ast.Call):
            node = subject(node)
        return (
            bool(literal(node)),
            bool(_EXPECTED.search(ast.unparse(node).partition("(")[0])),
            is_approx(value),
            not is_single(value),
            isinstance(value, float) and float(numpy.float32(value)) != value,
        )

    def _compared(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> Finding | None:
        got, expected = self._value(left), self._value(right)
        if isinstance(op, ast.Eq):
            return self._unequal(left, right, Tolerance())
        if isinstance(op, ast.Is) and dtype_name(got):
            return difference(got, expected, Tolerance())
        if isinstance(op, ast.In) and isinstance(expected, str):
            return about_dtype("single", got) if got in as_double(expected) else None
        if isinstance(op, ast.In) and isinstance(expected, list | tuple | set):
            options = (difference(got, option, Tolerance()) for option in expected)
            return min(filter(None, options), key=gravity)
        holds = numpy.asarray(_OPERATORS[type(op)](got, expected))
        if holds.all():
            return None
        small, large = (left, right) if isinstance(op, ast.Lt | ast.LtE) else (right, left)
        return self._exceeds(small, large, holds, is_strict=isinstance(op, ast.Lt | ast.Gt))

    def _exceeds(self, small: ast.expr, large: ast.expr, holds: Any, is_strict: bool) -> Finding:
        """Judge `small < large`: an error against its tolerance, or a value against a bound."""
        value, limit = self._value(small), self._value(large)
        values, limits = (numpy.broadcast_to(x, holds.shape)[~holds] for x in (value, limit))
        # Relative to a bound; a tolerance gives no scale.
        scales = numpy.where(abs(limits) > thresholds.RELATIVE_ERROR, abs(limits), 1)
        worst = (errors := abs(values - limits) / scales).argmax()
        relation = "below" if is_strict else "at most"
        shown = f"{values[worst]:.8g} is not {relation} {limits[worst]:.8g}"
        beyond = wrong(shown, float(errors[worst]) if numpy.isfinite(errors[worst]) else None)
        if beyond.error is None or self._differences(large):
            return beyond
        least = float(limits.min())
        if least > 0 and not values.any():  # the tolerance itself was too small for float32
            return Finding("rounding", "", 0).passing_with(needed(_LIMIT, 0, float(_SINGLE.tiny)))
        if values[0] == _SINGLE.eps and "eps" in ast.unparse(small).lower():
            return about_dtype("float32's eps", "float64's")
        # In `y - 1e-12 < x` the subtraction is no error.
        is_tolerance = 0 <= least <= (thresholds.LARGEST_NOISE if _is_subtraction(small) else least)
        if is_tolerance and (found := self._distance(small, replace(_LIMIT, atol=least))):
            return found
        # An error of unknown size, against a tolerance that the test's author has written.
        for error, tolerance, node in (values, least, large), (-limits, -values.max(), small):
            other = small if node is large else large
            is_written = not is_single(self._value(node)) and not literal(other)
            if is_written and 0 < tolerance <= thresholds.RELATIVE_ERROR:
                allowed = replace(_LIMIT, atol=tolerance, scale=self._scale)
                return difference(error, 0.0, allowed) or beyond
        # `x < y` asks for a gap, unless it allows for rounding, as `x < y + 1e-12` does.
        sides = [
            x.right
            for x in (small, large)
            if isinstance(x, ast.BinOp) and isinstance(x.op, ast.Add | ast.Sub)
        ]
        has_slack = any(numpy.all(abs(self._value(x)) <= thresholds.RELATIVE_ERROR) for x in sides)
        if (is_strict and not has_slack) or not (values.all() and limits.all()):
            return beyond
        found = difference(values, limits, _LIMIT)
        return found if found and found.kind in MILD else beyond

    def _distance(self, node: ast.expr, tolerance: Tolerance) -> Finding | None:
        """Judge something like `abs(a - b).max()`, which should be about 0, by its `a` and `b`."""
        pairs = self._differences(node)
        found = gravest(reading._unequal(a, b, tolerance) for reading, a, b in pairs)
        if found is None:
            # A sum or a norm may be too large though no one element is.
            finer = replace(tolerance, atol=0)
            found = gravest(reading._unequal(a, b, finer) for reading, a, b in pairs)
        if found and found.kind == "rounding":
            # The test's own figure is what its tolerance has to allow.
            size = float(numpy.max(abs(self._value(node))))
            return found.passing_with(needed(tolerance, 0, size))
        return found

    def _differences(self, node: ast.expr) -> list[tuple["Reading", ast.expr, ast.expr]]:
        """Return the subtractions that `node` measures; none if it measures anything else."""
        parts: list[tuple[Reading, ast.expr]] = []
        match node:
            case ast.BinOp(left, ast.Sub(), right):
                return [(self, left, right)]
            case ast.BinOp(left, ast.Add(), right):
                parts = [(self, left), (self, right)]
            case ast.BinOp(left, ast.Pow()):
                parts = [(self, left)]
            # A difference quotient that is far from zero is wrong, however near its operands.
            case ast.BinOp(left, ast.Div()) if (
                numpy.max(abs(self._value(node))) <= thresholds.RELATIVE_ERROR
            ):
                parts = [(self, left)]
            case ast.Call() if (name := called_name(node, self._names)) in MAGNITUDES:
                is_plain_max = isinstance(node.func, ast.Name) and name == "max"
                measured = node.args if is_plain_max else [subject(node)]
                parts = [part for each in measured for part in self._elements(each)]
                if name in ("sum", "mean") and any(_is_subtraction(x) for _, x in parts):
                    return []  # whose terms may cancel
            case _ if origin := self._origin(node):
                # A bare subtraction may be the result under test, and not its error.
                is_error = numpy.max(abs(self._value(node))) <= thresholds.LARGEST_NOISE
                parts = [origin] if is_error or not _is_subtraction(origin[1]) else []
        found = [reading._differences(part) for reading, part in parts]
        return [pair for pairs in found for pair in pairs] if all(found) else []


def _holds_any(variable: Any, values: list[Any]) -> bool:
    """Return whether it is one of the values, or an array with one as an element."""
    scalars = [x for x in values if isinstance(x, numpy.inexact) and x]
    is_array = type(variable) is numpy.ndarray and variable.dtype.kind in "fc"
    return any(variable is x for x in values) or (is_array and any(x in variable for x in scalars))


def _is_subtraction(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub)


def _not_a_type(got: object, expected: object) -> Finding | None:
    options = expected if isinstance(expected, tuple) else getattr(expected, "__args__", [expected])
    findings = (difference(got, option, Tolerance()) for option in options)
    return min(filter(None, findings), key=gravity)
