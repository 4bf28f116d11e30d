"""Imports point one way, in the order that the page on architecture gives."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "npcompat"


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level:
            assert node.level == 1 and path.parent != PACKAGE, f"{path} may import from anywhere"
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def documented_order():
    """Return the private modules and packages as the table of the tree lists them."""
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    table = page.partition("## The tree")[2].partition("\n## ")[0]
    cells = " ".join(re.findall(r"(?m)^\|([^|]*)\|", table))
    return re.findall(r"`(_\w+|array_api)(?:\.py|/)`", cells)


def test_the_tree_lists_every_part():
    parts = {path.stem for path in PACKAGE.glob("_[a-z]*")} | {"array_api"}
    assert sorted(documented_order()) == sorted(parts)


def test_each_part_imports_only_from_those_before_it():
    order = documented_order()
    backwards = [
        f"{path.relative_to(PACKAGE)} imports {names[1]}"
        for path in PACKAGE.rglob("*.py")
        if (part := path.relative_to(PACKAGE).parts[0].removesuffix(".py")) in order
        for names in imports(path)
        if names[0] == "npcompat" and names[1:] and names[1] in order[order.index(part) + 1 :]
    ]
    assert backwards == []


def test_the_folders_around_the_library_import_one_way():
    order = ["npcompat", "tools", "conformance", "benchmarks", "tests"]
    backwards = [
        f"{path.relative_to(ROOT)} imports {names[0]}"
        for place, folder in enumerate(order)
        for path in (ROOT / folder).rglob("*.py")
        for names in imports(path)
        if names[0] in order[place + 1 :]
    ]
    assert backwards == []


def test_a_shared_name_is_defined_once():
    def defined(path):
        statements = [x for x in ast.parse(path.read_bytes()).body if isinstance(x, ast.Assign)]
        return {x.id.lstrip("_") for s in statements for x in s.targets if isinstance(x, ast.Name)}

    shared = defined(PACKAGE / "_types.py")
    again = {
        str(path.relative_to(PACKAGE)): names
        for path in PACKAGE.rglob("*.py")
        if path.name != "_types.py" and (names := shared & defined(path))
    }
    assert again == {}


def test_the_tests_of_private_interfaces_exist():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    cells = " ".join(re.findall(r"(?m)\|([^|]*)\|$", page.partition("## Private interfaces")[2]))
    paths = re.findall(r"`([^`]+)`", cells)
    assert paths and [path for path in paths if not (ROOT / "tests" / path).exists()] == []
