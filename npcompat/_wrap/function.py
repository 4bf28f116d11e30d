"""The object that stands for one of NumPy's functions and picks an implementation at each call."""

import inspect
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from npcompat._policy import current
from npcompat._types import Call

# `__wrapped__` only where NumPy has it: libraries find the functions that dispatch by that.
_COPIED = ("__doc__", "__text_signature__", "__wrapped__", "_implementation")
_OF_FUNCTIONS = (
    "__closure__",
    "__code__",
    "__defaults__",
    "__globals__",
    "__kwdefaults__",
    "__self__",
)


class Function:
    """Calls `on` if float64 is allowed and `off` if not, and otherwise passes for `original`."""

    __slots__ = ("__dict__", "off", "on", "original")
    __name__: str
    __qualname__: str

    def __init__(self, original: Call, on: Call, off: Call, module: str, name: str) -> None:
        self.original, self.on, self.off = original, on, off
        vars(self).update(
            {key: getattr(original, key) for key in _COPIED if hasattr(original, key)},
            __module__=module,
            __qualname__=name,
            __name__=getattr(original, "__name__", name),
        )

    @property
    def __signature__(self) -> inspect.Signature:
        try:
            return inspect.signature(self.on)
        except (TypeError, ValueError) as error:
            raise AttributeError("__signature__") from error

    # A property, not a method: it has returned before the call is made, so no frame of ours is
    # on the stack and NumPy's warnings name the caller's line.
    @property
    def __call__(self) -> Call:
        return self.on if current().allow else self.off

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        """Bind as a method just where the original would."""
        binds = instance is not None and hasattr(type(self.original), "__get__")
        return (
            MethodType(self, instance) if binds and not hasattr(self.original, "__self__") else self
        )

    def __eq__(self, other: object) -> bool:
        theirs = other.original if isinstance(other, Function) else other
        return callable(theirs) and (self.original == theirs) is True

    def __hash__(self) -> int:
        return hash(self.original)

    def __repr__(self) -> str:
        return repr(self.original)

    def __str__(self) -> str:
        return str(self.original)

    def __reduce__(self) -> str:
        return self.__qualname__


def original_of(value: Any) -> Any:
    """Return NumPy's function for a wrapper of it, and anything else as it is."""
    return value.original if issubclass(type(value), Function) else value


class Referable(Function):
    """A function that takes weak references. numba keys on them just where NumPy's own do."""

    __slots__ = ("__weakref__",)

    def __init__(self, original: Call, on: Call, off: Call, module: str, name: str) -> None:
        super().__init__(original, on, off, module, name)
        vars(self).update(
            {key: getattr(original, key) for key in _OF_FUNCTIONS if hasattr(original, key)}
        )

    # So that `inspect` takes it for the kind of function that NumPy's is, and finds its source.
    @property  # type: ignore[misc]
    def __class__(self) -> type:
        kind = type(self.original)
        return kind if kind in (FunctionType, BuiltinFunctionType) else type(self)


class Operation(Function):
    """A ufunc, or its twin in `numpy.ma`: it has methods, and passes `isinstance`."""

    __slots__ = ()

    # `numpy.ufunc` cannot be subclassed, but `isinstance` also believes this attribute.
    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.original)


class Indexer:
    """Stands for `r_`, `mgrid` and their like, which are called with square brackets."""

    def __init__(self, original: Any, off: Call, module: str, name: str) -> None:
        self._on: Call = original.__getitem__
        self._original, self._off = original, off
        self.__doc__, self.__module__, self._name = original.__doc__, module, name

    @property
    def __getitem__(self) -> Call:
        return self._on if current().allow else self._off

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._original)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self._original

    def __hash__(self) -> int:
        return hash(self._original)

    def __reduce__(self) -> str:
        return self._name
