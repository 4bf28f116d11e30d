"""What a framework's table holds, and how one dtype is read from it or written to it."""

import importlib
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy

from npcompat import _extended
from npcompat._types import Array, DType

#: Takes a framework's array and whether it may be copied; returns a view of it if it can.
Reader = Callable[[Any, bool], Array]
#: Takes the framework's module, an array in native byte order, the framework's dtype for it, and
#: whether the array may be copied; returns the framework's array, on the same memory if it can.
Writer = Callable[[Any, Array, Any, bool], Any]
Parts = Iterable[tuple[str, object]]


def parse(name: str) -> DType:
    """Return the dtype that NumPy or ml_dtypes calls `name`."""
    return numpy.dtype(_extended.scalar_type(name) or name)


class Element:
    """One dtype of one framework: its NumPy equivalent, if any, and its stored size."""

    __slots__ = ("bits", "dtype", "framework", "name", "targets")

    def __init__(self, framework: str, name: str, dtype: DType | None, bits: int | None) -> None:
        self.framework = framework
        self.name = name
        self.dtype = dtype
        self.bits = bits
        self.targets: dict[str, Any] = {}  # The answers of to_framework_dtype so far.

    def equivalent(self, target: str = "NumPy") -> DType:
        if self.dtype is not None:
            return self.dtype
        if self.bits is not None and self.bits % 8:
            cause = f"it is packed, {self.bits} bits to an element. Unpack the data, or read its "
            cause += "bytes as uint8"
        else:
            cause = "quantised, packed, nested, time-zoned and opaque types are not plain "
            cause += "numbers. Dequantise, unpack or cast the data to a plain dtype first"
        raise TypeError(
            f"{self.framework} dtype {self.name} has no equivalent for {target}: {cause}"
        )


class Arrays(NamedTuple):
    """How a framework's arrays become NumPy's, by the name of their class or a base, and back."""

    readers: Mapping[str, Reader]
    write: Writer | None


class Framework:
    """A framework's dtypes by name, so that reading the table never imports the framework.

    Parameters
    ----------
    dtypes
        Its name for each dtype that has an equivalent, and NumPy's name for the same.
    packages
        The top-level packages that define its classes, in order of preference.
    distribution
        A pattern for the names under which it is installed, if not just `name`.
    dtype_classes, name_of
        The names of the classes of its dtype objects, and how to get such an object's name.
    module, make
        What to import if not the package, and how to get a dtype object from that by name.
        A framework without `dtype_classes` has only codes and names, and is never imported.
    dtype_of
        How to get the dtype, code or name from an array; None from any other object.
    aliases, codes
        Other spellings of its names, and its integer codes.
    ambiguous
        Bare names that mean two things in the framework, and what those are.
    read_only
        Names that are read as a NumPy dtype, but that no NumPy dtype is converted to.
    bits, bits_of
        Stored sizes that differ from NumPy's, and how to ask a dtype that the table lacks.
    pads_rows
        Whether each row of a packed array starts on a byte.
    parts_of
        How to list what an object of its own holds, as (step, part); None if it is no container.
    arrays
        How its arrays are converted, if it has any.
    """

    def __init__(
        self,
        name: str,
        dtypes: Mapping[str, str],
        *,
        packages: tuple[str, ...] | None = None,
        distribution: str | None = None,
        dtype_classes: tuple[str, ...] = (),
        name_of: Callable[[Any], str] = lambda dtype: str(dtype).rpartition(".")[2],
        module: str | None = None,
        make: Callable[[Any, str], Any] = getattr,
        dtype_of: Callable[[Any], object] = lambda array: getattr(array, "dtype", None),
        aliases: Mapping[str, str] = {},
        codes: Mapping[int, str] = {},
        ambiguous: Mapping[str, str] = {},
        read_only: Mapping[str, str] = {},
        bits: Mapping[str, int] = {},
        bits_of: Callable[[Any], int | None] = lambda dtype: None,
        pads_rows: bool = False,
        parts_of: Callable[[Any], Parts | None] = lambda container: None,
        arrays: Arrays | None = None,
    ) -> None:
        self.name = name
        self.names = {numpy_name: own for own, numpy_name in dtypes.items()}
        self.packages = (name,) if packages is None else packages
        self.distribution = distribution or name
        self.dtype_classes = dtype_classes
        self.dtype_of = dtype_of
        self.codes = codes
        self.pads_rows = pads_rows
        self.parts_of = parts_of
        self.arrays = arrays
        self._ambiguous = ambiguous
        self._dtypes = {**dtypes, **read_only}
        self._name_of = name_of
        self._modules = (module,) if module else self.packages
        self._make = make
        self._aliases = aliases
        self._bits = bits
        self._bits_of = bits_of
        self.elements: dict[str, Element] = {}

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each name that it understands, in lower case, and the table's name for the same."""
        own = {name: name for name in [*self._dtypes, *self._bits, *self.codes.values()]}
        return {key.lower(): name for key, name in {**self.names, **self._aliases, **own}.items()}

    def read(self, dtype: object) -> Element:
        """Describe one of its dtype objects."""
        name = self._name_of(dtype)
        return self._element(name) or Element(self.name, name, None, self._bits_of(dtype))

    def read_bare(self, code: int | str) -> Element:
        """Describe one of its integer codes or names."""
        if code in self._ambiguous:
            raise TypeError(
                f"{code!r} is ambiguous in {self.name}: it means {self._ambiguous[str(code)]}; "
                "pass the dtype object"
            )
        if isinstance(code, str):
            element = self._element(code.removeprefix(f"{self.name}."))
        else:
            element = self._element(self.codes[code]) if code in self.codes else None
        if element is None:
            raise TypeError(
                f"{code!r} is not a dtype of {self.name} that has a NumPy equivalent; "
                f"use one of {', '.join(self._dtypes)}"
            )
        return element

    def _element(self, spelling: str) -> Element | None:
        name = spelling if spelling in self._dtypes else self.spellings.get(spelling.lower())
        if name is None:
            return None
        if name not in self.elements:
            dtype = parse(self._dtypes[name]) if name in self._dtypes else None
            bits = self._bits.get(name) or _fixed_bits(dtype)
            self.elements[name] = Element(self.name, name, dtype, bits)
        return self.elements[name]

    def write(self, element: Element) -> Any:
        """Return its own spelling of any framework's dtype."""
        dtype = element.equivalent(self.name)
        if not dtype.isnative:
            raise TypeError(
                f"{self.name} has no dtype for {dtype}, whose byte order is not native; "
                "convert the data first, with x.astype(x.dtype.newbyteorder('='))"
            )
        name = element.name if element.framework == self.name else self.names.get(str(dtype))
        if name is None:
            raise TypeError(
                f"{self.name} has no dtype for {dtype}; cast the data to one that it has: "
                f"{', '.join(self.names)}"
            )
        module = self.module if self.dtype_classes else None
        try:
            return self._make(module, name)
        except AttributeError:
            raise TypeError(
                f"the installed {self.name} has no dtype for {dtype}; "
                "upgrade it, or cast the data to another dtype"
            ) from None

    @cached_property
    def module(self) -> Any:
        """The framework itself, imported on first use; None if it was registered."""
        if not self._modules:
            return None
        # Builds of one framework have unequal dtypes, so prefer the build that is in use.
        for name in sorted(self._modules, key=lambda name: sys.modules.get(name) is None):
            try:
                return importlib.import_module(name)
            except ModuleNotFoundError as error:
                if error.name not in (name, name.partition(".")[0]):
                    raise
        package = self.distribution.partition("(")[0]
        raise ModuleNotFoundError(
            f"converting to {self.name} needs the package {package}, which is not "
            f"installed: pip install {package}",
            name=self.packages[0],
        )


def _fixed_bits(dtype: DType | None) -> int | None:
    """Return the size of a framework's elements, given their NumPy dtype; strings have none."""
    return None if dtype is None or dtype.hasobject else 8 * dtype.itemsize
