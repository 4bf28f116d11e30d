"""A finished trial, and its answers."""

import locale
import operator
import re
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy

from npcompat._trial import sources, thresholds
from npcompat._trial.answers import files
from npcompat._trial.answers.arrays import Numbers, magnitudes
from npcompat._trial.answers.text import Text, sorted_by_value
from npcompat._trial.answers.values import Leaf, Pixels, Raw, Unread, leaves, stored
from npcompat._trial.records import Line, Outcome, Setup

Answer = Numbers | Text | Raw | Unread

STREAMS = {"stdout": "output", "stderr": "error output"}
_WARNING = re.compile(r"(?m)^(.*):(\d+): \w*Warning: (.*)\n(?:(?:.*\n){0,8}?  \S.*\n)?")
_OUTPUT_KEPT = 1 << 13


class Work(NamedTuple):
    """The bytes of floats that a statement made, estimated from samples, and how often it ran."""

    single: float = 0
    double: float = 0
    runs: int = 0


class Trial:
    def __init__(self, setup: Setup, outcome: Outcome, folder: Path, base: str) -> None:
        self.setup, self.outcome, self._folder, self._base = setup, outcome, folder, base
        self.failure, self.used_default_seed = outcome.failure, outcome.used_default_seed
        self.seconds, self.cpu_seconds = outcome.seconds, outcome.cpu_seconds
        self.peak_bytes = outcome.peak_bytes
        #: Where each file that the program wrote is kept, by its real path; and what it removed.
        self.files: dict[str, Path] = {}
        self.removed: list[str] = []

    def discard(self) -> None:
        """Free the disk and the memory that the answers take."""
        vars(self).update(output=self.output, warnings=self.warnings)  # small, and still wanted
        shutil.rmtree(self._folder, ignore_errors=True)
        for name in ("emitted", "variables"):
            vars(self).pop(name, None)

    def _stream(self, name: str) -> str:
        data = (self._folder / name).read_bytes()
        return data.decode(locale.getpreferredencoding(False), "replace").replace("\r\n", "\n")

    @cached_property
    def output(self) -> str:
        """The end of what it printed."""
        text = "".join(self._stream(name)[-_OUTPUT_KEPT:] for name in STREAMS)
        return text.replace(self._base, "")

    @cached_property
    def warnings(self) -> set[tuple[Line, str]]:
        found = _WARNING.findall(self._stream("stderr").replace(self._base, ""))
        return {((file, int(line)), message) for file, line, message in found}

    @cached_property
    def work(self) -> dict[Line, Work]:
        """For each statement, in the order in which they first ran; those of workers last."""
        found: dict[Line, Work] = {}
        for site, history in self.outcome.histories.items():
            single, double, runs = found.get(site[:2], Work())
            times = history.count / history.samples[-1].number if history.samples else 0
            single, double = single + times * history.single, double + times * history.double
            found[site[:2]] = Work(single, double, max(runs, history.count))
        for line, *more in self.outcome.in_workers:
            found[line] = Work(*map(operator.add, found.get(line, Work()), more))
        return found

    @property
    def single_share(self) -> float | None:
        single = sum(work.single for work in self.work.values())
        total = single + sum(work.double for work in self.work.values())
        return single / total if total else None

    @cached_property
    def largest(self) -> float:
        """The largest magnitude in the samples of its statements, and at least 1."""
        samples = (x for history in self.outcome.histories.values() for x in history.samples[:1])
        return max([1, *(magnitudes(y.elements).max(initial=0) for x in samples for y in x.parts)])

    # Answers

    def _answer(self, leaf: Leaf, line: Line | None, is_file: bool = False) -> Answer:
        if isinstance(leaf, Raw | Unread):
            return leaf
        if isinstance(leaf, Pixels):
            step = thresholds.PIXEL_STEP * magnitudes(leaf.levels.ravel()).max(initial=0)
            return Numbers(leaf.levels, line, step if leaf.levels.ndim > 1 else 1)
        if not isinstance(leaf, str) and leaf.dtype.kind in "UST":
            leaf = "\n".join(map(str, leaf.flat))
        if isinstance(leaf, str):
            return Text(leaf.replace(self._base, "").splitlines(), lambda _: line, is_file)
        return Numbers(leaf, line)

    def _printed(self, stream: str) -> Text:
        text, printers = self._stream(stream), self.outcome.printers
        if stream == "stderr":  # neither warnings nor progress bars are answers
            text = re.sub(r"(?m)^.*\r.*\n?", "", _WARNING.sub("", text))
        lines = text.replace(self._base, "").removesuffix("\n").split("\n") if text else []
        if self.outcome.had_workers:  # whose lines come in no fixed order
            unordered = {
                x
                for x in lines
                if x not in printers or sources.source_of(printers[x][0]).is_unordered
            }
            last = sorted_by_value([x for x in lines if x in unordered])
            lines = [x for x in lines if x not in unordered] + last
        return Text(lines, printers.get, is_banner=sources.is_banner)

    def _stored(self, name: str, prefix: str) -> Iterator[tuple[str, Answer]]:
        for part, leaf, line in stored(self._folder / name):
            line = line and (line[0].replace(self._base, ""), line[1])
            is_logarithmic = part.partition(", argument")[0] in self.outcome.logarithmic
            if is_logarithmic and isinstance(leaf, numpy.ndarray) and leaf.dtype.kind == "f":
                yield prefix + part, Numbers(leaf, line, shares_scale=False)
            else:
                yield prefix + part, self._answer(leaf, line)

    @cached_property
    def emitted(self) -> dict[str, Answer]:
        """What it printed and plotted."""
        found: dict[str, Answer] = {title: self._printed(x) for x, title in STREAMS.items()}
        return found | dict(self._stored("plots", "plot: "))

    @cached_property
    def variables(self) -> dict[str, Answer]:
        return dict(self._stored("variables", "variable "))

    def results(self, reference: "Trial") -> dict[str, Answer]:
        """Return the final variables, less those that hold clock readings, sizes or limits."""
        files = {site.file for site in reference.outcome.histories}
        idle = {f"variable {name}" for file in files for name in sources.incidental_names(file)}
        return {k: x for k, x in self.variables.items() if k.partition(" in ")[0] not in idle}

    def file_answers(self, path: str, name: str) -> dict[str, Answer]:
        """Return the contents of the file at `path`, in parts whose names start with `name`."""
        line = self.outcome.writers.get(path)
        found = leaves(name, files.read(self.files[path], path))
        return {part: self._answer(leaf, line, is_file=True) for part, leaf in found}
