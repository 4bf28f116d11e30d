"""The float64 run of one input, and the judging of other trials against it."""

import math
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy

from npcompat._instrument import NOTHING_INSTRUMENTED
from npcompat._instrument.wording import counted, short_path
from npcompat._trial import sources, thresholds
from npcompat._trial.answers.arrays import MISSING, Numbers, as_floats, gaps, magnitudes
from npcompat._trial.answers.text import Text
from npcompat._trial.answers.values import Raw, Unread
from npcompat._trial.lab import Lab
from npcompat._trial.records import Failure, Line, NoVerdict, Setup
from npcompat._trial.trial import Answer, Trial
from npcompat._types import Array

#: Gives one group of a trial's answers: what it printed, say, or the contents of one file.
Group = Callable[[Trial], dict[str, Answer]]

_FAILS = "the float64 run fails"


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


class Reference:
    def __init__(self, lab: Lab, setup: Setup | None = None) -> None:
        self._lab, self._setup = lab, replace(setup or Setup(), allow_float64=True)
        self.trial = lab.run(self._setup)
        if failure := self.trial.failure:
            raise NoVerdict(_FAILS, failure, self.trial.output)
        if not self.trial.outcome.instrumented:
            raise NoVerdict("nothing would run in float32", Failure(NOTHING_INSTRUMENTED))
        for name in lab.checks:
            start = f"variable {name}"
            ends = {x.removeprefix(start)[:1] for x in self.trial.variables if x.startswith(start)}
            if ends.isdisjoint(["", " ", ".", "["]):
                message = f"the program ends with no variable {name} that holds numbers or text"
                raise NoVerdict("there is nothing to check", Failure(message))
        self._further: dict[str, Any] = {}
        self._lock = threading.RLock()

    def run(self, **changes: Any) -> Trial:
        """Make a float32 trial on the same input, with as much patience as float64 suggests."""
        patience = thresholds.PATIENCE_SECONDS + thresholds.PATIENCE_FACTOR * self.trial.seconds
        passes = max((x.count for x in self.trial.outcome.histories.values()), default=0)
        defaults: dict[str, Any] = {
            "allow_float64": False,
            "patience": patience,
            "limit": thresholds.STUCK_FACTOR * patience,
            "most_passes": thresholds.ENDLESS_PASSES_FACTOR * passes,
        }
        return self._lab.run(replace(self._setup, **defaults | changes))

    # Further float64 runs, each made once, when it is first needed

    def _once(self, name: str, make: Callable[[], Any]) -> Any:
        with self._lock:
            if name not in self._further:
                self._further[name] = make()
            return self._further[name]

    def _again(self, **changes: Any) -> Trial:
        return self.run(allow_float64=True, records=False, shows_output=False, **changes)

    def repeat(self) -> Trial:
        """Return a second run, whose clocks are wrong if the program can bear that."""

        def make() -> Trial:
            for skews_clocks in (True, False):
                if not (failure := (trial := self._again(skews_clocks=skews_clocks)).failure):
                    return trial
            assert failure
            failure = failure._replace(message=f"when it is run again: {failure.message}")
            raise NoVerdict(_FAILS, failure, trial.output)

        trial: Trial = self._once("repeat", make)
        return trial

    def jittered(self) -> Trial:
        trial: Trial = self._once("jittered", lambda: self._again(jitter=True))
        return trial

    def _with(self, trial: Trial, name: str) -> tuple["Reference", Trial]:
        """Return a reference and a trial like these, with one more setting switched on."""
        changes: dict[str, Any] = {name: True, "shows_output": False}
        reference = self._once(name, lambda: Reference(self._lab, replace(self._setup, **changes)))
        return reference, self._lab.run(replace(trial.setup, **changes))

    # Judging

    def chaos(self, rtol: float) -> Judgement:
        """Judge a float64 run whose results were moved by a few roundings."""
        return self.judge(self.jittered(), rtol)

    def judge(self, trial: Trial, rtol: float) -> Judgement:
        judgement = self._judge(trial, rtol)
        vectors = self.trial.outcome.decomposition
        if judgement.agrees or trial.failure or not vectors or self._setup.aligns_vectors:
            return judgement
        try:
            reference, aligned = self._with(trial, "aligns_vectors")
        except NoVerdict:  # the program counts on the signs that it got
            return judgement
        second = reference.judge(aligned, rtol)
        if second.agrees:
            return replace(second, aligned_at=vectors)
        # The record of lines is better without the arbitrary differences.
        self._further["explained"] = trial, reference.trial, aligned
        return judgement

    def recorded(self, trial: Trial) -> tuple[Trial, Trial]:
        """Return the two runs whose records best explain how `trial` was judged."""
        judged, double, single = self._further.get("explained", (None, None, None))
        return (double, single) if judged is trial else (self.trial, trial)

    def _judge(self, trial: Trial, rtol: float) -> Judgement:
        judge = _Judge(self, trial, rtol)
        result = judge.result
        if failure := trial.failure:
            if not trial.setup.allow_float64 and not failure.endless:
                self.repeat()  # or float32 would be blamed for a program that fails by chance
            line = (failure.file, failure.line) if failure.file and failure.line else None
            result.add(Difference("exit status", "success", failure.message, math.inf, line))
            return result
        if not self._lab.checks:
            judge.compare("what it prints and plots", lambda run: run.emitted)
            judge.compare_files()
            result.not_compared += self.trial.outcome.unseen
            is_enough = result.compared and not result.has_unread and not self.trial.outcome.unseen
            if is_enough or result.differences:
                return result
        if not (self.trial.outcome.has_variables and trial.outcome.has_variables):
            reference, trial = self._with(trial, "needs_variables")
            return reference._judge(trial, rtol)
        checks = self._lab.checks
        place = ", ".join(checks) or "its final variables"
        judge.compare(place, lambda run: run.variables if checks else run.results(self.trial))
        if result.agrees and not result.compared:
            reasons = "".join(f"; not compared: {reason}" for reason in result.not_compared[:3])
            message = "the program prints, saves, plots and keeps no result that float64 repeats"
            raise NoVerdict("there is nothing to compare", Failure(message + reasons))
        return result


class _Judge:
    """The comparison of one trial's answers with the reference's."""

    def __init__(self, reference: Reference, trial: Trial, rtol: float) -> None:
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
        gap = _Gap(self._reference, ours, aligned.values, of, positions)
        unrepeatable, noise = gap.excuses(numpy.asarray(aligned.exact))
        result.compared += ours.evidence(positions[unrepeatable])
        if unrepeatable.any():
            where = name + ours.place(positions[unrepeatable][0])[0]
            more = f" and {counted(unrepeatable.sum() - 1, 'more value')}" * int(
                unrepeatable.sum() > 1
            )
            result.not_compared.append(
                f"{where}{more}: a clock reading, or not repeated by float64"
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


class _Gap:
    """The values of one answer that are too far from float64's, and what may excuse them."""

    def __init__(
        self,
        reference: Reference,
        ours: Numbers | Text,
        theirs: Array,
        of: Callable[[Trial], Answer | None],
        positions: Array,
    ) -> None:
        self._reference, self._ours, self._theirs, self._of = reference, ours, theirs, of
        self._at = positions

    def excuses(self, exact: Array) -> tuple[Array, Array]:
        """Return which values float64 does not repeat, and which are noise."""
        unrepeatable, noise = self._readings(), numpy.zeros(self._at.size, bool)
        if unrepeatable.all():
            return unrepeatable, noise
        is_float = ~(exact[self._at] if exact.ndim else numpy.full(self._at.size, exact))
        maybe_noise = is_float & self._looks_like_noise() if is_float.any() else is_float
        # Each question costs a run, so the likelier goes first.
        jitter_first = (maybe_noise | unrepeatable).all()
        if jitter_first:
            noise = maybe_noise & self._is_noise()
        if not (unrepeatable | noise).all():
            unrepeatable |= ~noise & self._moves_by_itself(is_float)
        if not jitter_first and (maybe_noise & ~unrepeatable).any():
            noise = maybe_noise & self._is_noise()
        return unrepeatable, noise & ~unrepeatable

    def _readings(self) -> Array:
        """Return the numbers that the source shows to be readings of clocks or of sizes."""
        if not isinstance(self._ours, Text):
            return numpy.zeros(self._at.size, bool)
        printers = self._ours.printers(self._at)
        only = {x for x in set(printers) if x and sources.prints_only_readings(x)}
        some = {x for x in set(printers) if x and sources.prints_a_size(x)}
        ratios = self._ours.values[self._at] / self._theirs[self._at]
        is_halved = (thresholds.BYTE_RATIOS[0] < ratios) & (ratios < thresholds.BYTE_RATIOS[1])
        is_there = self._theirs[self._at] != MISSING
        found: Array = numpy.array([x in only for x in printers], bool) & is_there
        found |= numpy.array([x in some for x in printers], bool) & is_halved
        return found

    def _moves_by_itself(self, is_float: Array) -> Array:
        again = self._ours.align(self._of(self._reference.repeat()))
        if again is None:
            return numpy.ones(self._at.size, bool)
        ours, others = self._ours.values[self._at], again.values[self._at]
        moves: Array = ours != others
        if is_float.any():
            scales = self._ours.pooled(self._ours.values, self._at)
            stirs = gaps(ours, others) > thresholds.REPEATS_WITHIN * scales
            # No clock makes a NaN.
            is_lost = numpy.isfinite(others) & ~numpy.isfinite(self._theirs[self._at])
            moves = numpy.where(is_float, stirs & ~(is_lost & numpy.isfinite(ours)), moves)
        return moves

    def _sizes(self) -> tuple[Array, Array]:
        double, single = (self._ours.pooled(x, self._at) for x in (self._ours.values, self._theirs))
        return double, single

    def _looks_like_noise(self) -> Array:
        double, single = self._sizes()
        is_tiny = numpy.maximum(double, single) < thresholds.TINY_NOISE
        is_finite = gaps(self._ours.values[self._at], self._theirs[self._at]) < MISSING / 2
        found: Array = (single >= thresholds.NOISE_GROWTH * double) | (single == 0) | is_tiny
        return found & is_finite

    def _is_noise(self) -> Array:
        """Return the values that roundings decide in float64, and that stay small in float32."""
        trial = self._reference.jittered()
        jittered = None if trial.failure else self._ours.align(self._of(trial))
        if jittered is None:
            return numpy.zeros(self._at.size, bool)
        double, single = self._sizes()
        moved = self._ours.pooled(magnitudes(jittered.values - self._ours.values), self._at)
        has_grown = single >= thresholds.FULL_NOISE_GROWTH * double
        share = numpy.where(has_grown, thresholds.NOISE_STIRS, thresholds.NOISE_MOVES)
        ceiling = max(trial.outcome.cancelled, 1) * numpy.where(
            double + moved > 0, thresholds.NOISE_CEILING, thresholds.NOISE_CEILING_AT_ZERO
        )
        is_small = (single <= ceiling) & (double * thresholds.NOISE_GROWTH**2 <= ceiling)
        found: Array = (moved >= share * double) & is_small
        return found
