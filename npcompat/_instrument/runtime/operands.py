"""The kinds of operand that instrumented operators tell apart."""

from typing import Any

import numpy
from numpy import ndarray

from npcompat._types import NUMPY_VALUES

#: A function and its arguments, for the user's own frame to call.
Plan = tuple[Any, ...]

PYTHON_SCALARS = frozenset({bool, int, float, complex, str, bytes})
#: No operator makes double from these.
SCALARS = PYTHON_SCALARS | {numpy.float32, numpy.complex64}
#: Without division or powers, no operator makes a float from these. `uint64 + int64` does.
INTEGERS = frozenset({bool, int, *(numpy.dtype(code).type for code in "?bhilqBHI")})
NUMBER_TYPES = frozenset(
    {bool, int, float, complex}
    | {numpy.dtype(code).type for code in "?" + numpy.typecodes["AllInteger"] + "efdgFDG"}
)
SEQUENCES = frozenset({list, tuple, range})


def is_numpys(value: Any) -> bool:
    return issubclass(type(value), NUMPY_VALUES)  # `isinstance` would ask a stranger its class


def is_numeric(value: Any) -> bool:
    return value.dtype.kind in "biufc" if type(value) is ndarray else type(value) in NUMBER_TYPES
