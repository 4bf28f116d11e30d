"""The few hidden names through which rewritten code reaches npcompat.

They are built-ins, so that a module's variables are only what its author wrote. They are copied
into each instrumented module's globals when built-ins no longer do: for picklers that send a
function to another process with just its globals, and at exit, when Python resets its built-ins
before it runs the last `__del__` methods.
"""

import atexit
import builtins
import operator
import sys
from typing import Any

from npcompat._instrument.runtime.operands import SCALARS

PICKLERS = ("cloudpickle", "dill")

_names: dict[str, Any] = {}
_waiting: dict[object, dict[str, Any]] = {}  # globals that lack the names, by module
_are_global = _has_entered = False


def install() -> None:
    """Let this process run rewritten code."""
    if not _names:
        _names.update(
            __npcompat__=sys.modules[__package__],
            __npcompat_call__=operator.call,
            __npcompat_type__=type,
            __npcompat_int__=int,
            __npcompat_float__=float,
            __npcompat_scalars__=SCALARS,
        )
        vars(builtins).update(_names)
        atexit.register(make_global)
        if any(name.rpartition(".")[2] in PICKLERS for name in list(sys.modules)):
            make_global()


def enter(namespace: dict[str, Any] | None = None) -> None:
    """Note that rewritten code runs in `namespace`, which by default is the caller's."""
    global _has_entered
    _has_entered = True
    if namespace is None:
        namespace = sys._getframe(1).f_globals
    module = namespace.get("__name__")
    if _are_global or _waiting.setdefault(module, namespace) is not namespace:
        namespace.update(_names)


def make_global() -> None:
    global _are_global
    _are_global = True
    while _waiting:
        _waiting.popitem()[1].update(_names)


def is_instrumented_module(module: object) -> bool:
    names = getattr(module, "__dict__", {})
    return "__npcompat__" in names or _waiting.get(names.get("__name__")) is names


def any_instrumented() -> bool:
    """Return whether this process has run any instrumented code."""
    return _has_entered
