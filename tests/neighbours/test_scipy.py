import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import npcompat as np
from tests.neighbours.checks import table
from tests.optional import require

scipy = require("scipy")
NAMES = {
    "scipy": scipy,
    "qmc": require("scipy.stats.qmc"),
    "interpolative": require("scipy.linalg.interpolative"),
    "x": table(),
    "bowl": lambda point: ((point - 1.3) ** 2).sum(),
}


@pytest.mark.parametrize(
    "code",
    [
        "scipy.stats.norm.rvs(1e9, size=4, random_state=rng)",
        "scipy.stats.truncnorm.rvs(0, 1, size=4, random_state=rng)",
        "scipy.stats.dirichlet.rvs([1, 2, 3], random_state=rng)",
        "scipy.stats.ortho_group.rvs(3, random_state=rng)",
        "scipy.stats.wishart.rvs(4, x.T @ x, random_state=rng)",
        "qmc.LatinHypercube(2, seed=rng).random(4)",
        "scipy.sparse.random(5, 5, 0.5, random_state=rng).toarray()",
        "scipy.optimize.differential_evolution(bowl, [(-5, 5)], seed=rng, maxiter=5).x",
        "scipy.optimize.dual_annealing(bowl, [(-5, 5)], seed=rng, maxiter=5).x",
        "scipy.spatial.transform.Rotation.random(2, random_state=rng).as_matrix()",
    ],
)
@pytest.mark.parametrize("kind", ["default_rng", "RandomState"])
def test_our_generators_change_nothing_inside_scipy(code, kind, allowed):
    ours, theirs = (getattr(module.random, kind)(0) for module in (np, numpy))
    results = [eval(code, {**NAMES, "rng": rng}) for rng in (ours, theirs)]
    assert_array_equal(*results, strict=True)
    assert_array_equal(ours.random(2), np.narrow(theirs.random(2)), strict=True)


def test_compiled_code_gets_the_double_draws_that_it_needs(allowed):
    estimate = NAMES["interpolative"].estimate_spectral_norm(table(), rng=np.random.default_rng(0))
    assert estimate == pytest.approx(numpy.linalg.norm(table(), 2))


@pytest.mark.parametrize(
    "code",
    [
        "scipy.linalg.expm(np.eye(3))",
        "scipy.fft.dct(np.hanning(8))",
        "scipy.special.erf(np.linspace(0, 1, 5))",
        "scipy.ndimage.generic_filter(np.linspace(0, 1, 5), np.median, 3)",
        "scipy.signal.fftconvolve(np.ones(4), np.hamming(3))",
        "scipy.sparse.csr_array(np.eye(3)) @ np.ones(3)",
        "np.sin(scipy.sparse.csr_array(np.eye(3))).toarray()",
    ],
)
def test_our_arrays_keep_their_precision_through_scipy(code, allowed):
    ours, theirs = (eval(code, {**NAMES, "np": module}) for module in (np, numpy))
    assert ours.dtype == np.default_float_type()
    assert_allclose(ours, theirs, rtol=0, atol=0 if allowed else 1e-5)


def test_an_optimiser_finds_the_minimum_inside_a_float64_block(off):
    def objective(point):
        return np.sum(np.square(point - 1.3)) + 10

    with np.allow_float64(True):
        found = scipy.optimize.minimize(objective, np.zeros(2))
    assert_allclose(found.x, 1.3, rtol=1e-5)
