import math
import random
import statistics

import pytest

from npcompat._fix.search import Candidate, in_groups, one_by_one, search


def candidates(count):
    return [Candidate(place, cost=count - place) for place in range(count)]


def run(offered, passes, width=1):
    """Return every set that the search yields, and every round of sets that it tries."""
    rounds = []

    def judge(sets):
        rounds.append(sets)
        return [passes(marks) for marks in sets]

    found = list(search(in_groups, offered, judge, width))
    left = [x for x in offered if x.place in found[-1]]
    return found + list(search(one_by_one, left, judge, width)), rounds


def arbitrary_verdicts(seed, count):
    """Return a judge with no order at all: only the full set and the empty one are certain."""

    def passes(marks):
        chance = random.Random(f"{seed} {sorted(marks)}").random()
        return len(marks) == count or (bool(marks) and chance < 0.4)

    return passes


@pytest.mark.parametrize("count", [1, 2, 3, 6])
def test_it_finds_exactly_the_needed_marks(count):
    for bits in range(1, 2**count):
        needed = frozenset(place for place in range(count) if bits >> place & 1)
        assert run(candidates(count), needed.issubset)[0][-1] == needed


@pytest.mark.parametrize("cheap", range(4))
def test_of_marks_that_each_suffice_it_keeps_the_cheapest(cheap):
    offered = [Candidate(place, cost=1 if place == cheap else 100) for place in range(4)]
    assert run(offered, bool)[0][-1] == {cheap}


def test_two_cheap_marks_are_better_than_a_costly_one():
    offered = [Candidate("small", 8), Candidate("large", 8000), Candidate("tiny", 4)]
    found, _ = run(offered, lambda marks: "large" in marks or {"small", "tiny"} <= marks)
    assert found[-1] == {"small", "tiny"}


@pytest.mark.parametrize("seed", range(30))
def test_with_any_verdicts_each_set_passes_and_the_last_is_minimal(seed):
    passes = arbitrary_verdicts(seed, 12)
    found, rounds = run(candidates(12), passes, width=2)
    assert all(map(passes, found))
    assert not any(passes(found[-1] - {place}) for place in found[-1])
    assert all(len(set(sets)) == len(sets) for sets in rounds)


@pytest.mark.parametrize("seed", range(10))
def test_parallel_trials_save_rounds_and_leave_the_result(seed):
    passes = frozenset(random.Random(seed).sample(range(40), 3)).issubset
    (alone, long), (beside, short) = (run(candidates(40), passes, width) for width in (1, 4))
    assert alone[-1] == beside[-1]
    assert max(map(len, short)) == 4
    assert len(short) <= len(long) / 2 + 1
    passes = arbitrary_verdicts(seed, 12)
    assert run(candidates(12), passes, 1)[0][-1] == run(candidates(12), passes, 5)[0][-1]


@pytest.mark.parametrize(("count", "needed"), [(30, 1), (30, 3), (30, 15), (1000, 3)])
def test_trials_stay_near_the_fewest_that_could_tell_the_sets_apart(count, needed):
    choices = [random.Random(seed).sample(range(count), needed) for seed in range(7)]
    trials = [len(run(candidates(count), frozenset(x).issubset)[1]) for x in choices]
    assert statistics.mean(trials) <= 1.15 * math.log2(math.comb(count, needed)) + needed + 5


def test_unsuspected_candidates_cost_few_trials():
    idle = [Candidate(place, cost=0, suspicion=0.001) for place in range(5, 500)]
    found, rounds = run(candidates(5) + idle, {2}.issubset)
    assert found[-1] == {2}
    assert len(rounds) <= 6


def test_a_search_that_is_cut_short_has_yielded_its_cheapest_set():
    passing = [frozenset(range(40))]

    def judge(sets):
        passing.extend(filter({7, 30}.issubset, sets))
        return [{7, 30} <= marks for marks in sets]

    for best in search(in_groups, candidates(40), judge):
        assert best == min(passing, key=len)
    assert len(passing) > 3
