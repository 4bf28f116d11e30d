import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import npcompat as np
from tests.optional import require

sklearn = require("sklearn")
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X, Y = sklearn.datasets.make_classification(60, 5, random_state=0)
MODULES = "cluster datasets decomposition ensemble manifold mixture neural_network"
NAMES = {name: getattr(sklearn, name) for name in MODULES.split()} | {"X": abs(X), "Y": Y}


@pytest.mark.parametrize(
    "code",
    [
        "datasets.make_regression(random_state=rng)[0]",
        "datasets.make_spd_matrix(3, random_state=rng)",
        "cluster.KMeans(3, random_state=rng).fit_transform(X)",
        "decomposition.NMF(2, init='random', random_state=rng).fit_transform(X)",
        "decomposition.PCA(2, svd_solver='randomized', random_state=rng).fit_transform(X)",
        "manifold.TSNE(init='random', max_iter=250, method='exact', random_state=rng)"
        ".fit_transform(X)",
        "mixture.GaussianMixture(2, random_state=rng).fit(X).sample(3)[0]",
        "neural_network.MLPClassifier(max_iter=5, random_state=rng).fit(X, Y).predict_proba(X)",
        "ensemble.GradientBoostingClassifier(subsample=0.5, n_estimators=3, random_state=rng)"
        ".fit(X, Y).predict_proba(X)",
    ],
)
def test_our_random_state_changes_nothing_inside_scikit_learn(code, allowed):
    results = [eval(code, {**NAMES, "rng": module.random.RandomState(0)}) for module in (np, numpy)]
    assert_array_equal(*results, strict=True)


def test_a_cloned_pipeline_with_our_functions_and_arrays(allowed):
    def scores(module):
        pipeline = sklearn.pipeline.make_pipeline(
            sklearn.preprocessing.FunctionTransformer(module.arcsinh),
            sklearn.linear_model.Ridge(random_state=module.random.RandomState(0)),
        )
        return sklearn.clone(pipeline).fit(module.array(X), Y).predict(module.array(X))

    ours = scores(np)
    assert ours.dtype == np.default_float_type()
    assert_allclose(ours, scores(numpy), rtol=0, atol=0 if allowed else 1e-5)
