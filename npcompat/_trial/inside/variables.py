"""The variables with which a program ends."""

import sys
from collections.abc import Iterator, Mapping
from types import ModuleType

import numpy

from npcompat._trial.answers.values import is_data, is_own_module

#: Works as `locals` does, wherever it is called from, even if the program has rebound that name.
LOCALS = locals
_kept: dict[str, dict[str, object]] = {}


def keep(function: str, variables: Mapping[str, object]) -> None:
    """Note a function's variables as it ends. Files and the like must be let go, to be closed."""
    _kept[function] = {name: value for name, value in variables.items() if is_data(value)}


def final_variables(main: ModuleType) -> Iterator[tuple[str, object]]:
    scopes = {"": vars(main)} | {f" in {name}()": found for name, found in _kept.items()}
    for where, scope in scopes.items():
        for name, value in list(scope.items()):
            # A mapped file is an input, or else is compared as a file.
            if not name.startswith("_") and is_data(value) and type(value) is not numpy.memmap:
                yield name + where, value


def named_variables(main: ModuleType, dotted: str) -> Iterator[tuple[str, object]]:
    """Yield the main module's variable of this name, or else those of functions or modules."""
    root, *attributes = dotted.split(".")
    modules = {name: vars(x) for name, x in list(sys.modules.items()) if is_own_module(x)}
    scopes = {f" in {name}()": variables for name, variables in _kept.items()}
    for group in ({"": vars(main)}, scopes, {f" in {name}": x for name, x in modules.items()}):
        found = {where: scope[root] for where, scope in group.items() if root in scope}
        for name in attributes:
            found = {where: getattr(x, name) for where, x in found.items() if hasattr(x, name)}
        if found:
            yield from ((dotted + where, value) for where, value in found.items())
            return
