"""Keeping `ufunc is np.power` true: NumPy hands its own function to `__array_ufunc__`."""

import ast
import sys

from npcompat._instrument.rewriting.nodes import At


def _imported_names(node: ast.Import | ast.ImportFrom) -> dict[str, str]:
    """Return what each name that an import binds stands for."""
    if isinstance(node, ast.ImportFrom):
        module = "" if node.level else node.module
        return {alias.asname or alias.name: f"{module}.{alias.name}" for alias in node.names}
    return {alias.asname: alias.name for alias in node.names if alias.asname}


def _names_a_function(node: ast.expr, imported: dict[str, str]) -> bool:
    path: list[str] = []
    while isinstance(node, ast.Attribute):
        path.insert(0, node.attr)
        node = node.value
    if not isinstance(node, ast.Name):
        return False
    package, *path = [*imported.get(node.id, node.id).split("."), *path]
    if package not in ("numpy", "npcompat") or not path:
        return False
    # Its classes and constants are the same objects under both names, and are tested often.
    found = vars(sys.modules["numpy"]).get(path[0], abs) if len(path) == 1 else abs
    return callable(found) and not isinstance(found, type)


def compare_originals(tree: ast.AST, source: bytes) -> None:
    """Make `is` compare NumPy's own functions, where one side names a function of NumPy's."""
    if b"numpy" not in source and b"npcompat" not in source:
        return
    imported: dict[str, str] = {}
    tests = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported |= _imported_names(node)
        elif isinstance(node, ast.Compare) and [*map(type, node.ops)] in ([ast.Is], [ast.IsNot]):
            tests.append(node)
    for test in tests:
        sides = [test.left, *test.comparators]
        if any(_names_a_function(side, imported) for side in sides):
            at = At(test)
            place = "npcompat._wrap.function", "original_of"
            test.left, *test.comparators = [
                at.call(at.ask("find", *map(at.constant, place)), side) for side in sides
            ]
