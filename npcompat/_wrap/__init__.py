"""NumPy's functions behind the switch: one wrapper, driven by a table of rules."""

from npcompat._wrap.registry import wrapped

__all__ = ["wrapped"]
