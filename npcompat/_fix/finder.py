"""Finding marks that hold on every input.

An input joins the search only when the marks found so far fail on it. Each of the others is then
a check on an input that the search has not seen.
"""

import os
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from npcompat._fix import thresholds
from npcompat._fix.search import Candidate, Strategy, in_groups, one_by_one, search
from npcompat._fix.sites import Site, Sources
from npcompat._fix.trials import Bar, Input, Marks, Trials
from npcompat._instrument.wording import counted
from npcompat._trial import NoVerdict, departures


class Finder:
    """After any exception, the attributes still say what has been found."""

    def __init__(self, trials: Trials, sources: Sources) -> None:
        request = trials.request
        self.trials, self.sources, self.rtol = trials, sources, request.rtol
        self.given = list(dict.fromkeys(map(Input, [request.program.arguments, *request.also])))
        self.searched: list[Input] = []
        self.bars: dict[Input, Bar] = {}
        self.marks = Marks()
        self.is_minimal = True
        #: The input on which even the fully marked program departs.
        self.hopeless: Input | None = None
        #: Seeds with which float64 itself fails.
        self.unusable: list[Input] = []

    def find(self) -> None:
        for given in self.given:
            self._prepare(given)
        while not self.hopeless and (failing := next(filter(self._departs, self._inputs()), None)):
            self.searched.insert(0, failing)  # it is the likeliest to reject a set
            self._search()
            self.trials.stage = "other inputs"

    def _prepare(self, given: Input) -> None:
        try:
            work = self.trials.reference(given).trial.work
        except NoVerdict as error:
            if given != self.given[0]:
                error.add_note(f"That was on {given}.")
            raise
        self.sources.read(file for file, _ in work)

    def _departs(self, given: Input) -> bool:
        return self.trials.outcome(self.marks, given).judgement.error > self.rtol

    def _inputs(self) -> Iterator[Input]:
        yield from self.given
        unseeded = [x for x in self.given if self.trials.reference(x).trial.used_default_seed]
        unseen = 0
        for seed in range(1, thresholds.MOST_SEEDS + 1):
            if not unseeded or unseen == thresholds.UNSEEN_SEEDS:
                return
            given = unseeded[seed % len(unseeded)]
            other = Input(given.arguments, seed)
            if other in self.unusable:
                continue
            try:
                self._prepare(other)
            except NoVerdict:
                self.unusable.append(other)
                continue
            if not self._differ(given, other):  # importing a library may be all that drew
                unseeded.remove(given)
                continue
            unseen += other not in self.searched
            yield other

    def _differ(self, given: Input, other: Input) -> bool:
        ours, theirs = (self.trials.reference(x).trial for x in (given, other))
        return bool(departures(ours, theirs, thresholds.SAME_INPUT))

    def _search(self) -> None:
        trials = self.trials
        made = Counter[tuple[str, int]]()
        for given in self.searched:
            work = trials.reference(given).trial.work
            made.update({place: x.single + x.double for place, x in work.items()})
        earlier, trials.stage = self.marks, "every statement marked"
        for everywhere in (False, True):
            costs = self.sources.costs(made, everywhere)
            self.marks, self.is_minimal = Marks(costs), False
            self.hopeless = next(filter(self._departs, self.searched), None)
            if not self.hopeless:
                break
        else:
            return

        # Where even the fully marked program leaves no margin, none is asked for.
        margin = self.rtol * thresholds.MARGIN
        for given in self.searched:
            full, before = (trials.outcome(marks, given) for marks in (self.marks, earlier))
            error = margin if full.judgement.error <= margin else self.rtol
            self.bars[given] = Bar(error, full.overflows | before.overflows)

        suspicions = {site: thresholds.IDLE_SUSPICION for site in costs if not costs[site]}
        suspicions |= dict.fromkeys(earlier, thresholds.PROVEN_SUSPICION)
        with suppress(_ShareUsed):
            self._take_off(in_groups, [Candidate(x, costs[x], suspicions.get(x, 1)) for x in costs])
            self._merge()
            self._take_off(one_by_one, [Candidate(x, costs.get(x, 0)) for x in sorted(self.marks)])
            self.is_minimal = True

    def _take_off(self, strategy: Strategy[Site], candidates: list[Candidate[Site]]) -> None:
        for marks in search(strategy, candidates, self._judge, self._jobs()):
            self.marks = marks
            self.trials.stage = f"it agrees with {counted(len(marks), 'mark')}"

    def _merge(self) -> None:
        work = self.trials.outcomes[self.marks, self.searched[0]].trial.work
        single = self.sources.costs({place: x.single for place, x in work.items()})
        spare = thresholds.MERGE_SHARE * sum(x.single + x.double for x in work.values())
        merged = Marks(self.sources.merged(self.marks, single, spare))
        if merged != self.marks and self._judge([merged])[0]:
            self.marks = merged

    def _judge(self, sets: list[Marks]) -> list[bool]:
        if self.trials.count >= self.trials.request.max_trials * thresholds.SEARCH_SHARE:
            raise _ShareUsed
        with ThreadPoolExecutor(len(sets)) as pool:
            try:
                return list(pool.map(self._passes, sets))
            except KeyboardInterrupt:
                self.trials.stop()
                raise

    def _passes(self, marks: Marks) -> bool:
        return all(self.bars[x].is_met_by(self.trials.outcome(marks, x)) for x in self.searched)

    def _jobs(self) -> int:
        if self.trials.serial:
            return 1
        if self.trials.request.jobs:
            return self.trials.request.jobs
        room = [float(thresholds.MOST_DEFAULT_JOBS)]
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        for trial in (self.trials.reference(given).trial for given in self.searched):
            room.append((cores or 1) / max(1, round(trial.cpu_seconds / (trial.seconds or 1))))
            if trial.peak_bytes:
                memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
                room.append(memory * thresholds.MEMORY_SHARE / trial.peak_bytes)
        return max(1, int(min(room)))


class _ShareUsed(Exception):
    pass
