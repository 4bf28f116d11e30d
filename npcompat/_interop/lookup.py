"""Which dtype an object stands for, and the caches that make a second look cheap.

Dtype objects make bad dictionary keys: some equal ints or strings, some warn when compared,
some cannot be hashed, and most hash slowly. So they are cached by identity, and the cache holds
each one to keep its `id` from being reused. Arrays are never cached.
"""

import reprlib
from typing import Any

import numpy

from npcompat._interop.framework import Element, Framework, Parts, parse
from npcompat._interop.tables import SUPPORTED
from npcompat._types import DType

CACHE_SIZE = 1024

by_name = {framework.name: framework for framework in SUPPORTED}
by_registered_class: dict[type, Framework] = {}
by_identity: dict[int, tuple[Element, object]] = {}
# The framework that defines a class, and whether the instances are its dtypes.
_by_class: dict[type, tuple[Framework | None, bool]] = {}
_by_package = {package: framework for framework in SUPPORTED for package in framework.packages}

_NEVER_FOREIGN = frozenset(
    [bool, int, float, complex, str, bytes, list, tuple, dict, type(None), numpy.ndarray]
    + [cls for d in map(numpy.dtype, numpy.typecodes["All"]) for cls in (type(d), d.type)]
)
_ABSTRACT = (
    *(numpy.generic, numpy.number, numpy.integer, numpy.signedinteger, numpy.unsignedinteger),
    *(numpy.inexact, numpy.floating, numpy.complexfloating, numpy.flexible, numpy.character),
)
# Frameworks disguise these as structured dtypes with one field of that name.
_DISGUISED = {
    ("float0",): "jax",
    **{(name,): "tensorflow" for name in ("qint8", "quint8", "qint16", "quint16", "qint32")},
}


def forget() -> None:
    """Drop every cached answer, after a change to the tables."""
    by_identity.clear()
    _by_class.clear()
    for framework in by_name.values():
        framework.elements.clear()


def framework_named(name: str) -> Framework:
    if not isinstance(name, str):
        raise TypeError(f"a framework is given by its name, such as 'torch', not {name!r}")
    if name not in by_name:
        raise ValueError(
            f"unknown framework {name!r}: use one of {', '.join(by_name)}, "
            "or add it with register_framework"
        )
    return by_name[name]


def foreign_dtype(obj: object) -> DType | None:
    """Return the NumPy dtype of a framework's dtype or array, and None for anything else."""
    if type(obj) in _NEVER_FOREIGN:
        return None
    element = _foreign(obj)
    return None if element is None else element.equivalent()


def framework_of(obj: object) -> Framework | None:
    """Return the framework that defines the class of `obj`, if any."""
    return (_by_class.get(type(obj)) or _classify(type(obj)))[0]


def foreign_parts(obj: object) -> Parts | None:
    """Return what a framework's container holds, as (step, part), and None for anything else."""
    framework = framework_of(obj)
    return None if framework is None else framework.parts_of(obj)


def element_of(obj: object, source: str | None = None) -> Element:
    """Describe any spelling of a dtype, or an array's dtype."""
    if source is not None and source != "numpy":
        framework = framework_named(source)
        if isinstance(obj, str):
            return framework.read_bare(obj)
        if isinstance(obj, int | numpy.integer) and not isinstance(obj, bool):
            return framework.read_bare(int(obj))
    if known := by_identity.get(id(obj)):
        return known[0]
    element = None if type(obj) in _NEVER_FOREIGN else _foreign(obj)
    return element or _native(obj)


def _remember(obj: object, element: Element) -> Element:
    if len(by_identity) >= CACHE_SIZE:
        by_identity.clear()
    by_identity[id(obj)] = element, obj
    return element


def _classify(cls: type) -> tuple[Framework | None, bool]:
    found: tuple[Framework | None, bool] = None, False
    for base in cls.__mro__:
        package = str(base.__module__).partition(".")[0]
        # safetensors' compiled classes do not name their module.
        framework = _by_package.get("safetensors" if base.__name__ == "PySafeSlice" else package)
        if framework and base.__name__ in framework.dtype_classes:
            found = framework, True
            break
        if base in by_registered_class:
            found = by_registered_class[base], True
            break
        found = found[0] or framework, False
    if len(_by_class) >= CACHE_SIZE:
        _by_class.clear()
    _by_class[cls] = found
    return found


def foreign_element(obj: object) -> Element | None:
    """Describe a framework's dtype object; None for anything else, its arrays included."""
    framework, is_dtype = _by_class.get(type(obj)) or _classify(type(obj))
    if not is_dtype:
        framework = by_registered_class.get(obj) if isinstance(obj, type) else None
    if framework is None:
        equivalent = getattr(obj, "as_numpy_dtype", None)
        return None if equivalent is None else _native(equivalent)
    known = by_identity.get(id(obj))
    return known[0] if known else _remember(obj, framework.read(obj))


def _foreign(obj: object) -> Element | None:
    framework, is_dtype = _by_class.get(type(obj)) or _classify(type(obj))
    if framework is not None and not is_dtype:
        dtype = framework.dtype_of(obj)
        if (element := foreign_element(dtype)) is not None:
            return element
        if isinstance(dtype, numpy.dtype):
            return element_of(dtype)
        if isinstance(dtype, int | str):
            return framework.read_bare(dtype)
    return foreign_element(obj) or foreign_element(getattr(obj, "dtype", None))


def _native(obj: object) -> Element:
    """Describe one of NumPy's spellings, or the dtype of an array that uses them."""
    if isinstance(obj, numpy.dtype):
        return _remember(obj, _describe(obj))
    if isinstance(obj, str):
        return _remember(obj, _from_name(obj))
    if isinstance(obj, type) and obj not in _ABSTRACT:
        dtype: Any = numpy.dtype(obj)
        # NumPy reads every class that it does not know as `object`.
        if dtype.kind != "O" or obj in (object, numpy.object_):
            return _remember(obj, _describe(dtype))
    elif isinstance(dtype := getattr(obj, "dtype", None), numpy.dtype):
        return element_of(dtype)
    elif isinstance(obj, list | tuple | dict):
        return _describe(_from_fields(obj))
    if isinstance(obj, int) and not isinstance(obj, bool):
        raise TypeError(
            f"the bare code {obj!r} means a different dtype in each framework; "
            "say whose it is, as in source='onnx'"
        )
    raise TypeError(
        f"{reprlib.repr(obj)} is not a dtype of NumPy or of a known framework; pass a dtype, its "
        "name, a type such as bool or float, or an array (register_framework adds a framework)"
    )


def _from_name(name: str) -> Element:
    prefix, dot, _ = name.partition(".")
    if dot and prefix in by_name:
        return by_name[prefix].read_bare(name)
    try:
        return _describe(parse(name))
    except (TypeError, ValueError, SyntaxError):
        owners = [f"source={f.name!r}" for f in by_name.values() if name.lower() in f.spellings]
        raise TypeError(
            f"NumPy has no dtype called {reprlib.repr(name)}; if that is another framework's "
            f"name, say whose with {' or '.join(owners) or 'source='}"
        ) from None


def _from_fields(fields: Any) -> DType:
    try:
        dtype: DType = numpy.dtype(fields)
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"{reprlib.repr(fields)} is not a NumPy dtype; if it is data, make an array of it"
        ) from error
    return dtype


def _describe(dtype: DType) -> Element:
    if dtype.names in _DISGUISED:
        return Element(_DISGUISED[dtype.names], dtype.names[0], None, 8 * dtype.itemsize)
    unsized = dtype.itemsize == 0 and dtype.names is None
    return Element("numpy", dtype.str, dtype, None if unsized else 8 * dtype.itemsize)
