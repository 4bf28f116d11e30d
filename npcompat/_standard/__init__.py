"""What the Array API standard adds to NumPy's functions without contradicting them."""

from npcompat._standard import arguments, sorting
from npcompat._types import Rule

# From a function's name ("numpy.sort") to a rule that returns it extended, or unchanged.
EXTENSIONS: dict[str, Rule] = {
    "numpy.argsort": sorting.argsort,
    "numpy.clip": arguments.clip,
    "numpy.fft.fftfreq": arguments.frequencies,
    "numpy.fft.rfftfreq": arguments.frequencies,
    "numpy.sort": sorting.sort,
    "numpy.take_along_axis": arguments.take_along_axis,
}
