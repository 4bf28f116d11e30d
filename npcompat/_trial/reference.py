"""The float64 run of one input, and the judging of other trials against it."""

import math
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from npcompat._instrument import NOTHING_INSTRUMENTED
from npcompat._trial import thresholds
from npcompat._trial.judging import Difference, Judge, Judgement
from npcompat._trial.lab import Lab
from npcompat._trial.records import Failure, NoVerdict, Setup
from npcompat._trial.trial import Trial

_FAILS = "the float64 run fails"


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
        self._aligned_twins: WeakKeyDictionary[Trial, tuple[Reference, Trial]] = WeakKeyDictionary()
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
        if judgement.agrees or trial.failure or not (twins := self._aligned(trial)):
            return judgement
        second, vectors = twins[0].judge(twins[1], rtol), self.trial.outcome.decomposition
        return replace(second, aligned_at=vectors) if second.agrees else judgement

    def _aligned(self, trial: Trial) -> tuple["Reference", Trial] | None:
        """Return both runs with vectors made alike, if the program makes any and can bear it."""
        if not self.trial.outcome.decomposition or self._setup.aligns_vectors:
            return None
        if trial not in self._aligned_twins:
            try:
                self._aligned_twins[trial] = self._with(trial, "aligns_vectors")
            except NoVerdict:  # the program counts on the signs that it got
                return None
        return self._aligned_twins[trial]

    def recorded(self, trial: Trial) -> tuple[Trial, Trial]:
        """Return the two runs whose records best explain a departure: free of arbitrary signs."""
        twins = self._aligned(trial)
        return (twins[0].trial, twins[1]) if twins else (self.trial, trial)

    def _judge(self, trial: Trial, rtol: float) -> Judgement:
        judge = Judge(self, trial, rtol)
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
