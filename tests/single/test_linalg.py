"""These run with SciPy where it is installed and without it where it is not; CI does both."""

import numpy
import pytest

import npcompat as np

ORDER = 200


def matrices(dtype, *shape):
    real, imaginary = numpy.random.default_rng(0).standard_normal((2, *shape))
    return (real + 1j * imaginary if dtype == "complex64" else real).astype(dtype)


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def assert_near(got, expected, tolerance=2e-5):
    assert numpy.abs(got - expected).max() <= tolerance * numpy.abs(expected).max()


def like_numpy(name, *args, **kwargs):
    """Call ours, and check that it leaves its input alone and has NumPy's types and shapes."""
    before = [argument.copy() for argument in args]
    ours = getattr(np.linalg, name)(*args, **kwargs)
    theirs = getattr(numpy.linalg, name)(*args, **kwargs)
    assert all((a == b).all() for a, b in zip(args, before, strict=True))
    assert type(ours) is type(theirs)
    for got, want in zip(
        *((r if isinstance(r, tuple) else [r]) for r in (ours, theirs)), strict=True
    ):
        assert (type(got), got.dtype, got.shape) == (type(want), want.dtype, want.shape)
    return ours, theirs


@pytest.fixture(params=[("float32", ()), ("complex64", ()), ("float32", (2, 1))], ids=str)
def a(request):
    dtype, batch = request.param
    return matrices(dtype, *batch, ORDER, ORDER) / ORDER + numpy.eye(ORDER, dtype=dtype)


@pytest.mark.parametrize("order", "CF")
def test_solving_inverting_and_determinants(a, order):
    a = numpy.asarray(a[..., ::-1, :], order=order)
    for shape in [(ORDER,), (ORDER, ORDER), (3, ORDER, 2)]:
        assert_near(*like_numpy("solve", a, matrices(a.dtype, *shape)))
    assert_near(*like_numpy("inv", a))
    assert_near(*like_numpy("det", a))
    ours, theirs = like_numpy("slogdet", a)
    assert_near(ours.sign, theirs.sign)
    numpy.testing.assert_allclose(ours.logabsdet, theirs.logabsdet, atol=1e-4)


def test_hermitian_routines_read_the_triangle_that_numpy_reads(a):
    for upper in (False, True):
        assert_near(*like_numpy("cholesky", a, upper=upper))
    for triangle in "LU":
        assert_near(*like_numpy("eigvalsh", a, UPLO=triangle))
        (values, vectors), (exact, basis) = like_numpy("eigh", a, UPLO=triangle)
        rebuilt = vectors * values[..., None, :] @ adjoint(vectors)
        assert_near(rebuilt, basis * exact[..., None, :] @ adjoint(basis))


@pytest.mark.parametrize("part", [np.s_[...], np.s_[..., :99], np.s_[..., :99, :]], ids=str)
def test_factors_multiply_back(a, part):
    a = a[part]
    assert_near(*like_numpy("svdvals", a))
    assert_near(*like_numpy("svd", a, compute_uv=False))
    like_numpy("svd", a)
    (u, s, vh), _ = like_numpy("svd", a, full_matrices=False)
    assert_near(u * s[..., None, :] @ vh, a)
    assert_near(*like_numpy("qr", a, mode="r"))
    for mode in ("reduced", "complete"):
        (q, r), _ = like_numpy("qr", a, mode=mode)
        assert_near(q @ r, a)


def test_general_eigenproblems(a):
    for matrix in (a, numpy.triu(a)):
        (values, vectors), _ = like_numpy("eig", matrix)
        assert_near(matrix @ vectors, vectors * values[..., None, :])
        ours, theirs = like_numpy("eigvals", matrix)
        assert_near(numpy.sort(abs(ours)), numpy.sort(abs(theirs)), 1e-4)


def test_an_ill_conditioned_system_is_solved_as_well_as_by_numpy():
    u, _, vh = numpy.linalg.svd(matrices("float64", ORDER, ORDER))
    a = (u * numpy.geomspace(1, 1e-9, ORDER) @ vh).astype("float32")
    assert_near(*like_numpy("solve", a, a[0]))
    assert_near(*like_numpy("inv", a))


@pytest.mark.parametrize(("rows", "columns", "rank"), [(5, 5, 2), (200, 100, 50), (10**5, 4, 3)])
def test_rank_cut_offs_fit_single_data(rows, columns, rank):
    random = numpy.random.default_rng(0)
    left, right = random.random((rows, rank)), random.random((rank, columns))
    a, exact, b = np.narrow(left) @ np.narrow(right), left @ right, random.random(rows)
    assert np.linalg.matrix_rank(a) == rank
    assert_near(np.linalg.pinv(a), numpy.linalg.pinv(exact, 1e-10), 1e-3)
    for default in (None, -1):
        assert_near(np.linalg.lstsq(a, b, default)[0], numpy.linalg.lstsq(exact, b)[0], 1e-3)
    assert np.linalg.matrix_rank(a, 0) == columns


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.parametrize(
    "call",
    """fft(x); ifft(x, 33, 0); fft(x, norm="ortho"); hfft(x); irfft(x, 7); rfft(x.real); fft2(x)
    ihfft(x.real, axis=1); ifftn(x, (4, 50), (0, 2)); fftn(x, axes=(1, 1)); fftn(x, (-1, 9), (0, 1))
    rfftn(x.real, axes=(2, 0)); irfftn(x); irfft2(x, (9, 9)); fft(x.T[::2])
    fft(x, out=x.astype("complex64"))""".replace("\n", ";").split(";"),
)
def test_fourier_transforms_match_numpys(call, dtype):
    x = matrices(dtype, 6, 20, 31)
    got, want = (eval(f"np.fft.{call.strip()}", {"np": module, "x": x}) for module in (np, numpy))
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    assert_near(got, want, 1e-6)
