"""The conversions of dtypes. None of them applies the float64 policy or reads an array's data."""

from collections.abc import Iterable
from typing import Any, SupportsIndex

from npcompat._interop.framework import Element
from npcompat._interop.lookup import by_identity, by_name, element_of, framework_named
from npcompat._size import Size, volume
from npcompat._types import DType

_known = by_identity.get


def to_numpy_dtype(d: object, *, source: str | None = None) -> DType:
    """Return the NumPy dtype for any framework's dtype or array.

    Parameters
    ----------
    d : dtype, str, type or array
        A dtype of NumPy or of a supported framework, a name, a Python type, an array or
        tensor, or any object with an ``as_numpy_dtype`` attribute.
    source : str, optional
        The framework that a bare code or name belongs to.

    Raises
    ------
    TypeError
        If NumPy and ml_dtypes have no equivalent, or `d` is not a dtype.

    Examples
    --------
    >>> import npcompat as np
    >>> np.to_numpy_dtype(1, source="onnx"), np.to_numpy_dtype("BF16", source="safetensors")
    (dtype('float32'), dtype(bfloat16))
    """
    known = _known(id(d))
    if known is not None and source is None and (dtype := known[0].dtype) is not None:
        return dtype
    return element_of(d, source).equivalent()


def to_framework_dtype(d: object, framework: str, *, source: str | None = None) -> Any:
    """Return a framework's own dtype for any framework's dtype or array.

    Parameters
    ----------
    d : dtype, str, type or array
        As for `to_numpy_dtype`.
    framework : str
        The target, which is imported if need be: ``"torch"``, ``"tensorflow"``, ``"jax"``,
        ``"paddle"``, ``"tensorrt"``, ``"onnx"``, ``"safetensors"``, ``"mlx"``, ``"pyarrow"``,
        ``"array_api_strict"``, ``"numpy"``, or a name given to `register_framework`.
    source : str, optional
        The framework that a bare code or name belongs to.

    Raises
    ------
    TypeError
        If the target has no exact equivalent. Nothing is ever substituted.
    ModuleNotFoundError
        If the target is not installed.

    Examples
    --------
    >>> import npcompat as np
    >>> np.to_framework_dtype("bfloat16", "onnx")
    16
    >>> np.to_framework_dtype(16, "safetensors", source="onnx")
    'BF16'
    """
    known = _known(id(d))
    element = known[0] if known is not None and source is None else element_of(d, source)
    try:
        return element.targets[framework]
    except (KeyError, TypeError):
        pass
    if framework == "numpy":
        return element.equivalent()
    return element.targets.setdefault(framework, framework_named(framework).write(element))


def nptype(d: object, *, source: str | None = None) -> type[Any]:
    """Return the NumPy scalar class for anything that `to_numpy_dtype` takes.

    Examples
    --------
    >>> import npcompat as np
    >>> np.nptype("F16", source="safetensors")
    <class 'numpy.float16'>
    """
    scalar: type[Any] = to_numpy_dtype(d, source=source).type
    return scalar


def itemsize(d: object, *, source: str | None = None) -> int | float:
    """Return the bytes that one element takes, as its own framework stores it.

    Takes what `to_numpy_dtype` takes, and also quantised and packed types.

    Returns
    -------
    int or float
        A fraction for a packed type, and otherwise an int.

    Raises
    ------
    TypeError
        If the elements have no fixed size, as with strings.

    Examples
    --------
    >>> import npcompat as np
    >>> np.itemsize("bfloat16"), np.itemsize("INT4", source="tensorrt")
    (2, 0.5)
    """
    bits = _bits(element_of(d, source))
    return bits / 8 if bits % 8 else bits // 8


def nbytes(shape: Iterable[SupportsIndex], d: object, *, source: str | None = None) -> int:
    """Return the exact size of a dense buffer, rounded up to whole bytes.

    Parameters
    ----------
    shape : iterable of int
        As for `volume`.
    d, source
        As for `itemsize`.

    Examples
    --------
    >>> import npcompat as np
    >>> np.nbytes((2, 3), "float32"), np.nbytes((3,), "INT4", source="onnx")
    (24, 2)
    """
    element = element_of(d, source)
    bits = _bits(element)
    if bits % 8 and by_name[element.framework].pads_rows:
        shape = Size(shape)
        return volume(shape[:-1]) * ((volume(shape[-1:]) * bits + 7) // 8)
    return (volume(shape) * bits + 7) // 8


def _bits(element: Element) -> int:
    if element.bits is None:
        raise TypeError(
            f"{element.framework} dtype {element.name} has no fixed size for an element; "
            "ask the array itself how large it is"
        )
    return element.bits
