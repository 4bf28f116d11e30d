"""Switching the fast paths off, and watching which of them answer."""

import contextlib
import functools
import importlib
import pkgutil

import numpy
import pytest

import npcompat._fast
from npcompat._fast.path import DECLINED, FastPath

PATHS = {
    f"{module.name}.{name}": value
    for module in pkgutil.iter_modules(npcompat._fast.__path__)
    for name, value in vars(importlib.import_module(f"npcompat._fast.{module.name}")).items()
    if isinstance(value, FastPath)
}


@contextlib.contextmanager
def _attempts_replaced(replacement):
    with pytest.MonkeyPatch.context() as patch:
        for name, path in PATHS.items():
            attempt = functools.partial(replacement, name, path.attempt)
            patch.setattr(path, "attempt", functools.update_wrapper(attempt, path.attempt))
        yield


def rules_alone():
    """A block in which every fast path declines."""
    return _attempts_replaced(lambda *args, **kwargs: DECLINED)


@contextlib.contextmanager
def paths_taken():
    """A block that collects the names of the fast paths that answer."""
    taken = set()

    def watch(name, attempt, /, *args, **kwargs):
        result = attempt(*args, **kwargs)
        if result is not DECLINED:
            taken.add(name)
        return result

    with _attempts_replaced(watch):
        yield taken


def assert_same_answer(fast, plain, tolerance=0.0, scale=None):
    """Check types and shapes, and values to `tolerance` times `scale`, or times each value."""
    assert type(fast) is type(plain)
    if isinstance(plain, tuple | list):
        for pair in zip(fast, plain, strict=True):
            assert_same_answer(*pair, tolerance, scale)
        return
    assert (fast.dtype, fast.shape) == (plain.dtype, plain.shape)
    fast, plain = (numpy.asarray(x, numpy.promote_types(x.dtype, float)) for x in (fast, plain))
    finite = numpy.isfinite(plain)
    numpy.testing.assert_array_equal(fast[~finite], plain[~finite])
    allowed = numpy.broadcast_to(tolerance * abs(plain if scale is None else scale), plain.shape)
    excess = abs(fast[finite] - plain[finite]) - allowed[finite]
    assert not excess.size or excess.max() <= 3e-45 * bool(tolerance)


class Tagged(numpy.ndarray):
    """A subclass that overrides nothing."""


def _mapped(x, folder):
    mapped = numpy.memmap(folder / "data", x.dtype, "w+", shape=x.shape)
    mapped[...] = x
    return mapped


def _unaligned(x, _):
    moved = numpy.empty(x.nbytes + 1, "u1")[1:].view(x.dtype).reshape(x.shape)
    moved[...] = x
    return moved


def _spaced(x, step):
    """Return a view with NaN between its elements, which no result may pick up."""
    memory = numpy.full((*x.shape[:-1], x.shape[-1] * step), numpy.nan, x.dtype)
    memory[..., ::step] = x
    return memory[..., ::step]


# Each takes an array and a folder, and returns an array of that shape that is stored otherwise.
LAYOUTS = {
    "C": lambda x, _: x,
    "Fortran": lambda x, _: numpy.asfortranarray(x),
    "rotated": lambda x, _: numpy.moveaxis(numpy.moveaxis(x, -1, 0).copy(), 0, -1),
    "reversed": lambda x, _: numpy.flip(numpy.flip(x).copy()),
    "upside down": lambda x, _: x[::-1].copy()[::-1],
    "every second": lambda x, _: _spaced(x, 2),
    "every third": lambda x, _: _spaced(x, 3),
    "every fifth": lambda x, _: _spaced(x, 5),
    "cropped": lambda x, _: numpy.pad(x, 1, constant_values=numpy.nan)[(slice(1, -1),) * x.ndim],
    "repeated rows": lambda x, _: numpy.broadcast_to(x[:1], x.shape),
    "repeated columns": lambda x, _: numpy.broadcast_to(x[..., :1], x.shape),
    "windows": lambda x, _: numpy.lib.stride_tricks.as_strided(x, strides=[x.itemsize] * x.ndim),
    "swapped": lambda x, _: x.astype(x.dtype.newbyteorder()),
    "unaligned": _unaligned,
    "mapped": _mapped,
    "subclass": lambda x, _: x.view(Tagged),
}
