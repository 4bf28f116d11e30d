"""Text as an answer: each line's words must be the same, and its numbers close."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy

from npcompat._trial import thresholds
from npcompat._trial.answers.arrays import MISSING, Aligned, gaps, label_code, magnitudes
from npcompat._trial.records import Line
from npcompat._types import Array

_NUMBER = re.compile(
    r"([-+]?(?:(?<![A-Za-z_0-9])[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
    r"|[-+]?\b(?:nan|NaN|inf|Infinity)\b)"
)
# A hash or a UUID is one word, so that the numbers after it keep their places.
_HEXADECIMAL = re.compile(r"\b(?<!\.)(?=[-0-9e]{0,40}[a-df])[0-9a-f]{8}[-0-9a-f]*\b")
_DECIMALS = re.compile(r"\.([0-9]+)(?:[eE](.+))?$")
# How NumPy and pandas name a precision, which differs on purpose; addresses; a terminal's codes.
_NO_ANSWER = [
    ("np.", re.compile(r"np\.(?:float|complex)\d+\(([^()]*)\)"), r"\1"),
    ("dtype=", re.compile(r",[ ]*dtype=(?:float|complex)\d+"), ""),
    ("float", re.compile(r"(?<=float)(?:32|64)"), ""),
    ("complex", re.compile(r"(?<=complex)(?:64|128)"), ""),
    ("f", re.compile(r"(?<=['\"][<>=])(?:f[48]|c8|c16)\b"), "f"),
    (" at 0x", re.compile(r" at 0x[0-9a-fA-F]+"), ""),
    ("\x1b", re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]"), ""),
    ("\0", re.compile("\0"), " "),
]
_PYTHON_COMPLEX = re.compile(r"\((\0\0j)\)")
_RULE = re.compile(r"([-=_*+~#─━═])\1+")
_BRACKETS = re.compile(r"(array\()?\[[\0j,.\[\]]*\]")
_BYTES = re.compile(r"\0\+?(?:[kKMGT]i?B|bytes)")
_REPR_ENDS = ("dtype=", "shape=")
_EXACT_DIGITS, _SHOWN = 15, 160


def _rows(lines: Sequence[str]) -> tuple[list[str], list[int]]:
    """Join the lines of each printed array, which wrap by the width of its numbers."""
    if "[" not in "".join(lines):
        return list(lines), list(range(len(lines)))
    rows: list[list[str]] = []
    starts, depth = [], 0
    for number, line in enumerate(lines):
        is_indented = not line[:1].strip()
        if not (rows and is_indented and (depth > 0 or line.lstrip().startswith(_REPR_ENDS))):
            rows.append([])
            starts.append(number)
            depth = 0
        rows[-1].append(line.strip())
        depth += line.count("[") - line.count("]")
    return [" ".join(parts) for parts in rows], starts


class Text:
    """As values, each row is a code for its words, then its numbers. The row count is last."""

    def __init__(
        self,
        lines: Sequence[str],
        printer: Callable[[str], Line | None],
        is_file: bool = False,
        is_banner: Callable[[Line], bool] = lambda line: False,
    ) -> None:
        self._rows, self._starts = _rows(lines)
        self._printers = [printer(lines[start]) for start in self._starts]
        self._is_file, self._is_banner = is_file, is_banner
        text = "\n".join(self._rows)
        for hint, pattern, replacement in _NO_ANSWER:
            text = pattern.sub(replacement, text) if hint in text else text
        if any(letter in text for letter in "abcdf"):
            text = _HEXADECIMAL.sub(lambda found: "_" + found[0].replace("-", "_"), text)
        parts = _NUMBER.split(text)
        self._tokens = parts[1::2]
        words = "\0".join(parts[0::2]).replace(" ", "").replace("\t", "")
        words = _RULE.sub(r"\1", _PYTHON_COMPLEX.sub(r"\1", words))
        self._templates = words.split("\n") if self._rows else []

        codes = {template: label_code(template) for template in set(self._templates)}
        self._counts = numpy.array([x.count("\0") for x in self._templates], int)
        self._heads = numpy.concatenate([[0], numpy.cumsum(self._counts + 1)])
        self._is_number = numpy.ones(self._heads[-1] + 1, bool)
        self._is_number[self._heads] = False
        self.values = numpy.empty(self._is_number.size)
        self.values[self._heads] = [*map(codes.__getitem__, self._templates), len(self._rows)]
        self.values[self._is_number] = numpy.fromiter(map(float, self._tokens), float)
        self._exact = ~self._is_number
        for position in numpy.flatnonzero(
            self._is_number & (self.values.round() == self.values)
        ).tolist():
            token = self._token(position).lstrip("+-")
            self._exact[position] = token.isdigit()
            if token.isdigit() and len(token) > _EXACT_DIGITS:  # a float would drop its last digits
                self.values[self._heads[self._row(position)]] += label_code(token)

    @cached_property
    def _row_of(self) -> Array:
        rows: Array = numpy.cumsum(~self._is_number) - 1
        return rows

    def _row(self, position: int) -> int:
        return int(self._row_of[position])

    def _token(self, position: int) -> str:
        return str(self._tokens[position - self._row(position) - 1])

    def summary(self) -> str:
        return repr(" ".join(self._rows)[:_SHOWN])

    def evidence(self, discounted: Array) -> int:
        """Count the numbers, and the rows that have none, less what the program always prints."""
        counts = self._is_number.copy()
        counts[self._heads[:-1]] = [x != "" and "\0" not in x for x in self._templates]
        counts[discounted] = False
        banners = {x for x in set(self._printers) if x and self._is_banner(x)}
        varies = numpy.array([*(x not in banners for x in self._printers), False])
        return int((counts & varies[self._row_of]).sum())

    def _partners(self, other: "Text") -> Array:
        """Return the other's row for each of ours, or -1. Rows are paired from both ends."""
        ours, theirs = self._templates, other._templates
        if len(ours) == len(theirs):
            return numpy.arange(len(ours))
        shorter = min(len(ours), len(theirs))
        head = next((k for k in range(shorter) if ours[k] != theirs[k]), shorter)
        tail = next((k for k in range(shorter - head) if ours[~k] != theirs[~k]), shorter - head)
        between = numpy.full(len(ours) - head - tail, -1)
        return numpy.concatenate(
            [numpy.arange(head), between, numpy.arange(-tail, 0) + len(theirs)]
        )

    def _sources(self, other: "Text") -> Array:
        """Return the other's position for each of ours, or -1."""
        partners = numpy.append(self._partners(other), len(other._rows))[self._row_of]
        offsets = numpy.arange(self.values.size) - self._heads[self._row_of]
        fits = (
            numpy.append(self._counts, 0)[self._row_of] == numpy.append(other._counts, 0)[partners]
        )
        result: Array = numpy.where(
            (partners >= 0) & (fits | (offsets == 0)), other._heads[partners] + offsets, -1
        )
        return result

    def align(self, other: object) -> Aligned | None:
        if not isinstance(other, Text):
            return None
        sources = self._sources(other)
        values = numpy.where(sources < 0, MISSING, other.values[sources])
        return Aligned(values, (sources < 0) | (self._exact & other._exact[sources]))

    @cached_property
    def _groups(self) -> Array:
        """Number the values so that those of one printed array, or one column, are alike."""
        groups = numpy.arange(self.values.size)
        series: dict[tuple[str, Line | None], list[int]] = {}
        for row, key in enumerate(zip(self._templates, self._printers, strict=True)):
            series.setdefault(key, []).append(row)
        for (template, _), rows in series.items():
            if len(rows) < thresholds.SERIES_LENGTH and "[" not in template:
                continue
            cells = self._heads[rows][:, None] + 1 + numpy.arange(template.count("\0"))
            if len(rows) >= thresholds.SERIES_LENGTH:
                # In a log, a value that shrinks is read to its own digits; one that swings is not.
                swings = (self.values[cells] > 0).any(axis=0) & (self.values[cells] < 0).any(axis=0)
                groups[cells] = numpy.where(swings | self._is_file, cells[0], cells)
            for found in _BRACKETS.finditer(template):
                start, count = template.count("\0", 0, found.start()), found[0].count("\0")
                if count and (found[1] or "," not in found[0] or count >= thresholds.SERIES_LENGTH):
                    groups[cells[:, start : start + count]] = cells[:, start, None]
        return groups

    def pooled(self, values: Array, positions: Array) -> Array:
        largest = numpy.zeros(self.values.size)
        numpy.maximum.at(largest, self._groups, magnitudes(values))
        result: Array = largest[self._groups[positions]]
        return result

    def _unit(self, position: int) -> float:
        """Return the worth of a number's last decimal, or 0 if it has none."""
        found = _DECIMALS.search(self._token(position))
        return float(f"1e{int(found[2] or 0) - len(found[1])}") if found else 0.0

    def errors(self, other: object, theirs: Aligned, rtol: float) -> tuple[Array, Array, float]:
        assert isinstance(other, Text)
        every = gaps(self.values, theirs.values)
        positions = numpy.flatnonzero(every)
        is_exact = numpy.asarray(theirs.exact)[positions]
        errors = every[positions] / self.pooled(self.values, positions)
        errors[is_exact] = math.inf
        # Few digits make a rounding look large. Those that decide the result are looked at.
        sources, rest = self._sources(other), 0.0
        order = numpy.flatnonzero(~is_exact)
        for k in order[numpy.argsort(-errors[order])]:
            unit = min(self._unit(positions[k]), other._unit(sources[positions[k]]))
            if every[positions[k]] <= 1.5 * unit:
                errors[k] = 0
            elif errors[k] <= rtol:
                rest = errors[k]
                break
        return positions[errors > rtol], errors[errors > rtol], rest

    def are_sizes(self, positions: Array) -> Array:
        """Return which numbers are followed by a unit of bytes."""
        found = numpy.zeros(self.values.size, bool)
        for row in numpy.unique(self._row_of[positions[positions < found.size - 1]]):
            for unit in _BYTES.finditer(template := self._templates[row]):
                found[self._heads[row] + template.count("\0", 0, unit.end())] = True
        return found.take(positions)

    def printers(self, positions: Array) -> list[Line | None]:
        printers = [*self._printers, None]
        return [printers[row] for row in self._row_of[positions]]

    def place(self, position: int) -> tuple[str, Line | None]:
        if (row := self._row(position)) == len(self._rows):
            return "", self._printers[-1] if self._printers else None
        return f", line {self._starts[row] + 1:,}" * (len(self._rows) > 1), self._printers[row]

    def describe(self, position: int, ours: object = None) -> str:
        """Return the row that holds a position of `ours`, cut to the part around it."""
        ours = ours if isinstance(ours, Text) else self
        if position == ours.values.size - 1:
            return f"{len(self._rows):,} line{'s' * (len(self._rows) != 1)}"
        row = int(ours._partners(self)[ours._row(position)])
        if row < 0:
            return "no such line"
        text, index = " ".join(self._rows[row].split()), position - ours._heads[ours._row(position)]
        numbers = [found.start() for found in _NUMBER.finditer(text)]
        middle = numbers[index - 1] if len(text) > _SHOWN and 0 < index <= len(numbers) else 0
        start = max(middle - _SHOWN // 2, 0)
        return (
            "..." * (start > 0)
            + text[start : start + _SHOWN]
            + "..." * (len(text) > start + _SHOWN)
        )


def sorted_by_value(lines: list[str]) -> list[str]:
    """Return lines in an order that small changes to their numbers seldom upset."""

    def key(line: str) -> tuple[str, list[float]]:
        parts = _NUMBER.split(line)
        return "".join(parts[0::2]).replace(" ", ""), [float(x) for x in parts[1::2]]

    rows = _rows(lines)[1]
    blocks = [lines[a:b] for a, b in zip(rows, [*rows[1:], len(lines)], strict=False)]
    return [line for block in sorted(blocks, key=lambda x: key(" ".join(x))) for line in block]
