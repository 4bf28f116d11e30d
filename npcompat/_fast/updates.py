"""`add.at` and its like, where the target is small beside the list of updates."""

from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.path import DECLINED, FastPath
from npcompat._fast.thresholds import FEW_TIMES
from npcompat._narrow import DOUBLE_OF, widened
from npcompat._rules.outputs import COMBINES_UPDATES, count_updates, update_once
from npcompat._rules.thresholds import MANY_UPDATES


@FastPath
def dense_updates(method: Any, target: Any, index: Any, values: Any, /) -> Any:
    if type(target) is not ndarray or type(target.dtype) not in DOUBLE_OF or not target.ndim:
        return DECLINED
    updates = count_updates(target, index)
    if updates <= MANY_UPDATES or target.size > FEW_TIMES * updates:
        return DECLINED
    combine = COMBINES_UPDATES[method.__self__]
    totals = numpy.full(target.shape, combine.identity, DOUBLE_OF[type(target.dtype)])
    combine.at(totals, index, widened(values))
    changed = numpy.nonzero(totals != combine.identity)
    return update_once(method, target, changed if target.ndim > 1 else changed[0], totals[changed])
