"""What instrumented comparisons do at run time: a value and its rounded self stay equal."""

import operator
from typing import Any

import numpy

from npcompat._instrument.runtime.operands import PYTHON_SCALARS, SEQUENCES, Plan, is_numpys
from npcompat._narrow import SINGLE_OF, is_single, rounded
from npcompat._policy import current
from npcompat._rules.literals import as_single
from npcompat._types import Call


def _comparison(native: Call) -> Call:
    def prepare(left: Any, right: Any, _: None = None) -> Plan:
        a, b = type(left), type(right)
        if a is b or a in PYTHON_SCALARS or b in PYTHON_SCALARS:
            return native, left, right
        return native, _matched(left, right), _matched(right, left)

    return prepare


def _matched(value: Any, other: Any) -> Any:
    """Round `value` if `other` is single and was once rounded from what `value` holds."""
    if type(value) in SEQUENCES:
        if is_numpys(other) and is_single(other) and not current().allow:
            return as_single(value)
    # In `x == x.max()` the maximum is single, even if `x` came from elsewhere in double.
    elif (
        type(other) is numpy.float32
        and is_numpys(value)
        and type(value.dtype) in SINGLE_OF
        and not current().allow
    ):
        with numpy.errstate(all="ignore"):
            return rounded(value)
    return value


#: By their names in the `operator` module.
COMPARISONS = {
    name: _comparison(getattr(operator, name)) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}
