"""What `numpy` means in instrumented code: npcompat, but for NumPy's private parts."""

import functools
import importlib
import sys
from types import ModuleType
from typing import Any

from npcompat._instrument.runtime.origins import TRACES
from npcompat._names import our_name


def is_numpy(module: str) -> bool:
    return module.partition(".")[0] == "numpy"


def counterpart_module(module: Any) -> Any:
    """Return our mirror of a public NumPy module, and anything else as it is."""
    name = module.__name__ if isinstance(module, ModuleType) else ""
    if not is_numpy(name) or "._" in name:
        return module
    for trace in TRACES:
        trace.replaced_numpy = True
    return importlib.import_module(our_name(name))


def counterpart(module: str, name: str, value: Any) -> Any:
    """Return what stands for `value`, which `from module import name` gave."""
    if isinstance(value, ModuleType):
        return counterpart_module(value)
    if "._" in f"{module}.{name}":
        return value
    if name not in vars(sys.modules[module]):
        from npcompat._wrap import wrapped

        return wrapped(value, module, name)  # deprecated: fetching it again would warn again
    return getattr(counterpart_module(sys.modules[module]), name)


def import_all(module: str) -> None:
    """Rebind what the caller's `from module import *` has bound, and add none of our own names."""
    namespace, theirs = sys._getframe(1).f_locals, sys.modules[module]
    for name in getattr(theirs, "__all__", None) or [k for k in vars(theirs) if k[0] != "_"]:
        namespace[name] = counterpart(module, name, namespace[name])


@functools.cache  # asked only for the few names that an extra pass refers to
def find(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)
