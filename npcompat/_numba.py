"""The numba extension: in compiled code, npcompat is NumPy.

numba types our functions unaided, because they equal NumPy's. But its optimisations (loop fusion,
`parallel=True`, array comprehensions) go by the module's name, so it is shown NumPy's module.
"""

import functools
import importlib
import sys
from collections.abc import Callable
from types import CodeType, ModuleType
from typing import Any

import numpy

from npcompat._exports import OWN_NAMES


def adapt_if_started() -> None:
    """Catch up, if numba ran its entry points before npcompat was imported."""
    if "numba_npcompat" in sys.modules and "numba" in sys.modules:
        adapt()


@functools.cache
def adapt() -> None:
    """Patch numba, once, before it compiles anything that could use npcompat."""
    from npcompat._instrument.originals import as_written

    bytecode: Any = importlib.import_module("numba.core.bytecode")
    unwrap = bytecode.get_function_object
    bytecode.get_function_object = lambda function: as_written(unwrap(function))
    interpreter: Any = importlib.import_module("numba.core.interpreter").Interpreter
    interpreter.get_global_value = _finding_numpy(interpreter.get_global_value)
    interpreter.get_closure_value = _finding_numpy(interpreter.get_closure_value)


def _finding_numpy(look_up: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    @functools.wraps(look_up)
    def translated(interpreter: Any, key: Any) -> Any:
        return _in_numpy(look_up(interpreter, key), interpreter.func_id.code)

    return translated


def _in_numpy(value: Any, code: CodeType) -> Any:
    """Return NumPy's twin of one of our modules or wrappers, and anything else as it is."""
    if type(value).__module__ == "npcompat._wrap.function":
        return getattr(value, "original", value)
    if not isinstance(value, ModuleType):
        return value
    package, *path = value.__name__.split(".")
    # NumPy lacks our own names, such as `float_`, so code that uses one keeps our module.
    if package != "npcompat" or not OWN_NAMES.keys().isdisjoint(code.co_names):
        return value
    try:
        return functools.reduce(getattr, path, numpy)
    except AttributeError:  # as for npcompat.array_api
        return value
