"""Undoing what Python writes outside the mirror: each entry is saved before its first change."""

import os
import shutil
import stat
import zlib
from contextlib import suppress
from typing import Any

from .mirror import signature
from .storage import Unprotected, append, copy_into, remove, rows

BUSY = "another trial is writing it"


class Journal:
    def __init__(self, folder: str) -> None:
        self._folder = os.path.join(folder, "saved")
        self._log = os.path.join(self._folder, "index")
        # Beside the session's folder, where other sessions look too.
        self._claims = os.path.dirname(os.path.dirname(folder))
        # The paths at which there was nothing, as far as the log has been read.
        self._new: set[str] = set()
        self._read = 0

    def _claim_of(self, path: str) -> str:
        name = os.fsencode(path)
        digest = f"{zlib.crc32(name):08x}{zlib.crc32(name[::-1]):08x}"
        return os.path.join(self._claims, f"npcompat-claim-{digest}")

    def _holder(self, path: str) -> str | None:
        with suppress(FileNotFoundError), open(self._claim_of(path), "rb") as file:
            return os.fsdecode(file.read())
        return None

    def _is_in_new_folder(self, path: str) -> bool:
        self._new.update(row["path"] for row in self._unread_rows() if "mode" not in row)
        while (above := os.path.dirname(path)) != path and above not in self._new:
            path = above
        return above in self._new

    def _unread_rows(self) -> list[dict[str, Any]]:
        found = rows(self._log, self._read)
        self._read = os.path.getsize(self._log) if found else self._read
        return found

    def save(self, path: str, whole_tree: bool = False) -> None:
        """Record the entry at `path`, or that there is none. The caller holds the trial's lock."""
        if self._is_in_new_folder(path):
            return  # it goes with the folder
        try:
            if (holder := self._holder(path)) != self._folder:
                if holder and not os.path.exists(holder):
                    os.unlink(self._claim_of(path))
                self._save(path)
            if whole_tree and os.path.isdir(path) and not os.path.islink(path):
                for name in os.listdir(path):
                    self.save(os.path.join(path, name), whole_tree)
        except FileExistsError:
            # It would take our changes for the original, or we would take its.
            raise Unprotected(path, f"{BUSY}, and keeps the original in {holder}") from None
        except OSError as error:
            raise Unprotected(path, f"it could not be saved ({error.strerror})") from None

    def _save(self, path: str) -> None:
        os.makedirs(self._folder, exist_ok=True)
        with open(self._claim_of(path), "xb") as file:
            file.write(os.fsencode(self._folder))
        try:
            row: dict[str, object] = {"path": path}
            if os.path.lexists(path):
                found = os.lstat(path)
                row |= {"signature": signature(path), "mode": found.st_mode}
                row |= {"owner": (found.st_uid, found.st_gid)}
                row |= {"times": (found.st_atime_ns, found.st_mtime_ns)}
                if stat.S_ISREG(found.st_mode) and found.st_nlink > 1:
                    row["shared"] = f"{found.st_dev}:{found.st_ino}"
                if stat.S_ISLNK(found.st_mode):
                    row["target"] = os.readlink(path)
                elif stat.S_ISREG(found.st_mode):
                    copy = os.path.join(self._folder, os.path.basename(self._claim_of(path)))
                    row["copy"] = shutil.copy2(path, copy)
                elif not stat.S_ISDIR(found.st_mode):
                    raise Unprotected(path, "it is neither a file nor a folder")
            append(self._log, [row])
        except BaseException:
            os.unlink(self._claim_of(path))
            raise

    def changes(self) -> tuple[list[str], list[str]]:
        """Return the entries that a trial has made or changed, and those that it has removed."""
        changed, removed = [], []
        for row in rows(self._log):
            if not os.path.lexists(path := row["path"]):
                removed += [path] * ("mode" in row)
            elif signature(path) != row.get("signature"):
                changed.append(path)
                if "mode" not in row and not os.path.islink(path):
                    changed += [os.path.join(x, y) for x, _, names in os.walk(path) for y in names]
        return list(dict.fromkeys(changed)), removed

    def undo(self) -> None:
        """Put everything back. If that is interrupted, it can be done again."""
        saved = {row["path"]: row for row in rows(self._log)}
        first: dict[str, dict[str, Any]] = {}
        for path, row in saved.items():
            if "shared" in row:  # it may have been changed under another name before it was saved
                saved[path] = first.setdefault(row["shared"], row) | {"path": path}
        failures = []
        folders: set[str] = set()
        for path in sorted(saved):  # a folder comes before what is in it
            above = os.path.dirname(path)
            while above not in saved and above != os.path.dirname(above):
                above = os.path.dirname(above)
            if above in saved and above not in folders:
                continue  # it came with something that the program made or moved here
            try:
                if _restore(saved[path]):
                    folders.add(path)
            except OSError as error:
                failures.append(f"{path} ({error.strerror})")
        for path in sorted(folders, reverse=True):
            _restore_attributes(saved[path])
        if failures:
            raise OSError(f"could not restore {', '.join(failures)}; see {self._log}")
        claims = [self._claim_of(path) for path in saved if self._holder(path) == self._folder]
        remove(self._log)
        for path in (*claims, self._folder):
            remove(path)


def _restore(row: dict[str, Any]) -> bool:
    """Restore one entry, and return whether it is a folder."""
    path, mode = row["path"], row.get("mode", 0)
    now = signature(path) if os.path.lexists(path) else None
    if stat.S_ISDIR(mode):
        if not now or not stat.S_ISDIR(now[0]):
            remove(path)
            os.mkdir(path)
        elif now[0] != mode:
            os.chmod(path, stat.S_IRWXU)
        return True
    if now == row.get("signature"):
        return False
    # Another file under the same name may have other names too, and must not be written.
    if not (now and "copy" in row and now[1:2] == row["signature"][1:2] and stat.S_ISREG(now[0])):
        remove(path)
    if "target" in row:
        os.symlink(row["target"], path)
    elif "copy" in row:
        copy_into(row["copy"], path)
        with suppress(PermissionError):
            shutil.copystat(row["copy"], path)  # for extended attributes
        _restore_attributes(row)
    return False


def _restore_attributes(row: dict[str, Any]) -> None:
    with suppress(PermissionError, AttributeError):  # only root can give a file away
        os.chown(row["path"], *row["owner"])
    with suppress(PermissionError):
        os.chmod(row["path"], stat.S_IMODE(row["mode"]))
        os.utime(row["path"], ns=tuple(row["times"]))
