"""`vectorize`, whose instances follow the policy."""

from typing import Any

import numpy

from npcompat._policy import current
from npcompat._rules.general import general
from npcompat._stand_in import StandIn
from npcompat._types import Call


class vectorize(numpy.vectorize, metaclass=StandIn, stands_in=True):
    __module__: Any = "npcompat"

    @property
    def __call__(self) -> Call:
        call: Call = super().__call__
        return call if current().allow else general(call)
