"""Where a program can be marked, what a mark there costs, and the sources with marks added."""

import ast
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from npcompat._fix import thresholds
from npcompat._fix.patches import Change, changed_files
from npcompat._instrument.marks import MARK, Statement, definitions, statements
from npcompat._ownership import is_installed

#: The bytes of floats that each statement made, by its file and first line.
Made = Mapping[tuple[str, int], float]


@dataclass(frozen=True, order=True)
class Site:
    """A statement of the user's, or a function or module of an installed package."""

    file: str
    line: int = 0  # the statement's first
    comment_line: int = 0
    keep: str = ""  # for installed code, its name for --keep-float64


class Sources:
    """A program's files, each as it was when first asked for."""

    def __init__(self, packages: Collection[str]) -> None:
        self._packages = packages
        self._started = time.time()
        self._bytes: dict[Path, bytes] = {}
        self._statements: dict[str, list[Statement]] = {}
        self._changed_unread: list[Path] = []

    def read(self, files: Iterable[str]) -> None:
        for file in set(files) - self._statements.keys():
            path = Path(file)
            self._statements[file] = []
            if not path.is_file():  # the program wrote it, and its trial is undone
                continue
            self._bytes[path] = path.read_bytes()
            if self._started < path.stat().st_mtime <= time.time():
                self._changed_unread.append(path)
            else:
                self._statements[file] = statements(self._bytes[path], file)

    def changed(self) -> list[Path]:
        return sorted({*self._changed_unread, *changed_files(self._bytes)})

    def costs(self, made: Made, everywhere: bool = False) -> dict[Site, float]:
        """Return the bytes that a mark keeps in double, for each statement that was seen to run.

        With `everywhere`, add the other statements, and the definitions, whose defaults no other
        mark reaches. Their cost is unknown, so they count as the costliest.
        """
        costs: dict[Site, float] = defaultdict(float)
        unknown = sum(made.values()) + 1
        for file in dict.fromkeys(file for file, _ in made):
            module = _module_name(file, self._packages) if is_installed(file) else ""
            for statement in self._statements[file]:
                cost = made.get((file, statement.first))
                is_broad = statement.defines or bool(module and not statement.function)
                if statement.marked or ((cost is None or is_broad) and not everywhere):
                    continue
                if module:
                    site = Site(file, keep=f"{module}:{statement.function}".rstrip(":"))
                else:
                    site = Site(file, statement.first, statement.places[0])
                if is_broad:
                    costs[site] = unknown**2
                else:
                    costs[site] += unknown if cost is None else cost
        return costs

    def merged(
        self, marks: Collection[Site], single: Mapping[Site, float], spare: float
    ) -> set[Site]:
        """Put one mark on a definition for many in it, while that turns `spare` bytes double.

        `single` has the bytes that are single under `marks`.
        """
        merged = set(marks)
        for file in sorted(comment_lines(marks)):
            headers = {x.first: Site(file, x.first, x.places[0]) for x in self._statements[file]}
            found = definitions(ast.parse(self._bytes[Path(file)]))
            for definition in sorted(found, key=lambda x: x.last - x.first):
                span = range(definition.first, definition.last + 1)
                inside = {x for x in (*single, *merged) if x.file == file and x.line in span}
                added = sum(single.get(site, 0) for site in inside)
                if len(inside & merged) >= thresholds.MARKS_TO_MERGE and added <= spare:
                    merged, spare = merged - inside | {headers[definition.header]}, spare - added
        return merged

    def text(self, site: Site) -> str:
        return decode_source(self._bytes[Path(site.file)]).split("\n")[site.line - 1].strip()

    def changes(self, marks: Collection[Site]) -> list[Change]:
        changes = []
        for file, lines in sorted(comment_lines(marks).items()):
            source = self._bytes[Path(file)]
            changes.append(Change(Path(file), source, with_marks(source, lines)))
        return changes


def comment_lines(marks: Iterable[Site]) -> dict[str, set[int]]:
    lines = defaultdict(set)
    for site in marks:
        if not site.keep:
            lines[site.file].add(site.comment_line)
    return dict(lines)


def kept_names(marks: Iterable[Site]) -> tuple[str, ...]:
    return tuple(sorted(site.keep for site in marks if site.keep))


def with_marks(source: bytes, numbers: Iterable[int]) -> bytes:
    """Return `source` with a mark at the end of these lines. A mark is ASCII in any encoding."""
    lines = source.splitlines(keepends=True)  # unlike text, bytes split only where Python does
    for number in numbers:
        text = lines[number - 1].rstrip(b"\r\n")
        lines[number - 1] = text + f"  {MARK}".encode() + lines[number - 1][len(text) :]
    return b"".join(lines)


def _module_name(file: str, packages: Collection[str]) -> str:
    """Return the name under which an installed file runs: in one of `packages`, or as a script."""
    path = Path(file).with_suffix("")
    tops = {name.partition(".")[0] for name in packages}
    for top in (path, *path.parents):
        if top.name in tops and not (top.parent / "__init__.py").exists():
            return ".".join(path.relative_to(top.parent).parts).removesuffix(".__init__")
    return "__main__"
