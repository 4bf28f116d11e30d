"""`ma.masked_array`: a class, but used as a function, so it follows the policy."""

import numpy.ma

from npcompat._policy import current
from npcompat._rules import creation, identifiers
from npcompat._stand_in import Factory
from npcompat._types import Call

_in_single = identifiers.from_python(creation.masked_array)(numpy.ma.MaskedArray)


class _MaskedArrays(Factory):
    @property
    def __call__(cls) -> Call:
        return numpy.ma.MaskedArray if current().allow else _in_single


class masked_array(numpy.ma.MaskedArray, metaclass=_MaskedArrays, stands_in=True):  # type: ignore[type-arg,unused-ignore]
    __module__ = "npcompat.ma"
