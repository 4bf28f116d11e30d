"""Shapes as tuples of Python ints, and their exact element counts."""

from collections.abc import Iterable
from operator import index
from typing import Any, Self, SupportsIndex, overload

_PLAIN_SHAPES = (tuple, list)


def _dimensions(shape: Any) -> Iterable[Any]:
    """Return a shape's dimensions: the shape itself, unless it is a protobuf message."""
    is_message = hasattr(shape, "ListFields")
    if is_message and getattr(shape, "unknown_rank", False):
        raise ValueError("the shape has an unknown number of dimensions")
    dimensions: Iterable[Any] = getattr(shape, "dim", shape) if is_message else shape
    return dimensions


def _length(dimension: Any, position: int) -> int:
    """Return the length of a dimension that has no `__index__`: -1 if it is dynamic."""
    if hasattr(dimension, "dim_value"):  # ONNX's
        return int(dimension.dim_value) if dimension.HasField("dim_value") else -1
    if hasattr(dimension, "ListFields") and hasattr(dimension, "size"):  # TensorFlow's
        return int(dimension.size)
    raise TypeError(
        f"dimension {position} must be an integer, not {type(dimension).__name__} ({dimension!r})"
    ) from None


def volume(dims: Iterable[SupportsIndex]) -> int:
    """Return the exact number of elements in a shape.

    Parameters
    ----------
    dims : iterable of int
        Any framework's shape. No dimensions means one element.

    Raises
    ------
    ValueError
        If a dimension is dynamic: negative, TensorFlow's `None`, or a name in ONNX.
    TypeError
        If a dimension is not an integer.

    Examples
    --------
    >>> import npcompat as np
    >>> np.volume((2, 3, 4)), np.volume(()), np.volume([10**5] * 4)
    (24, 1, 100000000000000000000)
    """
    count, position = 1, 0
    for dimension in dims if type(dims) in _PLAIN_SHAPES else _dimensions(dims):
        try:
            length = index(dimension)
        except TypeError:
            length = -1 if dimension is None else _length(dimension, position)
        if length < 0:
            raise ValueError(
                f"dimension {position} is dynamic ({str(dimension).strip()}), "
                "so the shape has no volume; give it a concrete length first"
            )
        count *= length
        position += 1  # noqa: SIM113 (enumerate takes a third longer)
    return count


class Size(tuple[int, ...]):
    """A shape: a tuple of Python ints that `+`, `*` and slices keep a `Size`.

    Parameters
    ----------
    dims : iterable of int
        Anything with ``__index__``. A negative dimension stands for a dynamic one.

    Examples
    --------
    >>> import npcompat as np
    >>> size = np.Size([2, 3]) + (4,)
    >>> size, size[1:], size.numel()
    (npcompat.Size([2, 3, 4]), npcompat.Size([3, 4]), 24)
    """

    __module__ = "npcompat"
    __slots__ = ()

    def __new__(cls, dims: Iterable[SupportsIndex] = (), /) -> Self:
        lengths = []
        for position, dimension in enumerate(_dimensions(dims)):
            try:
                lengths.append(index(dimension))
            except TypeError:
                lengths.append(_length(dimension, position))
        return super().__new__(cls, lengths)

    def numel(self) -> int:
        """Return the exact number of elements; a dynamic dimension is a `ValueError`."""
        return volume(self)

    def __repr__(self) -> str:
        return f"npcompat.Size({list(self)})"

    @overload
    def __getitem__(self, key: SupportsIndex, /) -> int: ...
    @overload
    def __getitem__(self, key: slice, /) -> "Size": ...
    def __getitem__(self, key: SupportsIndex | slice, /) -> "int | Size":
        if isinstance(key, slice):
            return Size(super().__getitem__(key))
        return super().__getitem__(key)

    def __add__(self, other: tuple[Any, ...], /) -> "Size":
        return Size((*self, *other)) if isinstance(other, tuple) else NotImplemented

    def __radd__(self, other: tuple[Any, ...], /) -> "Size":
        return Size((*other, *self)) if isinstance(other, tuple) else NotImplemented

    def __mul__(self, times: SupportsIndex, /) -> "Size":
        try:
            times = index(times)
        except TypeError:
            return NotImplemented
        return Size(super().__mul__(times))

    __rmul__ = __mul__
