"""Finding a small set of marks that passes, in few trials.

A strategy takes marks off, the costliest first. It is a function of the verdicts alone, and raises
KeyError for one that it lacks, so trials that run in parallel do not change its result.
"""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Generic, TypeVar

from npcompat._fix.thresholds import EXPECTED_MARKS

Place = TypeVar("Place", bound=Hashable)


@dataclass(frozen=True)
class Candidate(Generic[Place]):
    place: Place
    cost: float
    #: How likely it is to need a mark, against the other candidates. This only sizes the groups.
    suspicion: float = 1.0


Strategy = Callable[[Sequence[Candidate[Place]], Mapping[frozenset[Place], bool]], frozenset[Place]]


def search(
    strategy: Strategy[Place],
    candidates: Sequence[Candidate[Place]],
    judge: Callable[[list[frozenset[Place]]], Sequence[bool]],
    width: int = 1,
) -> Iterator[frozenset[Place]]:
    """Yield the best passing set before each round of trials, and last the strategy's result.

    Marking every candidate must pass, and marking none must fail. `judge` is given up to `width`
    sets at a time: the one that the search needs, and those that it may need next.
    """
    ordered = sorted(candidates, key=lambda candidate: -candidate.cost)
    costs = {candidate.place: candidate.cost for candidate in ordered}
    verdicts = {frozenset[Place](): False, frozenset(costs): True}
    while questions := _next_questions(strategy, ordered, verdicts, width):
        passing = (marks for marks, passes in verdicts.items() if passes)
        yield min(passing, key=lambda marks: (sum(map(costs.__getitem__, marks)), len(marks)))
        verdicts.update(zip(questions, judge(questions), strict=True))
    yield strategy(ordered, verdicts)


def _next_questions(
    strategy: Strategy[Place],
    ordered: Sequence[Candidate[Place]],
    verdicts: Mapping[frozenset[Place], bool],
    width: int,
) -> list[frozenset[Place]]:
    """Replay a strategy until it lacks a verdict, and again with each guess at that verdict."""
    questions: list[frozenset[Place]] = []
    futures = deque([dict(verdicts)])
    while futures and len(questions) < width:
        future = futures.popleft()
        try:
            strategy(ordered, future)
        except KeyError as lacking:
            [marks] = lacking.args
            if marks not in questions:
                questions.append(marks)
            futures += [{**future, marks: guess} for guess in (False, True)]
    return questions


def in_groups(
    ordered: Sequence[Candidate[Place]], verdicts: Mapping[frozenset[Place], bool]
) -> frozenset[Place]:
    """Take marks off in groups, and bisect a group that cannot go."""
    places = [candidate.place for candidate in ordered]
    before = [0.0, *accumulate(candidate.suspicion for candidate in ordered)]

    def end_of_group(start: int, suspicion: float) -> int:
        return max(start + 1, bisect_right(before, before[start] + suspicion) - 1)

    kept, needed, start = frozenset(places), 0, 0
    while start < len(places):
        # A trial tells most when it is as likely to pass as to fail.
        marks_per_suspicion = (1 + needed) / (before[-1] / EXPECTED_MARKS + before[start])
        end = end_of_group(start, math.log(2) / marks_per_suspicion)
        if verdicts[fewer := kept.difference(places[start:end])]:
            kept, start = fewer, end
            continue
        while end - start > 1:
            middle = end_of_group(start, (before[end] - before[start]) / 2)
            if verdicts[fewer := kept.difference(places[start:middle])]:
                kept, start = fewer, middle
            else:
                end = middle
        needed, start = needed + 1, end
    return kept


def one_by_one(
    ordered: Sequence[Candidate[Place]], verdicts: Mapping[frozenset[Place], bool]
) -> frozenset[Place]:
    """Take single marks off until none can go: one that was needed beside others may not be now."""
    places = [candidate.place for candidate in ordered]
    kept = frozenset(places)
    while spare := next(([x] for x in places if x in kept and verdicts[kept - {x}]), None):
        kept = kept.difference(spare)
    return kept
