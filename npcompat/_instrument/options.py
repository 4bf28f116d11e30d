"""Which modules are instrumented, and what in them is kept in double."""

import ast
import functools
import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from npcompat._ownership import is_installed

NEVER_INSTRUMENTED = ("numpy", "npcompat")

#: Takes a module's tree, its source and its file's name, and changes the tree.
Pass = Callable[[ast.Module, bytes, str], None]


class ForFile(NamedTuple):
    """All that the options say about one file."""

    lines: tuple[int, ...]
    functions: tuple[str, ...]
    marks_all: bool
    #: The file is loaded only for what is kept in double, and the rest of it stays as it is.
    only_marked: bool


@dataclass(frozen=True)
class Options:
    packages: tuple[str, ...] = ()
    own_modules: bool = False
    #: `MODULE` or `MODULE:FUNCTION`, to be kept in double.
    keep: tuple[str, ...] = ()
    #: Lines to treat as if they had the mark, by file.
    marks: Mapping[str, Collection[int]] = field(default_factory=dict)
    mark_all: bool = False
    traces: bool = False
    #: float64 stays on, so operators and calls need rewriting only in files that switch it.
    stays_on: bool = False
    #: Runs before the rewriter. Its output is cached only if `extra_key` identifies it.
    extra_pass: Pass | None = None
    extra_key: str = ""
    #: Where to write cached code, if not beside the sources.
    cache_folder: str | None = None

    def joined(self, others: list["Options"]) -> "Options":
        """Return these options, instrumenting and keeping what the others do too."""
        every = [*others, self]
        return (
            replace(
                self,
                packages=sum((x.packages for x in every), ()),
                own_modules=any(x.own_modules for x in every),
                keep=sum((x.keep for x in every), ()),
            )
            if others
            else self
        )

    def names(self, module: str) -> bool:
        return any(_contains(package, module) for package in self.packages)

    def keeps(self, module: str) -> list[str]:
        """Return the functions to keep in `module`, with "" for all of it."""
        return [
            function
            for name, _, function in (each.partition(":") for each in self.keep)
            if (name == module if function else _contains(name, module))
        ]

    def covers(self, module: str, path: str) -> bool:
        if module.partition(".")[0] in NEVER_INSTRUMENTED and is_installed(path):
            return False
        return bool(self.keeps(module)) or self._covers_whole(module, path)

    def _covers_whole(self, module: str, path: str) -> bool:
        return self.names(module) or (self.own_modules and not is_installed(path))

    def for_file(self, module: str, path: str) -> ForFile:
        kept = self.keeps(module)
        lines = self._marks.get(os.path.realpath(path), ()) if self.marks else ()
        only_marked = bool(kept) and not self._covers_whole(module, path)
        return ForFile(lines, tuple(sorted(kept)), self.mark_all or "" in kept, only_marked)

    @functools.cached_property
    def _marks(self) -> dict[str, tuple[int, ...]]:
        return {os.path.realpath(path): tuple(sorted(x)) for path, x in self.marks.items()}


def _contains(package: str, module: str) -> bool:
    return f"{module}.".startswith(f"{package}.")
