"""Write the .pyi beside each public module: re-exports of NumPy's names, and of npcompat's own.

The stubs serve every supported NumPy, so each run merges the installed version's names into
those already listed. To start afresh, delete the stubs and run this under each version.
"""

import ast
import importlib
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType

import numpy

from npcompat import _exports

PACKAGE = Path(__file__).parents[1] / "npcompat"
OWN = {"npcompat": _exports.OWN_NAMES, "npcompat.testing": _exports.OWN_TESTING_NAMES}
HEADER = """\
# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off
"""


def mirrors() -> dict[str, Path]:
    """Return the name and the source file of each module that mirrors one of NumPy's."""
    found = {}
    for path in sorted(PACKAGE.rglob("*.py")):
        name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        name = name.removesuffix(".__init__")
        if "._" not in name and not name.startswith("npcompat.array_api"):
            found[name] = path
    return found


def numpy_module(ours: str) -> ModuleType:
    if ours == "npcompat.emath":  # An attribute of NumPy, but not a module that can be imported.
        return numpy.emath
    with warnings.catch_warnings(action="ignore"):
        return importlib.import_module(ours.replace("npcompat", "numpy", 1))


def public_names(module: ModuleType) -> set[str]:
    """Return what a module offers: its `__all__`, and what else is public and not just imported."""
    listed = getattr(module, "__all__", None)
    home = module.__name__ if listed else "numpy"
    return {name for name in listed or () if name[0] != "_" or name.endswith("__")} | {
        name
        for name, value in vars(module).items()
        if not name.startswith("_")
        and not isinstance(value, ModuleType)
        and (name == "test" or (getattr(value, "__module__", None) or home).startswith(home))
    }


def _listed(stub: Path, source: str) -> tuple[set[str], set[str]]:
    """Return the names that a stub lists for every version, and for some versions."""

    def names(nodes: Iterable[ast.AST]) -> set[str]:
        imports = [n for n in nodes if isinstance(n, ast.ImportFrom) and n.module == source]
        return {alias.asname for node in imports for alias in node.names if alias.asname}

    tree = ast.parse(stub.read_text(encoding="utf-8"))
    return names(tree.body), names(ast.walk(tree))


def _reexport(module: str, names: Iterable[str], indent: str = "") -> Iterator[str]:
    # NUL keeps each clause on one line.
    clauses = ", ".join(f"{name}\0as\0{name}" for name in sorted(names))
    lines = textwrap.wrap(clauses, 92, break_long_words=False)
    if lines:
        block = [f"from {module} import (", *(f"    {line}" for line in lines), ")"]
        yield from (indent + line.replace("\0", " ") for line in block)


def _own_lines(own: dict[str, str]) -> Iterator[str]:
    by_module, definitions = defaultdict(list), []
    for name, place in own.items():
        module, _, target = place.partition(":")
        if target == ".":
            by_module[module.rpartition(".")[0]].append(name)
        elif module == "ml_dtypes":  # mypy finds no types for these in that package.
            definitions.append(f"{name}: type[_numpy.generic]")
        elif target:
            # In a stub, a name imported under another name is private.
            definitions.append(f"{name} = _{module}.{target}")
        else:
            by_module[module].append(name)
    for module, names in by_module.items():
        yield from _reexport(module, names)
    if definitions:
        yield "import numpy as _numpy"
        yield from definitions


def render(name: str, modules: dict[str, Path]) -> str:
    """Return the stub for one module, given the installed NumPy and the stub as it stands."""
    theirs, own, stub = numpy_module(name), OWN.get(name, {}), modules[name].with_suffix(".pyi")
    source = theirs.__name__
    children = {child.rpartition(".")[2] for child in modules if child.rpartition(".")[0] == name}
    # Where npcompat has its own object under a name of NumPy's, the type is still NumPy's.
    present = public_names(theirs) | (own.keys() & vars(theirs).keys())
    own = {key: place for key, place in own.items() if key not in present}
    always, ever = _listed(stub, source) if stub.exists() else (present, present)
    ours = children | own.keys()
    always, sometimes = (always & present) - ours, (ever | present) - (always & present) - ours

    star = [f"from {source} import *"]
    if submodules := [*_reexport(name, children)]:
        note = "# On both sides of the star: mypy keeps a name's first binding, pyright its last."
        star = [note, *submodules, *star, *submodules]
    lines = [*star, *_reexport(source, always), *_own_lines(own)]
    if sometimes:
        lines += [
            "",
            "# Only some versions of NumPy have these. Type checkers get the right ones from the",
            "# star, and skip this branch. Jedi does not follow the star fully, and reads it.",
            "import sys",
            'if sys.platform == "editor":',
            *_reexport(source, sometimes, "    "),
        ]
    return "\n".join([HEADER, *lines, ""])


if __name__ == "__main__":
    modules = mirrors()
    for name, path in modules.items():
        path.with_suffix(".pyi").write_text(render(name, modules), encoding="utf-8")
