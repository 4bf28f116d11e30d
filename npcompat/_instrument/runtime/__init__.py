"""What rewritten code calls. It knows this module as `__npcompat__`."""

import operator

from npcompat._instrument.runtime.calls import (
    CONTAINERS,
    attribute,
    builtin,
    callee,
    extreme,
    extreme_of_pair,
    is_instance,
    of_value,
)
from npcompat._instrument.runtime.comparisons import COMPARISONS
from npcompat._instrument.runtime.imports import counterpart, counterpart_module, find, import_all
from npcompat._instrument.runtime.marked import (
    marked_callee,
    marked_container,
    marked_update,
    operand,
)
from npcompat._instrument.runtime.namespaces import enter
from npcompat._instrument.runtime.operands import INTEGERS, PYTHON_SCALARS
from npcompat._instrument.runtime.operators import (
    PREPARERS,
    item_update,
    need_no_plan,
    settled,
)
from npcompat._instrument.runtime.origins import accounted, watch

globals().update(PREPARERS | COMPARISONS)

__all__ = [
    "CONTAINERS",
    "INTEGERS",
    "PYTHON_SCALARS",
    "accounted",
    "attribute",
    "builtin",
    "callee",
    "counterpart",
    "counterpart_module",
    "enter",
    "extreme",
    "extreme_of_pair",
    "find",
    "import_all",
    "is_instance",
    "item_update",
    "marked_callee",
    "marked_container",
    "marked_update",
    "need_no_plan",
    "of_value",
    "operand",
    "operator",
    "settled",
    "watch",
]
