"""How our modules and objects correspond to NumPy's."""

import sys


def numpy_name(module: str) -> str:
    return "numpy" + module.removeprefix("npcompat")


def our_name(module: str) -> str:
    return "npcompat" + module.removeprefix("numpy")


def is_patch(value: object) -> bool:
    """Return whether someone else put this in NumPy's module, so that it must not be remembered."""
    module = str(getattr(value, "__module__", None) or "numpy")
    package = module.partition(".")[0]
    is_foreign = package != "numpy" and package not in sys.stdlib_module_names
    return callable(value) and (is_foreign or module == "unittest.mock")
