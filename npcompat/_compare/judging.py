"""From two records to findings: where float32 departs, by how much, and probably why."""

import math
from dataclasses import dataclass, field

from npcompat._compare.branches import Fork, fork, outcomes
from npcompat._compare.differences import SINGLE_MAX, SINGLE_TINY
from npcompat._compare.record import History, Place, Record, Role
from npcompat._compare.values import Event, events, is_thorough, repeats

OVERFLOW, UNDERFLOW, CANCELLATION = "overflow", "underflow", "cancellation"
BRANCH, ITERATIONS = "another branch", "another iteration count"
ACCUMULATION, AMPLIFICATION = "accumulated rounding", "amplified rounding"

_CLOSE_UP_SAMPLES = 20_000


@dataclass(frozen=True)
class Finding:
    place: Place
    kind: str
    tick: float
    #: Relative to the value's scale, or to the larger count; the worst of all its executions.
    error: float
    worst_error: float
    cause: Event | Fork


@dataclass
class Judgement:
    #: At most one for each site, in the order in which they first happened.
    findings: list[Finding] = field(default_factory=list)
    #: Loops and tests that went differently, to no effect on any value.
    harmless_forks: list[Fork] = field(default_factory=list)
    compared: set[Place] = field(default_factory=set)
    unrepeatable: set[Place] = field(default_factory=set)


def unrepeatable(first: Record, second: Record) -> set[Place]:
    """Return the sites at which two float64 runs already disagree."""
    found = set()
    for place, history in first.histories.items():
        other = second.histories.get(place, History(history.site))
        if not (
            repeats(history, other)
            if place.role is Role.VALUE
            else outcomes(history) == outcomes(other)
        ):
            found.add(place)
    return found


class Judge:
    def __init__(self, double: Record, single: Record, rtol: float, ignored: set[Place]) -> None:
        self._rtol, self._complete = rtol, single.failure is None
        self._ignored = ignored
        self._pairs = {
            place: (history, single.histories[place])
            for place, history in double.histories.items()
            if place in single.histories and place not in ignored
        }
        self._forks = {
            place: found
            for place, pair in self._pairs.items()
            if place.role is not Role.VALUE and (found := fork(*pair, rtol, self._complete))
        }
        self._has_floats = {
            place
            for place, history in double.histories.items()
            if place.role is Role.VALUE and any(sample.value for sample in history.samples)
        }

    def judgement(self) -> Judgement:
        findings = {place: _of_fork(found) for place, found in self._forks.items() if found.matters}
        compared = self._has_floats - self._ignored
        every = [event for place in compared & self._pairs.keys() for event in self._events(place)]
        every.sort(key=lambda event: (event.double.tick, event.site.place[:4]))
        worst: dict[Place, float] = {}
        for event in every:
            worst[event.site.place] = max(worst.get(event.site.place, 0), event.error)
        first_tick = min((finding.tick for finding in findings.values()), default=math.inf)
        for event in every:
            place, tick = event.site.place, event.double.tick
            # Until something has departed, any difference in an input is one that was excused.
            if place in findings or (tick < first_tick and event.is_inherited(self._rtol)):
                continue
            first_tick = min(first_tick, tick)
            kind, blamed = self._explanation(event)
            if blamed and tick == first_tick:
                findings[blamed.double.site.place] = _of_fork(blamed, before=tick)
            findings[place] = Finding(place, kind, tick, event.error, worst[place], event)
        return Judgement(
            sorted(findings.values(), key=lambda finding: finding.tick),
            [found for place, found in self._forks.items() if place not in findings],
            compared,
            self._has_floats & self._ignored,
        )

    def _is_in_step(self, place: Place) -> bool:
        double, single = self._pairs[place]
        guards = [self._pairs[guard] for guard in double.site.guards if guard in self._pairs]
        return double.count == single.count and all(outcomes(a) == outcomes(b) for a, b in guards)

    def _events(self, place: Place) -> list[Event]:
        return list(
            events(*self._pairs[place], self._rtol, self._is_in_step(place), self._complete)
        )

    def _new_errors(self, place: Place, until: float = math.inf) -> set[str]:
        """Return the floating-point errors that a site raised in float32 alone."""
        double, single = self._pairs[place]
        return {
            error
            for error, number in single.errors.items()
            if number <= until and number < double.errors.get(error, math.inf)
        }

    def _feeding(self, event: Event) -> list[Place]:
        """Return the sites in the same file that assign what `event` reads."""
        site = event.site
        read = {*site.reads, *(name.partition(".")[0] for name in site.reads)}
        return [
            place
            for place, (history, _) in self._pairs.items()
            if place.file == site.place.file
            and history.count
            and read.intersection(history.site.writes)
        ]

    def _explanation(self, event: Event) -> tuple[str, Fork | None]:
        """Return the likely kind of a departure, and the fork that is to blame, if one is."""
        place, found = event.site.place, event.difference
        if event.sizes:
            return BRANCH, None
        errors = self._new_errors(place, event.single.number)
        magnitude = abs(found.double)
        if magnitude > SINGLE_MAX or OVERFLOW in errors:
            return OVERFLOW, None
        if 0 < magnitude < SINGLE_TINY:
            return UNDERFLOW, None

        earlier = [
            x for x in self._forks.values() if x.tick <= max(event.double.tick, event.single.tick)
        ]
        on_same_path = (event.double.tick, event.double.path) == (
            event.single.tick,
            event.single.path,
        )
        latest = None if on_same_path else max(earlier, key=lambda x: x.tick, default=None)
        if not on_same_path and not self._is_in_step(place):
            around = [x for x in self._forks.values() if {place, *event.site.guards} & _reach(x)]
            if blamed := min(around, key=lambda x: x.tick, default=latest):
                return _of_fork(blamed).kind, blamed

        feeding = self._feeding(event)
        upstream = {error for other in feeding for error in self._new_errors(other)}
        lost_all = event.error >= 0.5 or not event.site.subtracts
        if UNDERFLOW in errors and lost_all:
            return UNDERFLOW, None
        if event.error == math.inf and (range_errors := upstream & {OVERFLOW, UNDERFLOW}):
            return min(range_errors), None
        if event.previous_error > event.error / 30:
            return ACCUMULATION, None
        if event.site.subtracts or event.input_scale > 100 * found.double_scale > 0:
            return CANCELLATION, None
        if latest:
            return _of_fork(latest).kind, latest
        if any(self._pairs[other][0].site.subtracts for other in feeding):
            return CANCELLATION, None
        return (OVERFLOW if math.isinf(abs(found.single)) else AMPLIFICATION), None

    def close_ups(self, judgement: Judgement) -> dict[Place, list[int]]:
        """Return the executions that were not sampled, and may hold an earlier departure."""
        wanted: dict[Place, set[int]] = {}
        first = judgement.findings[0] if judgement.findings else None
        for place in self._has_floats & self._pairs.keys():
            double, single = self._pairs[place]
            seen = {x.number for x in double.samples if is_thorough(x)}
            errors = self._new_errors(place) - (set() if first else {UNDERFLOW})
            for number in {single.errors[error] for error in errors} - seen:
                ticks = [x.tick for x in single.samples if x.number <= number]
                if number <= double.count and ticks and (not first or ticks[-1] < first.tick):
                    wanted.setdefault(place, set()).add(number)
        event = first.cause if first else None
        if (
            isinstance(event, Event)
            and event.last_checked
            and event.last_checked.number + 1 < event.double.number
        ):
            budget = min(max(_CLOSE_UP_SAMPLES // len(self._has_floats), 64), 1024)
            for place in self._has_floats & self._pairs.keys():
                numbers = _between(
                    self._pairs[place][0], event.last_checked.tick, event.double.tick
                )
                if numbers:
                    wanted.setdefault(place, set()).update(numbers[:: -(-len(numbers) // budget)])
        return {place: sorted(numbers) for place, numbers in wanted.items()}


def _between(history: History, start: int, end: int) -> range:
    """Return the numbers of all executions that may lie between two ticks."""
    before = max((x.number for x in history.samples if x.tick <= start), default=0)
    after = min((x.number for x in history.samples if x.tick >= end), default=history.count)
    return range(before + 1, after + 1)


def _reach(found: Fork) -> set[Place]:
    """Return the tests and loops whose contents a fork affects."""
    site = found.double.site
    loops = [guard for guard in site.guards if guard.role is not Role.BRANCH]
    return {site.place, *(loops[-1:] if site.place.role is Role.EXIT else ())}


def _of_fork(found: Fork, before: float = math.inf) -> Finding:
    counts = found.counts()
    error = abs(counts[0] - counts[1]) / max(*counts, 1)
    kind = ITERATIONS if found.is_loop else BRANCH
    return Finding(
        found.double.site.place, kind, min(found.tick, before - 0.5), error, error, found
    )
