"""What instrumented code calls, or reads, in place of things that would mishandle single data."""

from collections.abc import Callable
from typing import Any

from npcompat._types import Rule

#: By where the called object can be found. An adapter returns what to call while float64 is off.
CALLS: dict[str, Rule] = {}
#: By the attribute's name. Given its owner and its value, an adapter returns the value to use.
ATTRIBUTES: dict[str, Callable[[Any, Any], Any]] = {}
