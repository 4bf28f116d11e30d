"""Every function of the standard, on the same data here and in array-api-strict."""

import array_api_strict as strict
import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import npcompat
import npcompat.array_api
from tests.array_api.test_namespace import MODULES, standard_names

UNARY = """abs acos acosh asin asinh atan atanh bitwise_invert ceil conj cos cosh exp expm1 floor
    imag isfinite isinf isnan log log1p log2 log10 logical_not negative positive real reciprocal
    round sign signbit sin sinh square sqrt tan tanh trunc"""
BINARY = """add atan2 bitwise_and bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor
    copysign divide equal floor_divide greater greater_equal hypot less less_equal logaddexp
    logical_and logical_or logical_xor maximum minimum multiply nextafter not_equal pow remainder
    subtract"""
FOURIER = "fft.fft fft.ifft fft.rfft fft.irfft fft.hfft fft.ihfft"

# Functions, and the ways to call them. x and y are (3, 4), v is (4,), m is a stack of positive
# definite matrices, i holds indices, and t is their dtype.
CALLS = {
    UNARY: ["x"],
    BINARY: ["x, y", "x, v", "x, 2", "2, x"],
    "all any argmax argmin count_nonzero max mean min prod std sum var linalg.vector_norm": [
        "x",
        "x, axis=0",
        "x, axis=-1, keepdims=True",
    ],
    "std var": ["x, axis=(0, 1), correction=1"],
    "cumulative_sum cumulative_prod": ["v", "x, axis=1, include_initial=True"],
    "sort argsort": ["x", "x, axis=0, descending=True"],
    "clip": ["x", "x, 2", "x, max=y", "x, 1, max=2"],
    "diff flip unstack": ["x", "x, axis=0"],
    "asarray from_dlpack ones_like zeros_like nonzero tril triu matrix_transpose": ["x"],
    "unique_all unique_counts unique_inverse": ["x"],
    "unique_values": ["x[0, :1]"],
    "empty_like": ["x[:0, :]"],
    "empty": ["0", "(0, 2), dtype=t"],
    "ones zeros eye arange": ["2", "2, dtype=t"],
    "arange": ["0, 1, 0.25"],
    "asarray": ["[1.5, 2]", "1j", "x, copy=True"],
    "full": ["2, 1.5", "2, True"],
    "full_like": ["x, 1"],
    "linspace": ["0, 1, 4, endpoint=False"],
    "astype": ["x, xp.complex64"],
    "can_cast result_type": ["x, t"],
    "isdtype": ["t, ('integral', 'complex floating')"],
    "finfo iinfo": ["t", "x"],
    "broadcast_arrays isin": ["x, v"],
    "broadcast_shapes": ["(2, 1), (3,)"],
    "broadcast_to reshape tile": ["v, (1, 4)"],
    "concat stack": ["[x, y], axis=1"],
    "expand_dims roll repeat": ["x, 1"],
    "squeeze": ["x[:1, :], 0"],
    "moveaxis": ["m, 0, -1"],
    "permute_dims": ["x, (1, 0)"],
    "meshgrid": ["v, v", "v, v, indexing='ij'"],
    "take take_along_axis": ["v, i"],
    "repeat": ["v, i"],
    "searchsorted": ["xp.sort(v), x, side='right'"],
    "where": ["x == y, x, v"],
    "matmul linalg.matmul linalg.solve": ["m, v", "m, m"],
    "tensordot vecdot linalg.tensordot linalg.vecdot": ["x, y"],
    "linalg.cross": ["x[:, :3], y[:, :3]"],
    "linalg.outer": ["v, v"],
    """linalg.cholesky linalg.det linalg.diagonal linalg.eig linalg.eigh linalg.eigvals
    linalg.eigvalsh linalg.inv linalg.matrix_norm linalg.matrix_rank linalg.matrix_transpose
    linalg.pinv linalg.qr linalg.slogdet linalg.svd linalg.svdvals linalg.trace""": ["m"],
    "linalg.matrix_power": ["m, 2"],
    FOURIER: ["x", "x, n=6, axis=0, norm='ortho'"],
    "fft.fftn fft.ifftn fft.rfftn fft.irfftn fft.fftshift fft.ifftshift": ["x", "x, axes=(0,)"],
    "fft.fftfreq fft.rfftfreq": ["5", "4, d=0.5, dtype=xp.float32"],
}
CASES = [(name, call) for names, calls in CALLS.items() for name in names.split() for call in calls]
DTYPES = [*strict.__array_namespace_info__().dtypes()]
# Where NumPy contradicts the standard on ordinary values, in some supported version.
NUMPY_WINS = {"argsort", "count_nonzero", "finfo", "linalg.eig", "linalg.eigvals"}


def operands(xp, dtype):
    rng = numpy.random.default_rng(0)
    real, imaginary = rng.integers(0 if dtype[0] in "bu" else -8, 9, (2, 7, 4)) / 2
    data = (real + 1j * imaginary if "complex" in dtype else real).astype(dtype)
    square = rng.integers(0, 3, (2, 4, 4))
    arrays = {
        "x": data[:3],
        "y": data[3:6],
        "v": data[6],
        "m": (square @ square.mT + numpy.diag([1, 3, 5, 7])).astype(dtype),
        "i": numpy.array([3, 0, 0, 1]),
    }
    return {key: xp.asarray(a) for key, a in arrays.items()} | {"xp": xp, "t": getattr(xp, dtype)}


def assert_agree(ours, theirs):
    if hasattr(theirs, "__array_namespace__"):
        expected = npcompat.narrow(numpy.from_dlpack(theirs))
        assert (ours.dtype, ours.shape) == (expected.dtype, expected.shape)
        if expected.dtype.kind in "fc":
            tolerance = 16 * numpy.finfo(expected.dtype).eps
            assert_allclose(ours, expected, rtol=tolerance, atol=tolerance)
        else:
            assert_array_equal(ours, expected)
    elif isinstance(theirs, tuple):
        assert isinstance(ours, tuple)
        assert getattr(ours, "_fields", None) == getattr(theirs, "_fields", None)
        for pair in zip(ours, theirs, strict=True):
            assert_agree(*pair)
    elif hasattr(theirs, "bits"):
        assert_agree((ours.bits, ours.min, ours.max), (theirs.bits, theirs.min, theirs.max))
    elif isinstance(theirs, type(strict.int8)):
        assert getattr(strict, ours.name) == theirs
    else:
        assert (type(ours), ours) == (type(theirs), theirs)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("name", "call"), CASES)
def test_agrees_for_every_dtype_that_the_standard_allows(name, call, allowed):
    namespaces = [npcompat.array_api] + ([] if name in NUMPY_WINS else [npcompat])
    code, compared = compile(f"xp.{name}({call})", name, "eval"), 0
    for dtype in npcompat.__array_namespace_info__().dtypes():
        try:
            expected = eval(code, operands(strict, dtype))
        except (TypeError, ValueError):  # the standard does not define this call for this dtype
            continue
        compared += 1
        for xp in namespaces:
            assert_agree(eval(code, operands(xp, dtype)), expected)
    assert compared or (name.startswith("logical") and "2" in call)


def test_every_function_is_compared():
    functions = {
        f"{submodule}.{name}".lstrip(".")
        for submodule in MODULES
        for name in standard_names(submodule)
    }
    others = {*DTYPES, "e", "inf", "nan", "newaxis", "pi", "fft", "linalg"}
    missing = functions - others - {name for name, _ in CASES}
    assert missing == {"__array_api_version__", "__array_namespace_info__"}
