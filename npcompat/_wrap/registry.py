"""From a NumPy object to its one wrapper, whichever of its names it is reached by."""

import importlib
import sys
from types import ModuleType
from typing import Any, NamedTuple

from npcompat._names import is_patch, our_name
from npcompat._rules.general import general
from npcompat._standard import EXTENSIONS
from npcompat._types import Call, Rule
from npcompat._wrap import dtype_argument, table
from npcompat._wrap.function import Function, Indexer, Operation, Referable
from npcompat._wrap.saving import GUARDS


class Entry(NamedTuple):
    original: Any  # held, so that its id stays its own
    module: str
    name: str
    rule: Rule | None


_entries: dict[int, Entry] = {}
_indexed: set[str] = set()
_wrappers: dict[int, Any] = {}


def entry_of(original: object) -> Entry | None:
    """Return the table's line for a NumPy object, or None if it is not classified."""
    for module, rules in table.RULES.items():
        if module in _indexed or module not in sys.modules:
            continue
        # Another thread may still be importing the module; importing it again waits for that.
        names = vars(importlib.import_module(module))
        genuine = [name for name in rules if not is_patch(names.get(name))]
        for name in filter(names.__contains__, genuine):
            _entries.setdefault(id(names[name]), Entry(names[name], module, name, rules[name]))
        if len(genuine) == len(rules):
            _indexed.add(module)
    return _entries.get(id(original))


def wrapped(original: Any, module: str = "numpy", name: str | None = None) -> Any:
    """Return what npcompat offers for a NumPy object: a wrapper, or the object itself.

    `module` and `name` say where the object was found, in case the table does not know it.
    """
    if id(original) in _wrappers:
        return _wrappers[id(original)]
    name = name or getattr(original, "__name__", "")
    for home, replaced in table.REPLACEMENTS.items():
        if name in replaced and original is getattr(sys.modules.get(home), name, None):
            return getattr(importlib.import_module(replaced[name]), name)
    entry = entry_of(original)
    if entry is None:
        if not needs_a_rule(original, module):
            return original
        if is_patch(original):
            return Referable(original, original, general(original), our_name(module), name)
        entry = Entry(original, module, name, general)
    return _wrappers.setdefault(id(original), _wrapper(entry))


def needs_a_rule(value: object, module: str) -> bool:
    """Return whether this is a function in a module whose functions may make floats."""
    is_function = callable(value) and not isinstance(value, type | ModuleType)
    return is_function and not (module + ".").startswith(table.WITHOUT_FLOATS)


def _wrapper(entry: Entry) -> Any:
    original, module, name, rule = entry
    extend = EXTENSIONS.get(f"{module}.{name}") or GUARDS.get(f"{module}.{name}")
    on = original if extend is None else extend(original)
    creates = name in dtype_argument.POSITIONS
    if rule is None and on is original and not creates:
        return original
    module = our_name(module)
    if not callable(original):
        return Indexer(original, _applied(rule, original.__getitem__), module, name)
    if not hasattr(original, "outer"):
        kind = Referable if type(original).__weakrefoffset__ else Function
        function = kind(original, on, _applied(rule, on), module, name)
        if creates:
            dtype_argument.take_foreign_dtypes(function)
        return function

    operation = Operation(original, on, _applied(rule, on), module, name)
    for attribute in dir(original):
        if not attribute.startswith("__"):
            value = getattr(original, attribute)
            if (method_rule := table.method_rule(original, attribute)) is not None:
                value = Function(value, value, method_rule(value), module, f"{name}.{attribute}")
            setattr(operation, attribute, value)
    return operation


def _applied(rule: Rule | None, function: Call) -> Call:
    return function if rule is None else rule(function)
