"""What `fix` found, as text and as JSON."""

import json
import os
import shlex
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from npcompat._fix import thresholds
from npcompat._fix.sites import Site, kept_names
from npcompat._fix.trials import Input
from npcompat._instrument.wording import counted, printable, short_path, size

Verdict = Literal["marked", "needs nothing", "not found", "float64 failed", "changed", "unreadable"]


@dataclass(frozen=True)
class Mark:
    site: Site
    source: str
    reason: str


@dataclass(frozen=True)
class Check:
    input: Input
    searched: bool
    error: float


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    peak_bytes: int | None

    def __str__(self) -> str:
        memory = f", peak memory {size(self.peak_bytes)}" if self.peak_bytes else ""
        return f"{self.cpu_seconds:.3f} s of CPU time{memory}"


@dataclass
class Report:
    """What was not measured is None."""

    rtol: float
    verdict: Verdict = "not found"
    trials: int = 0
    stopped: Literal["limit", "interrupt"] | None = None
    details: list[str] = field(default_factory=list)  # of a verdict other than the first two
    output: str = ""  # of a float64 run that failed
    hopeless: str = ""  # the input on which the fully marked program departs
    marks: list[Mark] = field(default_factory=list)
    minimal: bool | None = None
    confirmed: bool | None = None
    checked: list[Check] = field(default_factory=list)
    unchecked: list[Input] = field(default_factory=list)
    not_compared: list[str] = field(default_factory=list)
    single_share: float | None = None
    chaotic: bool | None = None
    moved: str = ""  # an answer that float64's own rounding moves
    float64: Cost | None = None
    float32: Cost | None = None
    diff: bytes = b""
    diff_folder: Path | None = None
    applied: bool = False
    write_error: str = ""

    @property
    def status(self) -> int:
        if self.verdict in ("float64 failed", "changed", "unreadable") or self.write_error:
            return 2
        return int(self.verdict == "not found" or bool(self.unchecked))

    @property
    def error(self) -> float | None:
        return max((check.error for check in self.checked), default=None)

    @property
    def gains(self) -> bool | None:
        if not (self.float64 and self.float32):
            return None
        pairs = [
            (self.float64.cpu_seconds, self.float32.cpu_seconds, thresholds.LEAST_SECONDS_SAVED),
            (self.float64.peak_bytes, self.float32.peak_bytes, thresholds.LEAST_BYTES_SAVED),
        ]
        return any(
            old and new and old - new >= max(least, old * thresholds.LEAST_GAIN)
            for old, new, least in pairs
        )

    def as_json(self) -> str:
        same = (
            "verdict rtol error single_share gains chaotic moved minimal confirmed trials stopped"
        )
        same += " details not_compared applied write_error"
        return json.dumps(
            {name: getattr(self, name) for name in same.split()}
            | {
                "marks": [
                    {"file": x.site.file, "reason": x.reason}
                    | ({"keep": x.site.keep} if x.site.keep else {"line": x.site.comment_line})
                    for x in self.marks
                ],
                "checked": [
                    asdict(x.input) | {"searched": x.searched, "error": x.error}
                    for x in self.checked
                ],
                "unchecked": list(map(asdict, self.unchecked)),
                "float64": self.float64 and asdict(self.float64),
                "float32": self.float32 and asdict(self.float32),
                "diff": self.diff.decode(errors="surrogateescape"),
            },
            indent=2,
        )

    def as_text(self) -> str:
        lines = self._success() if self.checked else self._failure()
        return "\n".join(map(printable, lines))

    def _failure(self) -> Iterator[str]:
        if self.verdict == "changed":
            yield "Nothing is offered or written, as these changed during the search. Run it again."
        elif self.verdict == "unreadable":
            yield "A file could not be read:"
        elif self.verdict == "float64 failed":
            yield from self.output.splitlines()
            yield "There are no float64 answers to compare with:"
        elif self.hopeless:
            yield f"No marks were found: on {self.hopeless}, the program departs from float64"
            yield f"even with every statement marked (rtol {self.rtol:g})."
        elif self.confirmed is False:
            yield "No marks were found: a set that had agreed with float64 failed in a fresh run."
        else:
            yield f"No marks were verified. {self._why_stopped()}"
        yield from (f"    {line}" for detail in self.details for line in detail.splitlines())
        if self.hopeless:
            yield "Marks reach only instrumented code. If an installed package that imports"
            yield "npcompat does the work, name it with --package."
        yield from self._chaos()

    def _success(self) -> Iterator[str]:
        if self.marks:
            count = counted(len(self.marks), "mark")
            yield f"With {count}, the program agrees with float64 (rtol {self.rtol:g})."
            yield ""
        else:
            yield f"The program needs nothing: it agrees with float64 (rtol {self.rtol:g})."
        for mark in self.marks:
            place = f"{short_path(mark.site.file)}:{mark.site.line}: {mark.source}"
            yield mark.site.keep or place
            yield f"    {mark.reason}"
        yield ""
        yield f"Checked in {counted(self.trials, 'run')}, on:"
        for check in self.checked:
            unseen = "" if check.searched or not self.marks else " (not used by the search)"
            yield f"    {check.input}{unseen}: error {check.error:.2g}"
        yield from (f"    NOT checked on {given}" for given in self.unchecked)
        yield from (f"    {sentence}" for sentence in self.not_compared)
        if self.marks and all(check.searched for check in self.checked) and not self.unchecked:
            yield 'The search used every input. Check the marks on another with --also "ARGS".'
        if self.stopped or not self.minimal:
            yield self._why_stopped()
        if not self.minimal:
            yield "These are the best marks that were verified, and fewer may do."
        if not self.confirmed:
            yield "No fresh run has confirmed them." if self.marks else "Nothing was measured."
        yield ""
        yield from self._worth()
        yield from self._chaos()
        yield from self._next_steps()

    def _why_stopped(self) -> str:
        cause = "was interrupted" if self.stopped == "interrupt" else "reached --max-trials"
        return f"The search {cause} after {counted(self.trials, 'run')}."

    def _worth(self) -> Iterator[str]:
        if self.single_share is not None:
            yield f"{self.single_share:.0%} of the bytes that it computes are single."
        if self.float64 and self.float32:
            yield f"float64: {self.float64}"
            yield f"float32: {self.float32}"
        if self.gains is False:
            yield "On this input float32 gains nothing: it saves neither time nor memory."

    def _chaos(self) -> Iterator[str]:
        if self.chaotic:
            yield "The program is chaotic: changes the size of float64's own rounding move its"
            yield f"float64 answers too ({self.moved})."
            yield "Marks can only repeat one run, so judge it by its statistics (--check NAME)."
        elif self.moved:
            yield f"Rounding decides some of its answers in float64 too ({self.moved})."
            yield "Without those it may need fewer marks: name the others with --check."

    def _next_steps(self) -> Iterator[str]:
        if names := kept_names(mark.site for mark in self.marks):
            yield "Installed packages are not edited. Run the program with these options:"
            yield "    " + " ".join(f"--keep-float64 {shlex.quote(name)}" for name in names)
        if self.applied:
            yield "The marks are written. They take effect under `npcompat run`."
        elif self.write_error:
            yield f"No file was changed, as one could not be written: {self.write_error}"
        elif self.diff_folder:
            folder = os.path.relpath(self.diff_folder)
            where = "" if folder == os.curdir else f" in the folder {folder}"
            yield f"No file was changed. Use --apply, or give the diff to `git apply`{where}."
