"""A private view of the file system, in which `/a/b` is `BASE/a/b`.

An entry starts as a stand-in, which is a link to the original. It becomes a copy before it is
written. The program's own folders are copied at the start, as far as that is quick.
"""

import os
import re
import shutil
import stat
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress

from .storage import Unprotected, append, remove, rows

SESSION_PREFIX = "npcompat-trials-"
# Tells a stand-in from the user's own links, and changes nothing about where it leads.
_STAND_IN = "/."
_MOST_LINKS_FOLLOWED = 40

# What is copied before the first trial: files up to this size, until either total is reached.
SMALL_FILE, EAGER_BYTES, EAGER_ENTRIES = 1 << 20, 32 << 20, 500
# What is copied at most for code whose writes cannot be seen.
MOST_BYTES, MOST_ENTRIES = 16 * 10**9, 200_000


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def signature(path: str) -> list[int]:
    """Return something that changes when an entry does; for a folder, not when its entries do."""
    found = os.lstat(path)
    if stat.S_ISDIR(found.st_mode):
        return [found.st_mode]
    return [found.st_mode, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns]


def _original_of(path: str) -> str | None:
    """Return what `path` stands in for, if it is a stand-in."""
    with suppress(OSError):
        if (target := os.readlink(path)).startswith(_STAND_IN + "/"):
            return target.removeprefix(_STAND_IN)
    return None


def _is_environment(folder: str) -> bool:
    """Return whether a folder is the system's or holds installed libraries, and is not copied."""
    markers = (os.path.join(folder, name) for name in ("pyvenv.cfg", "conda-meta"))
    return folder in ("/proc", "/sys", "/dev") or any(map(os.path.exists, markers))


class Mirror:
    def __init__(self, folder: str, roots: Iterable[str]) -> None:
        self.base, self._manifest = os.path.join(folder, "files"), os.path.join(folder, "manifest")
        #: The real paths of the program's own folders.
        self.roots = sorted(roots)

    def inside(self, real: str) -> str:
        drive, rest = os.path.splitdrive(real)
        return os.path.normpath(os.path.join(self.base, drive.rstrip(":") + rest.lstrip("/")))

    def outside(self, path: str) -> str:
        if not is_within(path, self.base):
            return path
        rest = path[len(self.base) + 1 :]
        return f"{rest[:1]}:{rest[1:]}" if os.name == "nt" else "/" + rest

    def is_in_roots(self, real: str) -> bool:
        return any(is_within(real, root) for root in self.roots)

    def paths_in(self, text: str) -> re.Pattern[str] | None:
        """Return a pattern for the program's folders, if `text` mentions any."""
        roots = [re.escape(x) for x in self.roots if x in text and x != os.path.dirname(x)]
        return re.compile(rf"(?<![\w./~}}-])({'|'.join(roots)})(?![\w.-])") if roots else None

    def translate(self, text: str) -> str:
        """Return `text` with absolute paths into the program's folders leading here instead."""
        pattern = self.paths_in(text)
        return pattern.sub(lambda found: self.inside(found[0]), text) if pattern else text

    # Making entries

    def create(self) -> None:
        os.mkdir(self.base)
        if os.name == "nt":  # where making a link takes a privilege
            for root in self.roots:
                shutil.copytree(root, self.inside(root), dirs_exist_ok=True)
            self._note(self._entries())
            return
        self._note(self._place(self.base, "/"))
        folders = deque(self.reach(self.inside(root)) for root in self.roots)
        size = entries = 0
        while folders and (entries < EAGER_ENTRIES or self.outside(folders[0]) in self.roots):
            with suppress(Unprotected):  # it stays a stand-in
                self.own(folder := folders.popleft())
                for name in os.listdir(folder):
                    entries += 1
                    if not _original_of(path := os.path.join(folder, name)) or name[0] == ".":
                        continue
                    if os.path.isdir(path):
                        folders.append(path)
                        continue
                    is_cheap = entries < EAGER_ENTRIES and size < EAGER_BYTES
                    # A module that is a link would find its data beside the original.
                    if name.endswith(".py") or (is_cheap and os.path.getsize(path) <= SMALL_FILE):
                        size += os.path.getsize(path)
                        with suppress(Unprotected):
                            self.own(path)

    def _place(self, folder: str, real: str) -> list[str]:
        """Fill `folder` with links for the entries of `real`, and return their names."""
        try:
            names = [name for name in os.listdir(real) if not name.startswith(SESSION_PREFIX)]
        except PermissionError:  # as /home may be, on the way to the program's folders
            below = [os.path.relpath(x, real) for x in self.roots if is_within(x, real)]
            if not (names := list({x.split(os.sep)[0] for x in below} - {"."})):
                raise
        for name in names:
            self._link(os.path.join(folder, name), os.path.join(real, name))
        return [os.path.join(folder, name) for name in names]

    def _link(self, path: str, real: str) -> None:
        if os.path.islink(real):
            target = os.readlink(real)
            os.symlink(self.inside(target) if os.path.isabs(target) else target, path)
        elif os.path.isfile(real) or (
            os.path.isdir(real)
            and (any(is_within(x, real) for x in self.roots) or not _is_environment(real))
        ):
            os.symlink(_STAND_IN + real, path)
        else:
            os.symlink(real, path)

    def _note(self, paths: Iterable[str]) -> None:
        append(self._manifest, [(path, signature(path)) for path in paths])

    def own(self, path: str) -> None:
        """Replace a stand-in by a copy of its file, or by a folder of stand-ins."""
        if not (real := _original_of(path)):
            return
        made, spare = [path], self._manifest + ".next"
        try:
            if os.path.isdir(real):
                os.mkdir(spare)
                made += [path + name.removeprefix(spare) for name in self._place(spare, real)]
                os.unlink(path)
            else:
                shutil.copy2(real, spare)
            os.replace(spare, path)
        except OSError as error:
            remove(spare)
            raise Unprotected(real, f"it could not be copied ({error.strerror})") from None
        if real == self.outside(path):  # or else the program has moved it here
            self._note(made)

    def reach(self, path: str, follow: bool = True) -> str:
        """Return the real path of `path`, after making each stand-in on the way a copy.

        Without `follow`, the last part is left as it is. The result is outside the mirror if `path`
        is, or if a link leads out of it.
        """
        drive, rest = os.path.splitdrive(path)
        reached, parts, links = drive + os.sep, deque(rest.split(os.sep)), 0
        while parts:
            part = parts.popleft()
            if part == ".." and reached == self.base:
                continue
            step = os.path.normpath(os.path.join(reached, part))
            if parts or follow:
                if is_within(step, self.base):
                    self.own(step)
                if os.path.islink(step) and (links := links + 1) < _MOST_LINKS_FOLLOWED:
                    drive, target = os.path.splitdrive(os.readlink(step))
                    parts.extendleft(reversed(target.split(os.sep)))
                    step = drive + os.sep if target.startswith(os.sep) else reached
            reached = step
        return reached

    def own_subfolders(self, folder: str) -> None:
        """Make a listing of `folder` show folders as folders, as `os.walk` follows no link."""
        for name in os.listdir(folder):
            if os.path.isdir(path := os.path.join(folder, name)):
                with suppress(Unprotected):
                    self.own(path)

    def own_everything(self, reason: str) -> None:
        """Copy all that could be written in the program's folders, and where their links lead."""
        files, seen, size = [], set(), 0
        pending = [self.inside(root) for root in self.roots]
        while pending:
            path = pending.pop()
            if not os.access(path, os.W_OK if os.path.isfile(path) else os.R_OK):
                continue
            real = _original_of(path)
            if real and os.path.isfile(path):
                files.append(path)
                size += os.path.getsize(path)
            elif os.path.isdir(path) or os.path.islink(path):
                path = self.reach(path)
                if path not in seen and is_within(path, self.base) and os.path.isdir(path):
                    pending += [os.path.join(path, name) for name in os.listdir(path)]
                seen.add(path)
            if size > MOST_BYTES or len(files) + len(seen) > MOST_ENTRIES:
                raise Unprotected(
                    real or self.outside(path),
                    f"{reason}, whose writes cannot be seen, and the program's folders are too "
                    "large to copy. Make large inputs read-only, or work in a smaller folder",
                )
        for path in files:
            self.own(path)

    # After a trial

    def _entries(self) -> Iterator[str]:
        pending = [self.base]
        while pending:
            folder = pending.pop()
            if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
                os.chmod(folder, stat.S_IRWXU)
            for entry in list(os.scandir(folder)):
                yield entry.path
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)

    def changes(self) -> tuple[list[str], list[str]]:
        """Return the entries that a trial has made or changed, and those that it has removed."""
        known = dict(rows(self._manifest))
        changed = [path for path in self._entries() if known.pop(path, None) != signature(path)]
        return changed, list(known)

    def reset(self, paths: list[str]) -> None:
        """Make the given entries as they were. The rest, large copies too, serve the next trial."""
        if not paths:
            return
        known = dict(rows(self._manifest))
        for path in sorted(paths):
            before, real = known.pop(path, None), self.outside(path)
            # Never through a link: the program may have put one where a folder was.
            if os.path.realpath(os.path.dirname(path)) != os.path.dirname(path):
                continue
            if before and stat.S_ISDIR(before[0]):
                if os.path.islink(path) or not os.path.isdir(path):
                    remove(path)
                    os.mkdir(path)
                os.chmod(path, stat.S_IMODE(before[0]))
                known[path] = before
                continue
            remove(path)
            if before and os.path.lexists(real):
                if stat.S_ISREG(before[0]) and (before[2] <= SMALL_FILE or os.name == "nt"):
                    shutil.copy2(real, path)
                else:
                    self._link(path, real)
                known[path] = signature(path)
        os.unlink(self._manifest)
        append(self._manifest, known.items())
