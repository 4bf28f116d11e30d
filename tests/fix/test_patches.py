import os
import shutil
import subprocess

import pytest

from npcompat._fix import patches
from npcompat._fix.patches import Change, changed_files, diff_folder, unified_diff, write_all

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path.resolve()


def change(path, before=b"x = 1\n", after=b"x = 2\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(before)
    return Change(path, before, after)


def assert_git_applies(*changes):
    subprocess.run(
        ["git", "apply"], input=unified_diff(changes), cwd=diff_folder(changes), check=True
    )
    assert [x.path.read_bytes() for x in changes] == [x.after for x in changes]


@needs_git
@pytest.mark.parametrize(
    "before",
    [
        b"a = 0\nx = 1\nb = 0\n",
        b"a = 0\r\nx = 1\r\nb = 0\r\n",
        b"a = 0\rx = 1\rb = 0\r",
        b"a = 0\r\nx = 1\nb = 0\r",
        b"a = 0\nx = 1",
        b"x = 1\nb = 0",
        b"\xef\xbb\xbfx = 1\n",
        b"# coding: latin-1\n# \xe9\x85\n\x0c\nx = 1\n",
        b"'''\n--- a/b\n+++ b/b\n'''\nx = 1\n",
        b"x = 1\n" + b"pass\n" * 300 + b"x = 1\n",
    ],
    ids=lambda source: repr(source[:24]),
)
def test_git_takes_the_diff_of_any_source(folder, before):
    assert_git_applies(change(folder / "a.py", before, before.replace(b"x = 1", b"x = 1  # so")))


@needs_git
@pytest.mark.parametrize("name", ["a b.py", "é ü/ß.py", 'a"b.py', "a\tb\n.py", "a\\b.py", "-x.py"])
def test_git_takes_any_file_name(folder, name):
    assert_git_applies(change(folder / name), change(folder / "z" / "other.py"))


@needs_git
def test_git_takes_the_diff_in_a_subfolder_of_a_repository(folder, monkeypatch):
    subprocess.run(["git", "init", "-q"], check=True)
    inner = change(folder / "work" / "a.py")
    monkeypatch.chdir(folder / "work")
    assert diff_folder([inner]) == folder / "work"
    assert_git_applies(inner)
    beside = change(folder / "library" / "b.py")
    assert diff_folder([beside]) == folder
    assert_git_applies(beside)


def test_writing_keeps_the_mode_and_leaves_nothing_else(folder):
    script = change(folder / "a.py")
    script.path.chmod(0o751)
    os.utime(script.path, (0, 0))
    with script.path.open("rb") as reader:
        write_all([script])
        assert reader.read() == script.before
    assert script.path.read_bytes() == script.after
    assert script.path.stat().st_mode & 0o777 == 0o751
    assert script.path.stat().st_mtime > 0
    assert os.listdir(folder) == ["a.py"]


@pytest.mark.parametrize("step", ["fsync", "replace"])
@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
def test_a_failure_at_the_second_file_leaves_both(folder, monkeypatch, step, error):
    changes = [change(folder / name) for name in ("a.py", "b.py")]
    real, calls = getattr(os, step), []

    def second_fails(*arguments):
        calls.append(arguments)
        if len(calls) == (3 if step == "fsync" else 2):
            raise error
        real(*arguments)

    monkeypatch.setattr(patches.os, step, second_fails)
    with pytest.raises(error):
        write_all(changes)
    assert {x.name: x.read_bytes() for x in folder.iterdir()} == dict.fromkeys(
        ["a.py", "b.py"], b"x = 1\n"
    )


def test_a_read_only_file_is_not_written(folder):
    changes = [change(folder / name) for name in ("a.py", "b.py")]
    changes[1].path.chmod(0o444)
    if os.access(changes[1].path, os.W_OK):
        pytest.skip("this user may write any file")
    with pytest.raises(PermissionError):
        write_all(changes)
    assert changed_files({x.path: x.before for x in changes}) == []


def test_nothing_is_written_over_an_edit(folder):
    changes = [change(folder / name) for name in ("a.py", "b.py")]
    changes[1].path.write_bytes(b"mine")
    with pytest.raises(OSError, match=r"b\.py has changed"):
        write_all(changes)
    assert [x.read_bytes() for x in sorted(folder.iterdir())] == [b"x = 1\n", b"mine"]


def test_edited_and_deleted_files_have_changed(folder):
    same, edited, deleted = (change(folder / name).path for name in "abc")
    edited.write_bytes(b"x = 7\n")
    deleted.unlink()
    assert changed_files(dict.fromkeys([same, edited, deleted], b"x = 1\n")) == [edited, deleted]
