"""Fast paths against their rules: just past each threshold, on any scale, layout and subclass."""

import math
import os
import warnings

import numpy
import pytest

import npcompat as np
from npcompat._fast import thresholds
from npcompat._rules.thresholds import LONG_SUM
from tests.fast.paths import LAYOUTS, assert_same_answer, rules_alone

# Set this to try more seeds than is quick.
SEEDS = range(int(os.environ.get("NPCOMPAT_TEST_SEEDS", "24")))
SIZES = [getattr(thresholds, name) for name in ("SMALL", "SMALL", "TILE", "LARGE", "TASK")]
LENGTHS = [1, 2, 3] + [
    getattr(thresholds, name)
    for name in (
        "FEW_TIMES",
        "RUN",
        "DEPTH",
        "SHORT_PRODUCT",
        "SHORT_ROW",
        "ROW",
        "LANES",
        "LONG_ROW",
    )
]
SCALES = [1, 1, 1, 1e-30, 1e-20, 1e-10, 1e10, 1e20, 1e30]


def draw_shape(random):
    """Return a shape that is just past one of the sizes, with axes near the lengths."""
    size = thresholds.PARALLEL if random.random() < 0.1 else random.choice(SIZES)
    shape = []
    for _ in range(random.integers(4)):
        length = max(int(random.choice(LENGTHS) + random.integers(-1, 2)), 1)
        shape += [length] * int(math.prod(shape) * length <= size)
    shape.append(int(size) // math.prod(shape) + 1)
    return tuple(random.permutation(shape).tolist())


def draw_array(random, shape, folder, kinds=("normal", "uniform", "offset", "constant", "graded")):
    kind, noise = random.choice(kinds), random.standard_normal(shape)
    values = {
        "normal": lambda: noise,
        "uniform": lambda: random.random(shape),
        "offset": lambda: 1e4 + noise / 100,
        "constant": lambda: 0 * noise + 0.1,
        "graded": lambda: noise * numpy.geomspace(1e-4, 1e4, shape[-1]),
        "near 1": lambda: 1 + noise / 1000,
    }[kind]() * (1 if kind == "near 1" else random.choice(SCALES))
    if random.random() < 0.15:
        special = random.choice([numpy.nan, numpy.inf, 0])
        values.flat[random.integers(values.size, size=3)] = special
    values = values.astype("F") * (1 + 0.5j) if random.random() < 0.15 else values.astype("f")
    return LAYOUTS[random.choice(list(LAYOUTS))](values, folder)


def both(function, *args, **kwargs):
    """Return the answers with and without fast paths, which must warn of the same things."""
    found = []
    for block in (warnings.catch_warnings(), rules_alone()):
        with block, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            found.append((function(*args, **kwargs), bool(caught)))
    (fast, fast_warned), (plain, plain_warned) = found
    assert fast_warned == plain_warned
    return fast, plain


def in_double(x):
    return numpy.asarray(x).astype(numpy.promote_types(x.dtype, float))


pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "name",
    """sum mean nansum nanmean var std nanstd max nanmin ptp prod cumsum nancumsum cumprod
    linalg.vector_norm""".split(),  # noqa: SIM905
)
def test_reductions(name, seed, tmp_path, two_threads):
    random = numpy.random.default_rng([seed, *name.encode()])
    shape = draw_shape(random)
    x = draw_array(random, shape, tmp_path, *[("near 1", "uniform")] * ("prod" in name))
    axis = None if random.random() < 0.2 else int(random.integers(-x.ndim, x.ndim))
    options = {} if "cum" in name else {"keepdims": bool(random.integers(2))}
    if "cum" not in name and random.random() < 0.3:
        axis = tuple(random.permutation(x.ndim)[: random.integers(x.ndim) + 1].tolist())
    function = np.linalg.vector_norm if "norm" in name else getattr(np, name)
    fast, plain = both(function, x, axis=axis, **options)
    # The terms of a sum may cancel, so its error goes by their sizes.
    is_sum = name.endswith(("sum", "mean"))
    scale = getattr(numpy, name)(abs(in_double(x)), axis, **options) if is_sum else None
    tolerance = 0 if name in ("max", "nanmin", "ptp") else 1.5e-7 if "cum" in name else 2e-6
    assert_same_answer(fast, plain, tolerance, scale)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["dot", "matmul", "einsum", "average", "cov"])
def test_products(name, seed, tmp_path):
    random = numpy.random.default_rng([seed, *name.encode()])
    length = int(random.choice([LONG_SUM, thresholds.SMALL]) + random.integers(1, 600))
    width = random.choice([thresholds.FEWEST_VARIABLES] if name == "cov" else [1, 2, 17])
    a = draw_array(random, (length, int(width)), tmp_path)
    (tmp_path / "b").mkdir()
    b = draw_array(random, (length,), tmp_path / "b", ["uniform", "constant"])
    if name == "cov":
        fast, plain = both(np.cov, a, rowvar=False)
        spreads = in_double(a).std(axis=0)
        scale = numpy.outer(spreads, spreads)
    else:
        args = {"einsum": ("ij,i", a, b), "average": (a, 0, b)}.get(name, (b, a))
        fast, plain = both(getattr(np, name), *args)
        scale = abs(in_double(b)) @ abs(in_double(a))
        scale /= abs(in_double(b).sum()) if name == "average" else 1
    assert_same_answer(fast, plain, 2e-5, scale)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "name", ["fft", "ifft", "rfft", "irfft", "fftn", "ifftn", "rfftn", "irfftn"]
)
def test_fourier_transforms(name, seed, tmp_path, two_threads):
    random = numpy.random.default_rng([seed, *name.encode()])
    size = random.choice([thresholds.TRANSFORM, thresholds.TILE, 2 * thresholds.TILE])
    shape = [int(length) for length in random.integers(2, 20, random.integers(3))]
    shape = tuple(random.permutation([*shape, size // math.prod(shape) + 2]).tolist())
    x = draw_array(random, shape, tmp_path)
    x = x.real if name.startswith("rfft") else x
    axes = random.permutation(x.ndim)[: random.integers(x.ndim) + 1].tolist()
    lengths = [x.shape[axis] + int(random.integers(-1, 3)) for axis in axes]
    lengths = lengths if random.random() < 0.4 else None
    where = (lengths, axes) if name.endswith("n") else (lengths and lengths[0], axes[0])
    norm = random.choice([None, "ortho", "forward"])
    fast, plain = both(getattr(np.fft, name), x, *where, norm)
    assert_same_answer(
        fast, plain, 2e-6, abs(in_double(plain)).max(where=numpy.isfinite(plain), initial=0)
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["add", "divide", "power", "arctan2", "sqrt", "log"])
def test_ufuncs(name, seed, tmp_path, two_threads):
    random = numpy.random.default_rng([seed, *name.encode()])
    x = draw_array(random, draw_shape(random), tmp_path).real
    others = [0.3, 2, numpy.float64(0.5), numpy.int64(3), numpy.arange(x.shape[-1]), in_double(x)]
    ufunc = getattr(np, name)
    operands = [x, others[random.integers(len(others))]][:: random.choice([1, -1])]
    if ufunc.nin == 1:
        operands = [x if seed % 2 else in_double(x)]
    # NumPy picks among its loops for these by where the arrays lie in memory.
    tolerance = 3e-7 if name in ("power", "arctan2", "log") else 0
    assert_same_answer(*both(ufunc, *operands), tolerance)


def matrix_of(random, order, condition, scale, is_graded):
    left, right = (numpy.linalg.qr(random.standard_normal((order, order)))[0] for _ in "lr")
    matrix = left * numpy.geomspace(1, 1 / condition, order) @ right
    return (matrix * (numpy.geomspace(1, 1e4, order) if is_graded else 1) * scale).astype("f")


@pytest.mark.parametrize("condition", [1, 1e3, 1e6, 1e9])
@pytest.mark.parametrize(("order", "scale"), [(64, 1e-30), (65, 1e15), (129, 1), (200, 1e30)])
def test_factorisations_are_numpys(order, scale, condition):
    a = matrix_of(numpy.random.default_rng(0), order, condition, scale, is_graded=order % 2)
    for name, args in {
        **dict.fromkeys(["det", "eigvals", "eigh", "inv", "qr", "slogdet", "svd"], (a,)),
        "solve": (a, a[:, :20] * (numpy.arange(20, dtype="f") >= 12)),
    }.items():
        assert_same_answer(getattr(np.linalg, name)(*args), getattr(numpy.linalg, name)(*args))
