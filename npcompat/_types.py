"""Type aliases and groups of classes that the whole library shares."""

from collections.abc import Callable
from typing import Any

import numpy

Array = numpy.ndarray[Any, Any]
DType = numpy.dtype[Any]
Axes = tuple[int, ...]

Call = Callable[..., Any]
Arguments = tuple[Any, ...]
Keywords = dict[str, Any]
#: Takes one of NumPy's functions, and returns the function to call when float64 is off.
Rule = Callable[[Call], Call]

NUMPY_VALUES = (numpy.ndarray, numpy.generic)
#: The arrays whose every operation is NumPy's own.
PLAIN_ARRAYS = (numpy.ndarray, numpy.memmap)
#: Python's numbers and NumPy's.
NUMBERS = (int, float, complex, numpy.number, numpy.bool)
