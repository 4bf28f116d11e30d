"""Answers as arrays of numbers, and the errors between two of them."""

import math
import zlib
from typing import NamedTuple

import numpy

from npcompat._trial import thresholds
from npcompat._trial.records import Line
from npcompat._types import Array

#: Stands for an element that the other answer does not have.
MISSING = 1.5e308
_TILE = 1 << 16
# Bytes that give floats outside this range are taken to be something else.
_LIKELY_FLOATS = 1e-30, 1e30


class Aligned(NamedTuple):
    """Another answer's elements, flat and in the order of ours."""

    values: Array
    #: Which elements must be equal, as integers and labels must.
    exact: Array | bool = False


def label_code(text: str) -> float:
    data = text.encode(errors="surrogatepass")
    return float(zlib.crc32(data) << 20 ^ zlib.adler32(data))


def widened(values: Array) -> Array:
    return values.astype(complex if values.dtype.kind == "c" else float, copy=False)


def gaps(ours: Array, theirs: Array) -> Array:
    """Return the absolute errors: infinite where just one side is infinite or NaN."""
    ours, theirs = widened(ours), widened(theirs)
    found: Array = numpy.abs(ours - theirs)
    if (odd := numpy.flatnonzero(~numpy.isfinite(found))).size:
        a, b = ours[odd], theirs[odd]
        found[odd] = numpy.where((a == b) | (numpy.isnan(a) & numpy.isnan(b)), 0, math.inf)
    return found


def magnitudes(values: Array) -> Array:
    sizes: Array = numpy.abs(widened(values))
    sizes[~(sizes < MISSING)] = 0
    return sizes


class Numbers:
    """An array. Its elements share one scale, the largest magnitude; a table has one per column."""

    def __init__(
        self, array: Array, line: Line | None = None, step: float = 0, shares_scale: bool = True
    ) -> None:
        self.array, self.line, self._step = array, line, step
        self.values = array.ravel()
        rows, columns = array.shape if array.ndim == 2 else (0, 1)
        is_table = (
            1 < columns <= thresholds.TABLE_COLUMNS
            and rows >= thresholds.TABLE_ROWS_PER_COLUMN * columns
        )
        self._columns = max(array.size, 1) if not shares_scale else columns if is_table else 1

    def summary(self) -> str:
        return self.describe(0) if not self.array.ndim else f"an array of shape {self.array.shape}"

    def evidence(self, discounted: Array) -> int:
        """Return how many values were compared, given the positions that could not be."""
        return self.values.size - discounted.size

    def align(self, other: object) -> Aligned | None:
        if not isinstance(other, Numbers) or other.array.shape != self.array.shape:
            return None
        kinds = {self.array.dtype.kind, other.array.dtype.kind}
        if len(kinds) > 1 and not kinds <= set("biufc"):
            return None
        return Aligned(other.values, kinds.isdisjoint("fc") and not self._step)

    def pooled(self, values: Array, positions: Array) -> Array:
        """Return, for each position, the largest magnitude among those that share its scale."""
        largest = numpy.zeros(self._columns)
        for start in range(0, values.size, step := _TILE * self._columns):
            tile = magnitudes(values[start : start + step]).reshape(-1, self._columns)
            largest = numpy.maximum(largest, tile.max(axis=0))
        result: Array = largest.take(positions % self._columns)
        return result

    def errors(self, other: object, theirs: Aligned, rtol: float) -> tuple[Array, Array, float]:
        """Return the positions whose errors exceed `rtol`, those errors, and the largest other."""
        if theirs.exact:
            unequal = self.values != theirs.values
            if self.values.dtype.kind in "mM":
                unequal &= ~(numpy.isnat(self.values) & numpy.isnat(theirs.values))
            positions = numpy.flatnonzero(unequal)
            return positions, numpy.full(positions.size, math.inf), 0.0
        scales = self.pooled(self.values, numpy.arange(self._columns))
        found, errors, rest = [numpy.arange(0)], [numpy.zeros(0)], 0.0
        for start in range(0, self.values.size, step := _TILE * self._columns):
            tile = gaps(self.values[start : start + step], theirs.values[start : start + step])
            tile[tile <= self._step] = 0
            shares = (tile.reshape(-1, self._columns) / scales).ravel()
            shares[tile == 0] = 0
            rest = max(rest, shares.max(initial=0, where=shares <= rtol))
            found.append(start + numpy.flatnonzero(shares > rtol))
            errors.append(shares[found[-1] - start])
        return numpy.concatenate(found), numpy.concatenate(errors), rest

    def place(self, position: int) -> tuple[str, Line | None]:
        index = numpy.unravel_index(position, self.array.shape)
        return f"[{', '.join(map(str, index))}]" if index else "", self.line

    def describe(self, position: int, ours: object = None) -> str:
        value = self.values[position]
        return format(value, ".7g") if self.values.dtype.kind in "fc" else str(value)


def as_floats(ours: bytes, theirs: bytes) -> tuple[Array, Array] | None:
    """Return bytes of no known format as floats, if that is what they look like in both runs."""
    for types in (("f8", "f4"), ("f8", "f8"), ("f4", "f4")):
        (a, rest), (b, other_rest) = (
            divmod(len(data), numpy.dtype(code).itemsize)
            for data, code in zip((ours, theirs), types, strict=True)
        )
        if a == b and not rest and not other_rest:
            first, second = numpy.frombuffer(ours, types[0]), numpy.frombuffer(theirs, types[1])
            sizes = numpy.abs(first[numpy.isfinite(first) & (first != 0)])
            likely = (sizes > _LIKELY_FLOATS[0]) & (sizes < _LIKELY_FLOATS[1])
            if len(ours) != len(theirs) or 2 * likely.sum() >= likely.size:
                return first, second
    return None
