"""The standard's version, and its inspection object with dtypes that follow the policy."""

from typing import Any

import numpy

from npcompat._dtypes.canonical import canonicalize_dtype
from npcompat._stand_in import StandIn
from npcompat._types import DType

__array_api_version__ = "2025.12"

_MAX_DIMENSIONS = 64  # in every NumPy 2; 2.1 leaves it out of its answer


class _Devices(tuple[str, ...]):
    """The standard's tuple, which also equals the list that older NumPy returns."""

    def __eq__(self, other: object) -> bool:
        return tuple(self) == (tuple(other) if isinstance(other, list) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = tuple.__hash__


class __array_namespace_info__(numpy.__array_namespace_info__, metaclass=StandIn, stands_in=True):  # type: ignore[misc,unused-ignore]
    __module__ = "npcompat"  # type: ignore[assignment,unused-ignore]

    def capabilities(self) -> Any:
        return {**super().capabilities(), "max dimensions": _MAX_DIMENSIONS}

    def devices(self) -> Any:
        devices: Any = super().devices()
        return devices if isinstance(devices, tuple) else _Devices(devices)

    def default_dtypes(self, *, device: Any = None) -> Any:
        defaults: Any = super().default_dtypes(device=device)
        return {kind: canonicalize_dtype(dtype) for kind, dtype in defaults.items()}

    def dtypes(self, *, device: Any = None, kind: Any = None) -> Any:
        listed: dict[str, DType] = super().dtypes(device=device, kind=kind)
        return {name: dtype for name, dtype in listed.items() if canonicalize_dtype(dtype) == dtype}
