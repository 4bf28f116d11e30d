import numpy
import pytest
from numpy.testing import assert_allclose

import npcompat as np
import npcompat.array_api as xp


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "int64"])
@pytest.mark.parametrize("size", [3, 100])
def test_eigenvalues_are_complex_even_where_all_are_real(dtype, size, allowed):
    x = numpy.stack([numpy.diag(numpy.arange(size)) + numpy.eye(size, k=1)] * 2).astype(dtype)
    values, vectors = result = xp.linalg.eig(x)
    assert result._fields == ("eigenvalues", "eigenvectors")
    assert values.dtype == vectors.dtype == np.result_type(dtype, "complex64")
    assert xp.linalg.eigvals(x).dtype == values.dtype
    assert_allclose(x @ vectors, vectors * values[:, None, :], atol=1e-4)


def test_pinv_cuts_off_by_the_dtypes_precision(allowed):
    x = xp.asarray([[1, 0], [0, 1e-8]], dtype=xp.float32)
    assert xp.linalg.pinv(x).tolist() == [[1, 0], [0, 0]]
    for options in ({"rtol": 1e-9}, {"rcond": 1e-9}):
        assert xp.linalg.pinv(x, **options)[1, 1] == pytest.approx(1e8)
    assert xp.linalg.pinv([[2]]).tolist() == [[0.5]]
