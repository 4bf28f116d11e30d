"""Factorisations are as good as NumPy's, and a rank counts what is real and not what is noise."""

import numpy
import pytest

import npcompat as np


def assert_near(got, expected, tolerance):
    assert numpy.abs(got - expected).max() <= tolerance * numpy.abs(expected).max()


@pytest.mark.parametrize("scale", [1e15, 1e-20])
def test_eigenvalues_at_any_scale(scale):
    values = np.linalg.eigvals(np.diag(np.linspace(1, 2, 64)) * scale)
    assert values.real.max() == pytest.approx(2 * scale, rel=1e-6, abs=0)


def test_the_small_eigenvalues_of_a_graded_covariance():
    table = np.random.default_rng(0).normal(size=(2000, 64)) * np.geomspace(1, 1e4, 64)
    exact = numpy.linalg.eigvalsh(numpy.cov(table.T))
    numpy.testing.assert_allclose(np.linalg.eigh(np.cov(table.T))[0], exact, rtol=1e-4)


def test_the_square_of_a_second_difference():
    d = 2 * np.eye(400) - np.eye(400, k=1) - np.eye(400, k=-1)
    assert np.linalg.det(d @ d) == pytest.approx(160801, rel=1e-4)
    assert np.linalg.eigvalsh(d @ d)[0] == pytest.approx(3.767e-9, rel=1e-3)


@pytest.mark.parametrize(("rows", "columns", "rank"), [(5, 5, 2), (200, 100, 50), (10**5, 4, 3)])
@pytest.mark.parametrize("grading", [1, 1e5])
def test_rounding_noise_adds_no_rank(rows, columns, rank, grading):
    random = numpy.random.default_rng(0)
    left, right = random.random((rows, rank)), random.random((rank, columns))
    right *= numpy.geomspace(1, grading, columns)
    a, exact, b = np.narrow(left) @ np.narrow(right), left @ right, random.random(rows)
    assert np.linalg.matrix_rank(a) == np.linalg.matrix_rank(a.T) == rank
    assert_near(np.linalg.pinv(a), numpy.linalg.pinv(exact, 1e-13), 1e-3)
    for default in (None, -1):
        assert_near(np.linalg.lstsq(a, b, default)[0], numpy.linalg.lstsq(exact, b)[0], 1e-3)
    assert np.linalg.matrix_rank(a, 0) == columns


def test_columns_of_different_sizes_lose_no_rank():
    a = np.linspace(500, 4000, 36)
    matrix, y = np.vander(a, 3), 50 + 0.1 * a + 1e-5 * a**2
    solution, _, rank, _ = np.linalg.lstsq(matrix, y)
    assert rank == np.linalg.matrix_rank(matrix) == np.linalg.matrix_rank(matrix.T) == 3
    for found, tolerance in [(solution, 1e-5), (np.linalg.pinv(matrix) @ y, 1e-4)]:
        numpy.testing.assert_allclose(found, [1e-5, 0.1, 50], rtol=tolerance)


def test_stacks_hermitian_matrices_and_subclasses():
    vectors = np.random.default_rng(0).normal(size=(6, 6))
    stack = np.stack([vectors[:, :rank] @ vectors[:, :rank].T for rank in (6, 0, 2)])
    assert np.linalg.matrix_rank(stack).tolist() == [6, 0, 2]
    assert np.linalg.matrix_rank(np.tril(stack), hermitian=True).tolist() == [6, 0, 2]
    assert np.linalg.matrix_rank(stack[2] * (1 + 2j)) == 2
    inverse = np.linalg.pinv(numpy.matrix(stack[2]))
    assert (type(inverse), inverse.dtype) == (numpy.matrix, "float32")


def test_the_standards_rank_has_the_standards_cut_off():
    basis = numpy.linalg.qr(numpy.random.default_rng(0).normal(size=(100, 2)))[0]
    assert np.array_api.linalg.matrix_rank((basis * [1, 1e-6]).astype("f")) == 1


def test_a_row_that_should_be_zero_adds_no_rank():
    q = np.array([0, np.pi])  # a folded arm
    jacobian = np.array([-np.cumsum(np.sin(q)[::-1])[::-1], np.cumsum(np.cos(q)[::-1])[::-1]])
    assert np.linalg.matrix_rank(jacobian) == 1
    assert_near(np.linalg.pinv(jacobian), numpy.array([[0, 0], [0, -1]]), 1e-6)
    a = np.random.default_rng(0).normal(size=(5, 5))
    assert np.linalg.matrix_rank(np.linalg.qr(a[:, :2] @ a[:2]).R) == 2


def test_a_column_that_cancelled_adds_no_rank_and_a_small_one_does():
    x = np.linspace(1, 6, 50)
    cancelled = np.sin(x) ** 2 + np.cos(x) ** 2 - 1
    assert cancelled.any()
    matrix = np.column_stack([np.ones(50), x * 1e-8, cancelled])
    solution, _, rank, _ = np.linalg.lstsq(matrix, 1 + x)
    assert rank == 2
    numpy.testing.assert_allclose(solution, [1, 1e8, 0], rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("shape", [(6, 6), (60, 6), (6, 60)])
@pytest.mark.parametrize("last", [1e-10, 1e10])
def test_graded_rows_or_columns_lose_no_rank(shape, last):
    a = np.random.default_rng(0).normal(size=shape) * np.geomspace(1, last, shape[1])
    assert np.linalg.matrix_rank(a) == np.linalg.matrix_rank(a.T) == 6


def test_one_heavy_equation_hides_no_other():
    a = np.random.default_rng(0).normal(size=(5, 3)) * np.array([[1e8], [1], [1], [1], [1.0]])
    assert np.linalg.matrix_rank(a) == np.linalg.matrix_rank(a.T) == 3


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_products_on_the_way_stay_in_range(scale):
    x = np.array([1.0, 2, 4])
    assert np.linalg.cond(np.diag(x) * scale, "fro") == pytest.approx(5.25)
    assert_near(np.gradient(x, x * scale), numpy.full(3, 1 / scale), 1e-6)
    assert np.roots(np.array([1 / scale, 0, -scale])).real.max() == pytest.approx(scale, abs=0)


def test_a_row_that_is_merely_small_has_its_noise_left_small():
    direction = np.array([1, 0.02, 0.03])
    direction /= np.linalg.norm(direction)
    assert np.linalg.matrix_rank(np.eye(3) - np.outer(direction, direction)) == 2
    years = np.linspace(1990, 2020, 31)
    assert np.linalg.matrix_rank(np.vander(years, 3)) == 3
