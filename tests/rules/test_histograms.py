import numpy
import pytest

import npcompat as np


@pytest.mark.parametrize("values", [[1e8] * 5, [1000, 1000.0001] * 9, [-1e12] * 2, [0.0] * 3])
@pytest.mark.parametrize("bins", [10, 1000, "auto"])
def test_automatic_bins_are_ones_that_float32_can_tell_apart(values, bins):
    x = np.array(values)
    counts, edges = np.histogram(x, bins)
    assert counts.sum() == len(x) and edges.dtype == "float32" and (np.diff(edges) > 0).all()
    assert (np.histogram_bin_edges(x, bins) == edges).all()


def test_in_several_dimensions():
    x, y = np.full(5, 1e8), np.linspace(0, 1, 5)
    counts, across, _ = np.histogram2d(x, y, density=True)
    assert numpy.isfinite(counts).all() and (np.diff(across) > 0).all()
    counts, (across, _) = np.histogramdd(np.c_[x, y], [3, 4])
    assert counts.shape == (3, 4) and counts.sum() == 5 and (np.diff(across) > 0).all()


def test_the_callers_own_range_is_kept_however_fine_the_bins():
    counts, edges = np.histogram(np.array([1e6]), 1000, (1e6, 1e6 + 1))
    assert (counts.sum(), edges[0], edges[-1]) == (1, 1e6, 1e6 + 1)
