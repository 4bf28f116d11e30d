"""What rewritten code calls. It knows this module as `__npcompat__`."""

import operator

from npcompat._instrument.runtime.calls import CONTAINERS, attribute, builtin, callee, is_instance
from npcompat._instrument.runtime.imports import counterpart, counterpart_module, find, import_all
from npcompat._instrument.runtime.marked import (
    marked_callee,
    marked_container,
    marked_update,
    operand,
)
from npcompat._instrument.runtime.namespaces import enter
from npcompat._instrument.runtime.operators import (
    PREPARERS,
    PYTHON_SCALARS,
    item_update,
    need_no_plan,
    settled,
)
from npcompat._instrument.runtime.origins import accounted, watch

globals().update(PREPARERS)

__all__ = [
    "CONTAINERS",
    "PYTHON_SCALARS",
    "accounted",
    "attribute",
    "builtin",
    "callee",
    "counterpart",
    "counterpart_module",
    "enter",
    "find",
    "import_all",
    "is_instance",
    "item_update",
    "marked_callee",
    "marked_container",
    "marked_update",
    "need_no_plan",
    "operand",
    "operator",
    "settled",
    "watch",
]
