"""Every example in the manual and in the docstrings runs, and prints what it says."""

import doctest
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import npcompat
from npcompat import _exports

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?:<!-- needs (.*?) -->\n)?```(\w+)\n(.*?)```", re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    """Return the language and text of each block, less those that need a missing package."""
    return [
        (language, text)
        for needs, language, text in BLOCK.findall(page.read_text(encoding="utf-8"))
        if all(map(importlib.util.find_spec, needs.split()))
    ]


def assert_examples_hold(text, name):
    test = doctest.DocTestParser().get_doctest(text, {"__name__": "__main__"}, name, name, 0)
    assert test.examples
    assert doctest.DocTestRunner(optionflags=FLAGS).run(test).failed == 0


def sessions(page):
    return "\n".join(text for language, text in blocks(page) if language == "pycon")


@pytest.mark.parametrize("page", list(filter(sessions, PAGES)), ids=lambda page: page.name)
def test_sessions(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert_examples_hold(sessions(page), page.name)


def documented():
    for module, names in [
        (npcompat, _exports.OWN_NAMES),
        (npcompat.testing, _exports.OWN_TESTING_NAMES),
    ]:
        for name in names:
            value = getattr(module, name)
            is_ours = str(getattr(value, "__module__", "")).startswith("npcompat")
            if is_ours and not name.startswith("_") and ">>>" in value.__doc__:
                yield pytest.param(value.__doc__, id=name)
    yield pytest.param(npcompat.__doc__, id="npcompat")


@pytest.mark.parametrize("docstring", list(documented()))
def test_docstrings(docstring, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert_examples_hold(docstring, "docstring")


def has_commands(page):
    return any(language == "console" for language, _ in blocks(page))


@pytest.mark.parametrize("page", list(filter(has_commands, PAGES)), ids=lambda page: page.name)
def test_commands_from_start_to_end(page, tmp_path):
    program = Path(shutil.copy(ROOT / "examples" / "classifier.py", tmp_path))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "IPYTHONDIR": str(tmp_path / "ipython")}
    for language, text in blocks(page):
        if language == "diff":
            before, after = (line[1:] for line in text.splitlines())
            assert before in program.read_text()
            program.write_text(program.read_text().replace(before, after))
        elif language == "python":
            (tmp_path / re.match(r"# (\S+)\n", text)[1]).write_text(text)
        elif language == "console":
            for step in text.split("$ ")[1:]:
                command, _, expected = step.partition("\n")
                options = {"cwd": tmp_path, "env": environment, "text": True}
                run = subprocess.run(command, shell=True, capture_output=True, **options)
                printed = run.stdout + (run.stderr if re.search(" (trace|fix) ", command) else "")
                assert doctest.OutputChecker().check_output(expected, printed, FLAGS), run
                assert run.returncode == ("does not survive" in expected), run


def test_the_readmes_example_gives_one_answer_in_both_precisions():
    output = subprocess.check_output([sys.executable, ROOT / "examples" / "heat.py"], text=True)
    found = dict(re.findall(r"(float\d\d): ([\d.]+)", output))
    assert float(found["float32"]) == pytest.approx(float(found["float64"]), rel=1e-5)


def test_the_reference_lists_every_name():
    reference = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    names = [*npcompat.__all__, *_exports.OWN_TESTING_NAMES]
    added = [name for name in names if name in _exports.OWN_NAMES | _exports.OWN_TESTING_NAMES]
    assert [name for name in added if not re.search(rf"`(testing\.)?{name}\b", reference)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
