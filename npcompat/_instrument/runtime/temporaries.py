"""Telling when an operator may write its result over an operand, as NumPy would."""

import builtins
import operator
import sys
from types import FunctionType
from typing import Any

from numpy import ndarray

from npcompat._types import Call

#: From this many bytes, NumPy writes a result over an operand that nothing else refers to.
REUSED_BYTES = 1 << 18


def _references(values: list[Any], position: int) -> int:
    return sys.getrefcount(values[position])


_ALONE = _references([object()], 0)


def is_temporary(operands: list[Any], position: int) -> bool:
    """Return whether an operand is an array that nothing but `operands` can see."""
    if type(operands[position]) is not ndarray or _references(operands, position) != _ALONE:
        return False
    flags = operands[position].flags
    return bool(flags.owndata and flags.writeable and not flags.writebackifcopy)


def has_shape_of_result(array: Any, other: Any) -> bool:
    shape = other.shape if type(other) is ndarray else ()
    lengths = zip(shape[::-1], array.shape[::-1], strict=False)
    return len(shape) <= array.ndim and all(length in (1, whole) for length, whole in lengths)


def has_layout_of_result(array: Any, other: Any) -> bool:
    if type(other) is not ndarray or other.strides == array.strides:
        return True
    # Where the operands disagree, NumPy chooses C's order. One long axis has no say.
    return bool(array.flags.c_contiguous or other.size == max(other.shape, default=1))


# From Python 3.14, NumPy reuses only temporaries that are on the interpreter's own stack.
_ON_THE_STACK: dict[Call, Call] = {
    operator.add: lambda operands: operands.pop(0) + operands.pop(),
    operator.sub: lambda operands: operands.pop(0) - operands.pop(),
    operator.mul: lambda operands: operands.pop(0) * operands.pop(),
    operator.truediv: lambda operands: operands.pop(0) / operands.pop(),
    operator.floordiv: lambda operands: operands.pop(0) // operands.pop(),
    operator.mod: lambda operands: operands.pop(0) % operands.pop(),
    operator.pow: lambda operands: operands.pop(0) ** operands.pop(),
    operator.neg: lambda operands: -operands.pop(),
    operator.pos: lambda operands: +operands.pop(),
    builtins.abs: lambda operands: abs(operands.pop()),
}


def in_callers_place(native: Call) -> Call:
    """Return `native` as a function of a list, whose frame passes for the user's in a warning."""
    frame = sys._getframe()
    while frame.f_globals.get("__package__") == __package__ and frame.f_back:
        frame = frame.f_back
    code = _ON_THE_STACK[native].__code__.replace(
        co_filename=frame.f_code.co_filename,
        co_firstlineno=frame.f_lineno,
        co_name=frame.f_code.co_name,
    )
    return FunctionType(code, frame.f_globals)
