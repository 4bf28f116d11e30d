import io

import numpy
import pytest

import npcompat as np

pytestmark = [pytest.mark.usefixtures("off"), pytest.mark.filterwarnings("error")]
rng = numpy.random.default_rng(0)

IDENTIFIERS = {
    "two dates": [20261103, 20261105],
    "dates years apart": [20270215, 19991231, 20110707],
    "dates with times": [202611031205, 202401011359],
    "seconds": 1.7e9 + numpy.array([0, 30]),
    "hours": 1.7e9 + 3600 * numpy.arange(2000),
    "fractions of seconds": 1.7e9 + numpy.arange(500) / 100,
    "shuffled times": 1.7e9 + rng.uniform(0, 86400, 30),
    "milliseconds": 1.7e12 + 1000 * numpy.arange(9),
    "nanoseconds": 1.7e18 + 1e9 * numpy.arange(9),
    "times with gaps": [1.7e9, 0, numpy.nan, 1.7e9 + 30],
    "Julian dates": 2460000.5 + numpy.arange(99) / 24,
    "ids": 123456789 + numpy.arange(3),
    "shuffled ids": 3e7 + rng.permutation(5000),
}
MEASUREMENTS = {
    "populations": [331893745, 1412360000, 67326569, 83196078],
    "a growing population": (1.2e9 * 1.01 ** numpy.arange(30)).round(),
    "file sizes": rng.lognormal(18, 1, 50_000).round(),
    "salaries in cents": rng.normal(5e7, 1e7, 50_000).round(),
    "distances": rng.normal(1.496e11, 1e9, 50_000),
    "pressures": rng.normal(2.4e6, 100, 10_000),
    "a sweep": numpy.linspace(1e8, 1e9, 500_000),
    "constants": [299792458, 6.02214076e23, 1.989e30],
    "one constant": [299792458] * 3,
    "whole in float32": 2.0**30 + 128 * numpy.arange(4),
    "extremes": [numpy.inf, 3e38, -numpy.inf, numpy.nan],
}


def text(column):
    return io.StringIO("".join(f"{k},{value!r},0.5\n" for k, value in enumerate(column)))


@pytest.mark.parametrize("name", IDENTIFIERS)
def test_identifiers_warn_and_the_column_and_remedy_are_named(name):
    values = numpy.array(IDENTIFIERS[name], float).tolist()
    with pytest.warns(np.PrecisionWarning, match="int64") as caught:
        np.array(values)
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.warns(np.PrecisionWarning, match="column 1,"):
        assert np.loadtxt(text(values), delimiter=",").dtype == "float32"


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_measurements_are_quiet(name):
    values = numpy.array(MEASUREMENTS[name], float).tolist()
    assert np.array(values).dtype == np.loadtxt(text(values[:999]), delimiter=",").dtype == "f4"


@pytest.mark.parametrize(
    ("call", "place"),
    [
        ("asarray(t)", "these"),
        ("asarray(a=tuple(t))", "these"),
        ("array(range(20261103, 20261109), dtype=float)", "these"),
        ("array(['20261103', '20261105'], float)", "these"),
        ("atleast_1d(t)", "these"),
        ("ascontiguousarray(t)", "these"),
        ("fromiter(iter(t), float)", "these"),
        ("ma.array(t)", "these"),
        ("ma.masked_array(t, mask=False)", "these"),
        ("array_api.asarray(t)", "these"),
        ("concatenate([t, t])", "these"),
        ("arange(1.7e9, 1.7e9 + 50)", "these"),
        ("linspace(1.7e9, 1.7e9 + 50)", "these"),
        ("array([[1, 2, 3], t])", "row 1"),
        ("array(list(zip([1, 2, 3], t)))", "column 1"),
        ("column_stack([t, t])", "columns 0, 1"),
        ("fromstring('20261103 20261105', sep=' ')", "column 0"),
        ("genfromtxt(text(t), delimiter=',', usemask=True)", "column 1"),
        ("loadtxt(text(t), delimiter=',', usecols=(2, 0, 1), unpack=True)", "column 1"),
        ("loadtxt(text(t), delimiter=',', usecols=1)", "column 1"),
    ],
)
def test_each_way_in_warns(call, place):
    with pytest.warns(np.PrecisionWarning, match=place):
        eval(f"np.{call}", {"np": np, "text": text, "t": [1.7e9, 1.7e9 + 30, 1.7e9 + 60]})


def test_the_remedies_and_an_explicit_float32_are_quiet():
    dates = [20261103, 20261105]
    assert np.array(dates).tolist() == dates
    assert np.loadtxt(text(dates), "int64", delimiter=",", usecols=1).tolist() == dates
    assert np.array(dates, "float32").dtype == "float32"
    with np.allow_float64(True):
        assert np.array(dates, float).tolist() == dates


def test_fromiter_takes_no_more_than_it_is_asked_for():
    items = iter(range(5000))
    assert np.fromiter(items, float, 3).tolist() == [0, 1, 2] and next(items) == 3
    assert np.fromiter(items, float).tolist() == list(range(4, 5000))


def test_a_short_wide_table_names_its_column():
    with pytest.warns(np.PrecisionWarning, match="column 0,"):
        np.array([[20261103, 0.5, 0.1], [20261105, 0.7, 0.2]])


@pytest.mark.parametrize("make", [np.unique, np.block, np.dstack, lambda x: np.r_[x[0], x[1]]])
def test_other_makers_of_arrays_warn(make):
    with pytest.warns(np.PrecisionWarning):
        make([1.7e9, 1.7e9 + 30])
