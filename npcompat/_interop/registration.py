"""Frameworks that users add."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy

from npcompat._frameworks import FIRST_USE
from npcompat._interop import arrays, lookup
from npcompat._interop.framework import Arrays, Framework, parse
from npcompat._interop.memory import READ_ONLY, copied, read_only, require_copy
from npcompat._interop.tables import SUPPORTED
from npcompat._types import Array


def register_framework(
    name: str,
    dtypes: Mapping[Any, Any],
    *,
    bits: Mapping[Any, int] | None = None,
    to_numpy: Callable[[Any], Array] | None = None,
    from_numpy: Callable[[Array], Any] | None = None,
    immutable: bool = False,
) -> None:
    """Teach the conversions and the dtype queries another framework.

    Its arrays are recognised by their ``dtype`` attribute. Registering a name again replaces
    its table.

    Parameters
    ----------
    name : str
        What to call it in `to_framework_dtype` and ``source=``.
    dtypes : mapping
        From NumPy's dtype, in any spelling, to the framework's: an object, a class, an integer
        code or a name. Codes and names need ``source=`` to be read back.
    bits : mapping, optional
        From NumPy's dtype to the bits of one element, where the framework's storage differs.
    to_numpy : callable, optional
        Returns one of its arrays as NumPy's, on the same memory if it can. The default uses
        DLPack, the buffer protocol or ``__array__``.
    from_numpy : callable, optional
        The reverse, which `to_framework` needs. It is given only dtypes of the table, in native
        byte order, with any strides.
    immutable : bool, default False
        Whether its arrays never change. If so, views of them are read-only, and they may share
        read-only memory.

    Examples
    --------
    >>> import npcompat as np
    >>> np.register_framework("idx", {"uint8": 0x08, "int16": 0x0B, "float32": 0x0D})
    >>> np.to_framework_dtype(np.float32, "idx"), np.to_numpy_dtype(8, source="idx")
    (13, dtype('uint8'))
    """
    if not isinstance(name, str) or not isinstance(dtypes, Mapping):
        raise TypeError("register_framework takes a name and a mapping from NumPy's dtypes")
    if name in ("", "numpy", *(framework.name for framework in SUPPORTED)):
        raise ValueError(f"the name {name!r} is reserved; register the table under another")
    if not all(function is None or callable(function) for function in (to_numpy, from_numpy)):
        raise TypeError("to_numpy and from_numpy must be functions of one array")
    own = _checked_table(dtypes)
    sizes = {_numpy_name(dtype): size for dtype, size in (bits or {}).items()}
    for dtype, size in sizes.items():
        if dtype not in own or type(size) is not int or size <= 0:
            raise ValueError(
                f"bits needs dtypes of the table and positive ints, not {dtype}: {size!r}"
            )

    names = {key: value if type(value) is str else key for key, value in own.items()}

    def name_of(dtype: object) -> str:
        return next((names[key] for key in own if _same(own[key], dtype)), f"<{dtype!r}>")

    framework = Framework(
        name,
        {names[key]: key for key in own},
        packages=(),
        name_of=name_of,
        make=lambda _, wanted: next(own[key] for key in own if names[key] == wanted),
        codes={int(value): key for key, value in own.items() if isinstance(value, int)},
        bits={names[key]: size for key, size in sizes.items()},
        arrays=_arrays(to_numpy, from_numpy, immutable),
    )
    _install(framework, {cls for value in own.values() if (cls := _claimed_class(value))})


def _arrays(
    to_numpy: Callable[[Any], Array] | None,
    from_numpy: Callable[[Array], Any] | None,
    immutable: bool,
) -> Arrays:
    """Give a user's two functions the guarantees that the supported frameworks have."""

    def view(x: object, may_copy: bool) -> Array:
        if to_numpy is None:
            return arrays.read_by_protocol(x, may_copy)
        return arrays.checked_dtype(x, numpy.asarray(to_numpy(x)))

    def require_shared(x: object, array: Array) -> None:
        if array.size and not numpy.may_share_memory(view(x, True), array):
            require_copy(False, "the function given to register_framework makes a copy")

    def read(x: object, may_copy: bool) -> Array:
        array = view(x, may_copy)
        if not may_copy:
            require_shared(x, array)
        return read_only(array.view()) if immutable else array

    def write(_: None, array: Array, dtype: object, may_copy: bool) -> Any:
        assert from_numpy is not None
        if not (immutable or array.flags.writeable):
            array = copied(array, may_copy, READ_ONLY)
        made = from_numpy(array)
        if not may_copy:
            require_shared(made, array)
        return made

    return Arrays({"object": read}, from_numpy and write)


def _numpy_name(spelling: object) -> str:
    dtype = lookup.element_of(spelling).equivalent()
    if not dtype.isnative or dtype.kind == "T" or dtype.type is numpy.void:
        raise TypeError(f"a table holds plain NumPy dtypes in native byte order, not {dtype}")
    return str(parse(str(dtype)))


def _same(first: object, second: object) -> bool:
    return type(first) is type(second) and bool(first == second)


def _checked_table(dtypes: Mapping[Any, Any]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for spelling, value in dtypes.items():
        key = _numpy_name(spelling)
        if type(value).__module__ == "builtins" and type(value) not in (int, str, type):
            raise TypeError(
                f"the dtype for {key} must be a framework's object, a class, an int or a str, "
                f"not {value!r}"
            )
        if key in table or any(_same(value, other) for other in table.values()):
            raise ValueError(f"{key}: {value!r} repeats a dtype, so it could not convert back")
        table[key] = value
    return table


def _claimed_class(value: object) -> type | None:
    """Return the class by which to recognise `value`, unless it already has a meaning."""
    cls = value if isinstance(value, type) else type(value)
    taken = cls.__module__ == "builtins" or issubclass(cls, numpy.generic | numpy.dtype)
    return None if taken else cls


def _install(framework: Framework, classes: set[type]) -> None:
    registered = lookup.by_registered_class
    for cls in classes:
        if cls in registered and registered[cls].name != framework.name:
            raise ValueError(f"{cls!r} is already registered for {registered[cls].name!r}")
    for cls in [cls for cls, owner in registered.items() if owner.name == framework.name]:
        del registered[cls]
    registered.update(dict.fromkeys(classes, framework))
    lookup.by_name[framework.name] = framework
    lookup.forget()
    arrays.forget()
    FIRST_USE.announce()
