"""The bounded table behind every dtype query."""

from typing import Any

import numpy

LIMIT = 4096

_BUILT_IN = {id(dtype): dtype for dtype in map(numpy.dtype, "?bBhHiIlLqQefdgFDG")}


def is_key(value: Any) -> bool:
    """Return whether `value` is small, immutable and means the same thing for ever.

    Dtypes with metadata or fields compare equal to others that differ, so they are no keys.
    """
    kind = type(value)
    if kind is tuple:
        return all(type(item) is str and is_key(item) for item in value)
    if isinstance(value, str):
        return kind is str and len(value) <= 32
    if isinstance(value, numpy.dtype):
        return id(value) in _BUILT_IN or (value.isbuiltin == 2 and value is numpy.dtype(value.type))
    if kind is type:
        return value in (bool, int, float, complex) or issubclass(value, numpy.generic)
    return False


class Answers:
    """Nested dicts, read directly by the hot paths: `answers.table[type(a)][type(b)][a][b]`.

    The types come first because unlike arguments can hash alike, and comparing them can warn.
    """

    def __init__(self) -> None:
        self.table: dict[Any, Any] = {}
        self.count = 0

    def store(self, path: tuple[Any, ...], answer: object) -> None:
        if self.count >= LIMIT:
            self.table.clear()
            self.count = 0
        node = self.table
        for key in path[:-1]:
            node = node.setdefault(key, {})
        node[path[-1]] = answer
        self.count += 1
