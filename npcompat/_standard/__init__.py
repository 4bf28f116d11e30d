"""What the Array API standard adds to NumPy's functions without contradicting them."""

from npcompat._single.general import Rule

# From a function's name ("numpy.sort") to a rule that returns it extended, or unchanged.
EXTENSIONS: dict[str, Rule] = {}
