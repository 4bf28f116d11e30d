"""The comparison of one trial's answers with float64's."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy

from npcompat._instrument.wording import counted, short_path
from npcompat._trial.answers.arrays import Numbers, as_floats
from npcompat._trial.answers.text import Text
from npcompat._trial.answers.values import Raw, Unread
from npcompat._trial.excuses import Float64Runs, Gap
from npcompat._trial.records import Line
from npcompat._trial.trial import Answer, Trial
from npcompat._types import Array

#: Gives one group of a trial's answers: what it printed, say, or the contents of one file.
Group = Callable[[Trial], dict[str, Answer]]


@dataclass(frozen=True)
class Difference:
    """An answer that is not float64's."""

    answer: str
    double: str
    single: str
    #: As a share of the answer's scale; infinite for a label, an integer or a shape.
    error: float
    #: The statement that printed, saved or plotted it.
    line: Line | None = None
    #: How many of its values differ.
    count: int = 1

    def __str__(self) -> str:
        return f"{self.answer}: {self.double} in float64 and {self.single} in float32"


@dataclass
class Judgement:
    #: In the order of the answers: printed, plotted, written.
    differences: list[Difference] = field(default_factory=list)
    #: The worst error, also if it is within the tolerance.
    error: float = 0.0
    #: How many values were compared, and where they are.
    compared: int = 0
    places: list[str] = field(default_factory=list)
    not_compared: list[str] = field(default_factory=list)
    #: The answers that are rounding noise under both policies.
    noise: list[str] = field(default_factory=list)
    #: Some answer is in a form that cannot be read, and is not the same in both runs.
    has_unread: bool = False
    #: The runs agree only with the vectors from this line given the same signs and order.
    aligned_at: Line | None = None

    @property
    def agrees(self) -> bool:
        return not self.differences

    def add(self, difference: Difference) -> None:
        self.differences.append(difference)
        self.error = max(self.error, difference.error)


class Judge:
    """The comparison of one trial's answers with the reference's."""

    def __init__(self, reference: Float64Runs, trial: Trial, rtol: float) -> None:
        self._reference, self._trial, self._rtol = reference, trial, rtol
        self.result = Judgement()

    def compare_files(self) -> None:
        ours = self._reference.trial

        def names(run: Trial) -> dict[str, Answer]:
            lists = {"the files written": sorted(run.files), "the files removed": run.removed}
            return {name: Numbers(numpy.array(paths, object)) for name, paths in lists.items()}

        before = self.result.compared
        self.compare(None, names)
        self.result.compared = before  # a name alone is no result
        for path in sorted(ours.files.keys() - ours.outcome.figures):

            def contents(run: Trial, path: str = path) -> dict[str, Answer]:
                # Names that hold the time, say, are paired in their order.
                spare = [
                    sorted(x.files.keys() - y.files.keys()) for x, y in [(ours, run), (run, ours)]
                ]
                twin = path if path in run.files else dict(zip(*spare, strict=False)).get(path)
                return run.file_answers(twin, short_path(path)) if twin else {}

            self.compare("the files that it writes", contents)

    def compare(self, place: str | None, group: Group) -> None:
        loaded: dict[int, dict[str, Answer]] = {}

        def answers(run: Trial) -> dict[str, Answer]:
            if id(run) not in loaded:
                loaded[id(run)] = group(run)
            return loaded[id(run)]

        ours, theirs = answers(self._reference.trial), answers(self._trial)
        before = self.result.compared
        with numpy.errstate(all="ignore"):
            for name in ours:
                self._compare_one(name, lambda run, name=name: answers(run).get(name))  # type: ignore[misc]
        extra = [name for name in theirs if name not in ours]
        if extra and answers(self._reference.repeat()).keys() == ours.keys():
            self.result.add(Difference(extra[0], "nothing", _summary(theirs[extra[0]]), math.inf))
        if place and self.result.compared > before and place not in self.result.places:
            self.result.places.append(place)

    def _compare_one(self, name: str, of: Callable[[Trial], Answer | None]) -> None:
        ours, theirs, result = of(self._reference.trial), of(self._trial), self.result
        if isinstance(ours, Raw) and isinstance(theirs, Raw):
            if ours == theirs:
                result.compared += 1
                return
            if pair := as_floats(ours, theirs):
                raw, dtype = of, pair[0].dtype
                ours, theirs = map(Numbers, pair)

                def of(run: Trial) -> Answer | None:
                    data = raw(run)
                    fits = isinstance(data, Raw) and len(data) == pair[0].nbytes
                    return Numbers(numpy.frombuffer(data, dtype)) if fits else None  # type: ignore[arg-type]

        if not isinstance(ours, Numbers | Text):
            what = ours if isinstance(ours, Unread) else "in no known format, and not the same"
            result.not_compared.append(f"{name}, which is {what}")
            result.has_unread = True
            return
        if not (aligned := ours.align(theirs)):
            if ours.align(of(self._reference.repeat())):
                line = ours.place(0)[1] if ours.values.size else None
                result.add(Difference(name, _summary(ours), _summary(theirs), math.inf, line))
            else:
                result.not_compared.append(f"{name}, which two float64 runs do not both give")
            return
        positions, errors, rest = ours.errors(theirs, aligned, self._rtol)
        result.error = max(result.error, float(rest))
        gap = Gap(self._reference, ours, aligned.values, of, positions)
        unrepeatable, noise = gap.excuses(numpy.asarray(aligned.exact))
        result.compared += ours.evidence(positions[unrepeatable])
        if unrepeatable.any():
            where = name + ours.place(positions[unrepeatable][0])[0]
            more = f" and {counted(unrepeatable.sum() - 1, 'more value')}" * int(
                unrepeatable.sum() > 1
            )
            result.not_compared.append(
                f"{where}{more}: a clock reading, a size, or not repeated by float64"
            )
        if noise.any():
            result.noise.append(name + ours.place(positions[noise][0])[0])
        if (counts := ~(unrepeatable | noise)).any():
            assert isinstance(theirs, Numbers | Text)
            for position, error, count in _worst(ours, positions[counts], errors[counts]):
                place, line = ours.place(position)
                texts = ours.describe(position), theirs.describe(position, ours)
                result.add(Difference(name + place, *texts, error, line, count))


def _summary(answer: Answer | None) -> str:
    if isinstance(answer, Numbers) and answer.array.dtype == object:
        return ", ".join(map(short_path, answer.values[:5])) or "none"
    return answer.summary() if isinstance(answer, Numbers | Text) else "nothing like it"


def _worst(
    ours: Numbers | Text, positions: Array, errors: Array
) -> Iterator[tuple[int, float, int]]:
    """Yield the worst position of an array, or that of each statement that printed a text."""
    members: dict[Line | None, list[int]] = {}
    for k, printer in enumerate(ours.printers(positions) if isinstance(ours, Text) else ()):
        members.setdefault(printer, []).append(k)
    for chosen in map(numpy.array, members.values()) if members else [slice(None)]:
        worst = errors[chosen].argmax()
        yield int(positions[chosen][worst]), float(errors[chosen][worst]), errors[chosen].size
