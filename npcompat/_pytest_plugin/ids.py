"""The policy's place in a test's id."""

import re
import unittest
from typing import Any

import pytest

LABELS = {True: "float64_on", False: "float64_off"}


def labelled(text: str, allow: bool) -> str:
    """Put the policy in an id or a name, as pytest does for a parameter."""
    return f"{text[:-1]}-{LABELS[allow]}]" if text.endswith("]") else f"{text}[{LABELS[allow]}]"


def split_label(text: str) -> tuple[str, bool | None]:
    """Return the plain id, and the policy if one was named."""
    if found := re.search(r"([-\[])float64_(on|off)\]$", text):
        return text[: found.start()] + ("]" if found[1] == "-" else ""), found[2] == "on"
    return text, None


def without_parameters(nodeid: str) -> str:
    path, separator, names = nodeid.partition("::")
    return path + separator + names.partition("[")[0]


def set_id(item: Any, nodeid: str) -> None:
    if hasattr(item, "_nodeid"):
        item._nodeid = nodeid
    else:  # pytest 9.2 and later
        item._id = item._id.parse(nodeid)


def label_name(item: pytest.Item, allow: bool) -> None:
    path, line, title = item.location
    item.location = path, line, labelled(title, allow)
    # unittest finds a test's method by its name.
    if not issubclass(getattr(item, "cls", None) or object, unittest.TestCase):
        item.name = labelled(item.name, allow)
