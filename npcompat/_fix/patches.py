"""Changes to source files, as a unified diff and on disk. Both work on bytes."""

import difflib
import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Change:
    path: Path  # with symbolic links resolved, so that they stay links
    before: bytes
    after: bytes


def diff_folder(changes: Iterable[Change]) -> Path:
    """Return the working folder, or else the nearest above it that holds every changed file."""
    return Path(os.path.commonpath([Path.cwd(), *(change.path for change in changes)]))


def unified_diff(changes: Sequence[Change]) -> bytes:
    """Return a diff that `git apply` and `patch -p1` take in the `diff_folder`."""
    folder, lines = diff_folder(changes), list[bytes]()
    for change in changes:
        name = os.fsencode(change.path.relative_to(folder).as_posix())
        # To git only a line feed ends a line, as to `readlines`.
        before, after = (io.BytesIO(x).readlines() for x in (change.before, change.after))
        names = _header_name(b"a/" + name), _header_name(b"b/" + name)
        lines += difflib.diff_bytes(difflib.unified_diff, before, after, *names)
    unended = b"\n\\ No newline at end of file\n"
    return b"".join(line if line.endswith(b"\n") else line + unended for line in lines)


def _header_name(name: bytes) -> bytes:
    escaped = re.sub(rb'["\\\0-\x1f]', lambda found: b"\\%03o" % found[0][0], name)
    if escaped != name:
        return b'"%s"' % escaped
    return name + b"\t" if b" " in name else name


def changed_files(sources: Mapping[Path, bytes]) -> list[Path]:
    """Return the files that no longer hold these bytes."""
    return [
        path
        for path, source in sources.items()
        if not path.is_file() or path.read_bytes() != source
    ]


def write_all(changes: Sequence[Change]) -> None:
    """Write every change or none. A reader sees a file's old bytes or its new, never a mixture."""
    with ExitStack() as staging:
        staged = [
            [_stage(change.path, source, staging) for source in (change.after, change.before)]
            for change in changes
        ]
        if changed := changed_files({change.path: change.before for change in changes}):
            raise OSError(f"{changed[0]} has changed")
        with ExitStack() as undo:
            for change, (new, old) in zip(changes, staged, strict=True):
                os.replace(new, change.path)
                undo.callback(os.replace, old, change.path)
            undo.pop_all()


def _stage(path: Path, source: bytes, staging: ExitStack) -> Path:
    """Return a file beside `path` that holds `source`, and is like it in all else."""
    path.open("r+b").close()  # renaming would go round a lack of permission to write
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".npcompat-")
    staging.callback(Path(name).unlink, missing_ok=True)
    with open(handle, "wb") as file:
        file.write(source)
        file.flush()
        os.fsync(handle)
    status = path.stat()
    with suppress(PermissionError, AttributeError):  # only root can give a file away
        os.chown(name, status.st_uid, status.st_gid)
    shutil.copystat(path, name)
    os.utime(name)  # cached bytecode must not pass for the new source's
    return Path(name)
