import ast
import os
import time

import pytest

from npcompat._fix.sites import Site, Sources, with_marks
from npcompat._instrument.marks import MARK, statements

TEXT = '''\
import numpy as np
a = np.ones(3)  # café  # noqa
b = a + \\
    a
c = """one # two
three""" + str(
    b,  # why
)
\x0c
d = "\x0c\x1c\x85" + c\t
if b[0] > 1: e = 1; f = 2
for g in (b,
          a):
    h = f"""{g
    }"""
i = a / 3'''
SAVED = {
    "LF": TEXT.encode() + b"\n",
    "no final newline": TEXT.encode(),
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "CR": TEXT.replace("\n", "\r").encode(),
    "BOM": TEXT.encode("utf-8-sig"),
    "latin-1": f"# coding: latin-1\n{TEXT}".encode("latin-1"),
    "shift_jis": "# coding: shift_jis\nx = '表' * 2  # 表\ny = 1\n".encode("shift_jis"),
}


def saved(path, source, packages=()):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(source)
    os.utime(path, (0, 0))
    sources = Sources(packages)
    sources.read([str(path)])
    return sources


@pytest.mark.parametrize("source", SAVED.values(), ids=SAVED)
def test_a_mark_covers_its_statement_and_changes_no_other_byte(tmp_path, source):
    path = tmp_path / "a.py"
    sources = saved(path, source)
    sites = sources.costs({(str(path), x.first): 8 for x in statements(source)})
    assert len(sites) == len(statements(source)) > 1
    for site in sites:
        [change] = sources.changes([site])
        assert change.after.replace(f"  {MARK}".encode(), b"") == source
        assert ast.dump(ast.parse(change.after)) == ast.dump(ast.parse(source))
        assert [x.first for x in statements(change.after) if x.marked] == [site.line]
    [change] = sources.changes(sites)
    assert all(x.marked for x in statements(change.after))


def test_a_mark_follows_a_comment_and_precedes_the_line_end():
    marked = with_marks(b"x = 1  # type: ignore\r\ny = 2", [1, 2])
    assert marked == f"x = 1  # type: ignore  {MARK}\r\ny = 2  {MARK}".encode()


def test_only_unmarked_statements_that_ran_are_offered_at_first(tmp_path):
    file = str(tmp_path / "a.py")
    sources = saved(tmp_path / "a.py", f"x = 1  {MARK}\ny = 2\ndef f():\n    z = 3\n".encode())
    made = {(file, 1): 8, (file, 2): 16, (file, 3): 0}
    assert sources.costs(made) == {Site(file, 2, 2): 16}
    everywhere = sources.costs(made, everywhere=True)
    assert [site.line for site in sorted(everywhere, key=everywhere.get)] == [2, 4, 3]


@pytest.mark.parametrize(("name", "module"), [("__init__", "kit.kit"), ("core", "kit.kit.core")])
def test_installed_code_is_offered_by_function(tmp_path, name, module):
    path = tmp_path / "kit" / "site-packages" / "kit" / "kit" / f"{name}.py"
    sources = saved(path, b"x = 1\nclass A:\n    def f():\n        y = 2\n        z = 3\n", ["kit"])
    (path.parent.parent / "__init__.py").touch()
    made = {(str(path), line): 8 for line in (1, 4, 5)}
    assert {x.keep: cost for x, cost in sources.costs(made).items()} == {f"{module}:A.f": 16}
    everywhere = sources.costs(made, everywhere=True)
    assert module in [site.keep for site in everywhere]
    assert sources.changes(everywhere) == []


def test_a_file_saved_between_the_start_and_its_first_reading_has_changed(tmp_path):
    sources, path = Sources(()), tmp_path / "a.py"
    path.write_text("x = (")
    os.utime(path, (time.time(), time.time()))
    sources.read([str(path), str(tmp_path / "generated.py")])
    assert sources.changed() == [path]


@pytest.mark.parametrize(("rest", "lines"), [(8, [2, 7]), (8000, [3, 4, 5, 7])])
def test_one_mark_on_a_function_replaces_three_if_the_rest_of_it_is_cheap(tmp_path, rest, lines):
    source = b"@wrap\ndef f():\n" + b"    x = 1\n" * 4 + b"y = 2\nz = 3\n"
    sources = saved(tmp_path / "a.py", source)
    made = {3: 8, 4: 8, 5: 8, 6: rest, 7: 8, 8: 10_000}
    costs = sources.costs({(str(tmp_path / "a.py"), line): x for line, x in made.items()})
    marks = [site for site in costs if site.line in (3, 4, 5, 7)]
    assert sorted(site.line for site in sources.merged(marks, costs, spare=100)) == lines
