"""Telling the user's own source files from those of installed libraries.

Every module that a program imports is asked about, so the usual answer takes only string work.
"""

import csv
import functools
import os
import site
import sysconfig

_SITE_FOLDERS = frozenset({"site-packages", "dist-packages"})


def _library_folders() -> tuple[str, ...]:
    paths = sysconfig.get_paths()
    folders = [paths[name] for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    # On Windows the list of site folders begins with the environment's root.
    folders += [*site.getsitepackages()[-1:], site.getusersitepackages(), os.path.dirname(__file__)]
    spellings = {*map(os.path.abspath, folders), *map(os.path.realpath, folders)}
    return tuple(os.path.join(os.path.normcase(folder), "") for folder in spellings)


# Found now, as finding them imports modules, which the import hook would ask about in turn.
_LIBRARY_FOLDERS = _library_folders()


@functools.lru_cache(maxsize=1024)
def _installed_in(folder: str) -> frozenset[str]:
    """Return the names that an installer put in `folder`, as `pip install --target` does."""
    names: set[str] = set()
    try:
        for entry in os.listdir(folder):
            record = os.path.join(folder, entry, "RECORD")
            if entry.endswith(".dist-info") and os.path.isfile(record):
                with open(record, encoding="utf-8", errors="replace", newline="") as rows:
                    names.update(row[0].partition("/")[0] for row in csv.reader(rows) if row)
    except OSError:  # not a folder that we may read, so nothing shows that it holds libraries
        pass
    return frozenset(names)


def _is_in_library(path: str) -> bool:
    if os.path.normcase(path).startswith(_LIBRARY_FOLDERS):
        return True
    folder, name = os.path.split(path)
    while name:
        if name in _SITE_FOLDERS or name in _installed_in(folder):
            return True
        folder, name = os.path.split(folder)
    return False


@functools.lru_cache(maxsize=4096)
def is_installed(filename: str) -> bool:
    """Return whether a file belongs to Python itself or to an installed library."""
    # Installers may link to their files, and users to their projects, so either path counts.
    return _is_in_library(os.path.abspath(filename)) or _is_in_library(os.path.realpath(filename))
