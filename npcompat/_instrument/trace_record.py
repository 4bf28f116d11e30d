"""The origins of double that a trace has found, and its report."""

import json
import linecache
import os
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import Any

from npcompat._instrument.originals import file_of
from npcompat._instrument.wording import counted, printable, short_path, size


@dataclass
class Origin:
    """An expression that made double values from operands that were not double."""

    file: str
    line: int
    column: int
    expression: str
    operands: list[str]
    dtype: str
    count: int = 0
    bytes: int = 0


class Trace:
    """The origins of double that a trace has found so far."""

    def __init__(self, spool: Path | None = None) -> None:
        self._origins: dict[tuple[object, ...], Origin] = {}
        self._spool, self._reader = spool, os.getpid()
        self._process = self._reader
        #: Whether the traced code said `numpy`, and got npcompat.
        self.replaced_numpy = False

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_origins": {}}

    @property
    def origins(self) -> list[Origin]:
        """The origins, those that made the most bytes first."""
        merged: dict[tuple[object, ...], Origin] = {}
        rows = [asdict(origin) for origin in list(self._origins.values())]
        for file in self._spool.glob("*.json") if self._spool else ():
            rows += json.loads(file.read_bytes())
        for row in rows:
            found = Origin(**row)
            origin = merged.setdefault(
                (found.file, found.line, found.column, found.expression), found
            )
            if origin is not found:
                origin.count += found.count
                origin.bytes += found.bytes
        return sorted(merged.values(), key=lambda x: (-x.bytes, x.file, x.line, x.column))

    def __repr__(self) -> str:
        origins = self.origins
        if not origins:
            return "No origin of float64 was found."
        lines = [f"float64 comes from {counted(len(origins), 'place')}, the largest first:"]
        for origin in origins:
            lines += [
                "",
                f"{short_path(origin.file)}:{origin.line}: {printable(origin.expression)}",
                f"    ({', '.join(origin.operands)}) -> {origin.dtype}, "
                f"{counted(origin.count, 'time')}, {size(origin.bytes)}",
            ]
        return "\n".join(lines)

    def add(self, frame: FrameType, operands: list[str], doubles: list[Any]) -> None:
        if self._process != os.getpid():
            self._process, self._origins = os.getpid(), {}
        code = frame.f_code
        key = (
            file_of(code),
            code.co_firstlineno,
            code.co_qualname,
            frame.f_lineno,
            frame.f_lasti,
        )
        if key not in self._origins:
            self._origins[key] = Origin(*_position(frame), operands, doubles[0].dtype.name)
        self._origins[key].count += 1
        self._origins[key].bytes += sum(value.nbytes for value in doubles)
        if self._spool and self._process != self._reader:
            # A pool kills its workers without notice, so each keeps its file up to date.
            draft = self._spool / str(self._process)
            draft.write_text(json.dumps([asdict(origin) for origin in self._origins.values()]))
            draft.replace(draft.with_suffix(".json"))


def _position(frame: FrameType) -> tuple[str, int, int, str]:
    """Return the file, line, column and text of the expression that `frame` is evaluating."""
    file = file_of(frame.f_code)
    first, last, start, end = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    first = first or frame.f_lineno
    lines = [
        linecache.getline(file, number, frame.f_globals).encode()
        for number in range(first, (last or first) + 1)
    ]
    lines[-1] = lines[-1][:end]  # columns count bytes of UTF-8
    lines[0] = lines[0][start:]
    return (
        file,
        first,
        start or 0,
        " ".join(line.decode(errors="replace").strip() for line in lines),
    )
