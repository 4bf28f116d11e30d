"""Where the two runs take different paths."""

from dataclasses import dataclass

from npcompat._compare.record import History, Role

# A loop that tests for convergence may take this much longer or shorter in float32.
_SPARE_PASSES, _SPARE_SHARE = 2, 0.25


@dataclass(frozen=True)
class Fork:
    """A test that came out differently, or a loop of another length."""

    double: History
    single: History
    #: By when it had happened.
    tick: float
    #: It would matter even if every recorded value agreed.
    matters: bool

    @property
    def is_loop(self) -> bool:
        return self.double.site.place.role is not Role.BRANCH and (
            self.double.count != self.single.count or self.double.site.place.role is Role.LOOP
        )

    def counts(self) -> tuple[int, int]:
        """Return how often the loop ran, or the test held, in each run."""
        by_test = self.is_loop and self.double.taken * 2 < self.double.count
        runs = self.double, self.single
        first, second = (run.count if by_test else run.taken for run in runs)
        return first, second


def outcomes(history: History) -> tuple[int, object]:
    return history.count, history.samples[-1].value if history.samples else None


def fork(double: History, single: History, rtol: float, complete: bool) -> Fork | None:
    """Return the fork at this site, unless it only follows from one elsewhere.

    `complete` says that the float32 run reached its end.
    """
    role = double.site.place.role
    if outcomes(double) == outcomes(single) or not (
        (single.count and double.count) or role is Role.LOOP
    ):
        return None
    theirs = {sample.number: sample.value for sample in single.samples}
    tick: float | None = next(
        (x.tick for x in double.samples if theirs.get(x.number, x.value) != x.value), None
    )
    shorter, longer = sorted([double, single], key=lambda history: history.count)
    if role is Role.LOOP and complete:
        # Just after the shorter run's last pass, so that the test which ended it comes first.
        tick = next(x.tick for x in longer.samples if x.number > shorter.count)
    elif (
        role is Role.EXIT and complete and (0 < shorter.taken < shorter.count or shorter.count == 1)
    ):
        tick = min(tick or longer.samples[-1].tick, shorter.samples[-1].tick)
    if tick is None:
        return None
    return Fork(double, single, tick, complete and _matters(double, single, rtol))


def _matters(double: History, single: History, rtol: float) -> bool:
    role = double.site.place.role
    gap = abs(double.count - single.count)
    if role is Role.LOOP or (role is Role.EXIT and gap):
        return gap > max(_SPARE_PASSES, _SPARE_SHARE * min(double.count, single.count))
    one_sided = [(run.taken == 0, run.taken == run.count) for run in (double, single)]
    if one_sided[0] != one_sided[1]:
        return True
    tally_gap = abs(double.taken - single.taken) - gap
    return double.site.tallies and tally_gap > rtol * max(double.taken, single.taken)
