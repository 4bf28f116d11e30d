"""Rewrite the table of dtypes by framework in docs/dtypes.md from the conversion tables."""

import re
from pathlib import Path

from npcompat import _extended, itemsize
from npcompat._interop.framework import Framework, parse
from npcompat._interop.tables import SUPPORTED

PAGE = Path(__file__).parents[1] / "docs" / "dtypes.md"
_TABLE = re.compile(r"^\| NumPy \| torch \|.*\n(\|.*\n)*", re.MULTILINE)


def _order(name: str) -> tuple[bool, int, int, str]:
    dtype = parse(name)
    kind = _extended.kind(dtype)
    return kind is not None, "biufcMmO".index(kind or dtype.kind), dtype.itemsize, name


def _cell(framework: Framework, name: str) -> str:
    own = framework.names.get(name)
    if own is None:
        return ""
    text = "✓" if own == name else f"`{own}`"
    if name != "object" and (size := itemsize(f"{framework.name}.{own}")) != itemsize(name):
        text += f" ({size} B)"
    return text


def table() -> str:
    names = sorted({name for framework in SUPPORTED for name in framework.names}, key=_order)
    rows = [
        ["NumPy", *(framework.name for framework in SUPPORTED)],
        ["---"] * (len(SUPPORTED) + 1),
        *([f"`{name}`", *(_cell(framework, name) for framework in SUPPORTED)] for name in names),
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


if __name__ == "__main__":
    text = _TABLE.sub(lambda _: table(), PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(text, encoding="utf-8")
