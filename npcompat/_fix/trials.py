"""Trials of sets of marks on inputs: each made once, counted, and shown on a terminal."""

import shlex
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from npcompat._fix.sites import Site, comment_lines, kept_names
from npcompat._fix.thresholds import MARGIN
from npcompat._instrument import Options, Program
from npcompat._trial import Judgement, Lab, NoVerdict, Reference, Setup, Trial

Marks = frozenset[Site]
#: The file and line of each, and its text.
Warnings = frozenset[tuple[tuple[str, int], str]]


@dataclass(frozen=True)
class Request:
    """What the command line asks for."""

    program: Program
    options: Options
    also: tuple[tuple[str, ...], ...]
    checks: tuple[str, ...]
    rtol: float
    max_trials: int
    timeout: float | None
    jobs: int | None


@dataclass(frozen=True)
class Input:
    arguments: tuple[str, ...]
    seed: int = 0  # for whatever the program does not seed

    def __str__(self) -> str:
        arguments = f"the arguments {shlex.join(self.arguments)}"
        return (arguments if self.arguments else "no arguments") + (
            f" with seed {self.seed}" if self.seed else ""
        )


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    judgement: Judgement
    overflows: Warnings


@dataclass(frozen=True)
class Bar:
    """What the search asks of a trial on one input."""

    error: float
    #: Any other overflow is the marks' doing: a double has reached a statement that cannot hold it.
    overflows: Warnings

    def is_met_by(self, outcome: Outcome) -> bool:
        return outcome.judgement.error <= self.error and outcome.overflows <= self.overflows


class OutOfTrials(Exception):
    pass


class Trials(Lab):
    def __init__(self, request: Request) -> None:
        super().__init__(request.program, request.options, checks=request.checks)
        self.request = request
        self.count = 0
        self.stage = "float64"
        self.references: dict[Input, Reference] = {}
        self.outcomes: dict[tuple[Marks, Input], Outcome] = {}
        self._counting = threading.Lock()

    def run(self, setup: Setup) -> Trial:
        """Count every run, also those that a reference makes in order to judge."""
        with self._counting:
            if self.count >= self.request.max_trials:
                raise OutOfTrials
            self.count += 1
            show_progress(f"Trial {self.count} of at most {self.request.max_trials}: {self.stage}")
        return super().run(replace(setup, limit=self.request.timeout or setup.limit))

    def reference(self, given: Input) -> Reference:
        if given not in self.references:
            setup = Setup(arguments=given.arguments, seed=given.seed)
            reference = Reference(self, setup)
            if reference.trial.outcome.decomposition:
                # Or each trial that departs is made again, in case only its vectors' signs differ.
                with suppress(NoVerdict):
                    reference = Reference(self, replace(setup, aligns_vectors=True))
            self.references[given] = reference
        return self.references[given]

    def run_marked(self, marks: Marks, given: Input, **changes: Any) -> Trial:
        reference = self.reference(given)
        return reference.run(marks=comment_lines(marks), keep=kept_names(marks), **changes)

    def outcome(self, marks: Marks, given: Input) -> Outcome:
        if (marks, given) not in self.outcomes:
            trial = self.run_marked(marks, given)
            judgement = self.reference(given).judge(trial, self.request.rtol * MARGIN)
            overflows = frozenset(x for x in trial.warnings if x[1].startswith("overflow"))
            trial.discard()
            self.outcomes[marks, given] = Outcome(trial, judgement, overflows)
        return self.outcomes[marks, given]


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
