"""A seed gives the same numbers under both policies. The sweep covers each distribution."""

import copy
import pickle

import numpy
import pytest

import npcompat as np

MAKERS = [
    (np.random.default_rng, numpy.random.default_rng),
    (np.random.RandomState, numpy.random.RandomState),
]


@pytest.mark.parametrize(("ours", "theirs"), MAKERS)
def test_mixed_draws_give_numpys_numbers_and_state(ours, theirs):
    def draws(rng):
        return [
            rng.standard_normal(3),
            rng.normal(numpy.arange(3), [[1], [2]], (30_000, 2, 3)),
            rng.choice([0.5, 1.5, 2.5], 50, p=[0.2, 0.3, 0.5]),
            rng.multivariate_normal([1e3, 0], [[1, 0.5], [0.5, 1]], 9),
            rng.uniform(size=()),
            rng.random(size=numpy.int64(40_001)),
            rng.standard_normal((0, 3)),
        ]

    mine, numpys = ours(5), theirs(5)
    for got, exact in zip(draws(mine), draws(numpys), strict=True):
        assert got.dtype == "float32" and (got == exact.astype("float32")).all()
    assert mine.standard_normal() == numpys.standard_normal()


def test_the_legacy_functions_share_numpys_state():
    numpy.random.seed(3)
    expected = numpy.random.randn(5)
    np.random.seed(3)
    assert (np.random.randn(3) == expected[:3].astype("float32")).all()
    assert (numpy.random.randn(2) == expected[3:]).all()


def test_an_explicit_float32_is_numpys_own_stream():
    for size in (3, 10**5):
        got = np.random.default_rng(0).standard_normal(size, np.float32)
        assert (got == numpy.random.default_rng(0).standard_normal(size, numpy.float32)).all()


def test_half_open_ranges_stay_half_open():
    assert numpy.random.default_rng(3459).random(2176).astype("float32")[-1] == 1
    assert np.random.default_rng(3459).random(2176)[-1] < 1
    assert np.random.default_rng(3459).uniform(size=2176)[-1] < 1
    for size in (50, 10**5):
        for low, high in [(1e6 + 0.01, 1e6 + 0.5), (-1 - 1e-6, -1.0)]:
            for given in (low, [low]):
                x = np.random.uniform(given, high, size)
                assert low <= float(x.min()) and x.max() < high
    backwards = np.random.uniform(1e6 + 1, 1e6, 1000)
    assert backwards.min() > 1e6 and backwards.max() <= 1e6 + 1
    assert (np.random.uniform(0.1, 0.1, 3) == 0.1).all()


@pytest.mark.parametrize(
    ("call", "order"),
    [("random(out=out)", "C"), ("random(out=out)", "F"), ("standard_gamma([2, 3], out=out)", "C")],
)
def test_out_may_be_single_because_the_programs_own_array_is(call, order):
    single, double = np.empty((3, 2), order=order), numpy.empty((3, 2), order=order)
    assert eval(f"rng.{call}", {"rng": np.random.default_rng(0), "out": single}) is single
    assert eval(f"rng.{call}", {"rng": np.random.default_rng(0), "out": double}) is double
    assert (single == double.astype("float32")).all()


def test_single_probabilities_need_only_sum_to_one_in_single():
    assert np.random.default_rng(0).multinomial(5, np.array([0.6, 0.4, 0])).tolist() == [3, 2, 0]
    p = np.full(10, 0.1)
    for given in (p, list(p), p.tolist()):
        assert np.random.choice(10, p=given) in range(10)
        assert np.random.multinomial(5, [*given, 0]).sum() == 5


def test_a_singular_single_covariance_is_not_called_indefinite():
    factor = np.random.default_rng(0).normal(size=(20, 3)) * 30
    for method in ("svd", "eigh"):
        options = {"method": method, "check_valid": "raise"}
        drawn = np.random.default_rng(0).multivariate_normal(
            np.zeros(20), factor @ factor.T, **options
        )
        assert drawn.dtype == "float32"
    with pytest.raises(ValueError, match="positive-semidefinite"):
        np.random.multivariate_normal([0, 0], np.array([[1, 1.01], [1.01, 1]]), check_valid="raise")


@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState])
def test_copies_and_pickles_follow_the_policy_and_keep_the_state(make):
    rng = make(0)
    rng.standard_normal(1)
    twins = [copy.deepcopy(rng), pickle.loads(pickle.dumps(rng))]
    method = pickle.loads(pickle.dumps(rng.standard_normal))
    expected = rng.standard_normal(2)
    for got in [*(twin.standard_normal(2) for twin in twins), method(2)]:
        assert got.dtype == "float32" and (got == expected).all()


def test_children_subclasses_and_numpys_own_generators():
    class Doubling(np.random.Generator):
        def normal(self, size):
            return 2 * super().normal(size=size)

    doubling, plain = Doubling(numpy.random.PCG64(0)), np.random.default_rng(0)
    for _ in range(2):
        assert (doubling.normal(2) == 2 * plain.normal(size=2)).all()
    assert plain.spawn(1)[0].random(1).dtype == "float32"
    assert np.random.default_rng(plain) is plain
    numpys = numpy.random.default_rng(0)
    assert np.random.default_rng(numpys).random(1).dtype == "float32"
    with np.allow_float64(True):
        assert np.random.default_rng(numpys) is numpys


@pytest.mark.parametrize("seed", range(8))
def test_probabilities_from_a_float32_sum_of_many(seed):
    rng = np.random.default_rng(seed)
    w = np.exp(rng.normal(size=20_000))
    for p in (w / sum(w), (w / sum(w)).tolist(), w.astype(float) / sum(w)):
        assert 0 <= rng.choice(20_000, p=p) < 20_000
        assert rng.multinomial(9, p).sum() == 9
    for wrong in ([0.3333] * 3, w / w.sum() * 0.99):
        with pytest.raises(ValueError, match="sum to 1"):
            rng.choice(len(wrong), p=wrong)
