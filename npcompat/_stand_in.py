"""Classes that take the place of one of NumPy's and pass for it in every check."""

import inspect
from typing import Any


class StandIn(type):
    """Metaclass of a subclass that stands in for its base: `class A(Base, stands_in=True)`.

    NumPy's instances count as the stand-in's. Users' subclasses of it are ordinary classes.
    """

    def __new__(
        cls, name: str, bases: tuple[type, ...], body: dict[str, Any], stands_in: bool = False
    ) -> "StandIn":
        if stands_in:
            body = {"__doc__": bases[0].__doc__, **body}
        return super().__new__(cls, name, bases, {**body, "_original": stands_in and bases[0]})

    _original: Any

    @property
    def __signature__(cls) -> inspect.Signature | None:
        return inspect.signature(cls._original) if cls._original else None

    def __instancecheck__(cls, instance: object) -> bool:
        return type.__instancecheck__(cls._original or cls, instance)

    def __subclasscheck__(cls, subclass: type) -> bool:
        return type.__subclasscheck__(cls._original or cls, subclass)

    def __eq__(cls, other: object) -> bool:
        return other is cls or (bool(cls._original) and other is cls._original)

    def __hash__(cls) -> int:
        return type.__hash__(cls._original or cls)


class Factory(StandIn):
    """A stand-in whose call makes NumPy's own objects; users subclass NumPy's class instead."""

    def __new__(
        cls, name: str, bases: tuple[type, ...], body: dict[str, Any], stands_in: bool = False
    ) -> Any:
        if stands_in:
            return super().__new__(cls, name, bases, body, stands_in)
        return type(name, tuple(getattr(base, "_original", base) for base in bases), body)
