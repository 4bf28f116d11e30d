"""Telling the user's own source files from those of installed libraries."""

import csv
import functools
import site
import sysconfig
from pathlib import Path

_OWN_FOLDER = Path(__file__).resolve().parent


def _library_folders() -> tuple[Path, ...]:
    paths = sysconfig.get_paths()
    folders = [paths[name] for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    # On Windows the list of site folders begins with the environment's root.
    folders += [*site.getsitepackages()[-1:], site.getusersitepackages()]
    return (*(Path(folder).resolve() for folder in folders), _OWN_FOLDER)


# Found now, as finding them imports modules, which the import hook would ask about in turn.
_LIBRARY_FOLDERS = _library_folders()


@functools.lru_cache(maxsize=1024)
def _installed_in(folder: Path) -> frozenset[str]:
    """Return the names that an installer put in `folder`, as `pip install --target` does."""
    names: set[str] = set()
    for record in folder.glob("*.dist-info/RECORD"):
        with record.open(encoding="utf-8", errors="replace", newline="") as rows:
            names.update(row[0].partition("/")[0] for row in csv.reader(rows) if row)
    return frozenset(names)


@functools.lru_cache(maxsize=4096)
def is_installed(filename: str) -> bool:
    """Return whether a file belongs to Python itself or to an installed library."""
    # Installers may link to their files, and users to their projects, so either path counts.
    for path in {Path(filename).absolute(), Path(filename).resolve()}:
        if any(path.is_relative_to(folder) for folder in _LIBRARY_FOLDERS):
            return True
        if not {"site-packages", "dist-packages"}.isdisjoint(path.parts):
            return True
        if any(part.name in _installed_in(part.parent) for part in (path, *path.parents[:-1])):
            return True
    return False
