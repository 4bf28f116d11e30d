import subprocess
import sys

import numpy
import pytest
from numpy.testing import assert_array_equal

import npcompat as np
from tests.neighbours.checks import table
from tests.optional import require

numba = require("numba")
pytestmark = pytest.mark.filterwarnings("error")


def compiled(code, module, **options):
    names = {"np": module, "sin": module.sin, "linalg": module.linalg}
    return numba.njit(eval(f"lambda x, rng: {code}", names), **options)


@pytest.mark.parametrize(
    "code",
    [
        "np.zeros(4) + np.sum(x) * np.pi + sin(x)",
        "np.clip(np.sort(x), 2, 5) + linalg.norm(x) + np.linalg.norm(x)",
        "np.float32(np.finfo(np.float32).eps) * np.iinfo(np.int8).max",
        "np.array([[i / 3 * j for i in range(2)] for j in range(2)])",
        "rng.normal(0, 1, 3)",
    ],
)
def test_compiled_code_is_numpys_under_either_policy(code):
    x = table()[0]
    expected = compiled(code, numpy)(x, numpy.random.default_rng(0))
    for allowed in (True, False):
        with np.allow_float64(allowed):
            result = compiled(code, np)(x, np.random.default_rng(0))
        assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize("code", ["np.sqrt(x)", "sin(x)", "np.sum(x)"])
def test_our_functions_are_parallelised(code, off):
    # numba warns, and so fails this test, if it finds nothing to run in parallel.
    result = compiled(code, np, parallel=True)(np.ones(4), None)
    assert result == pytest.approx(eval(code, {"np": np, "sin": np.sin, "x": np.ones(4)}))


def test_closures_and_our_own_constants(off):
    def make(xp):
        return numba.njit(lambda x: xp.sum(xp.sqrt(x).astype(xp.float_)))

    assert make(np)(np.full(3, 4.0)) == 6


def test_a_users_overload_of_our_function_is_found():
    numba.extending.overload(np.sort_complex)(lambda a: lambda a: -1)
    assert compiled("np.sort_complex(x)", np)(np.ones(2), None) == -1


def test_vectorize(allowed):
    halve = numba.vectorize(lambda value: np.divide(value, np.float32(2)))
    assert_array_equal(halve(np.ones(2)), np.full(2, 0.5), strict=True)


PROGRAM = """
import numba
import numpy as np

@numba.njit(cache=True)
def third(x):
    return np.sqrt(x) / np.full(1, 3.0)

print(third(np.ones(1)).dtype, (np.ones(1) / np.arange(3, 4)).dtype, len(third.stats.cache_hits))
"""


def test_a_cached_function_in_an_instrumented_program(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "npcompat", "run", "program.py"]
    outputs = [subprocess.check_output(command, cwd=tmp_path, text=True) for _ in range(2)]
    assert outputs == ["float64 float32 0\n", "float64 float32 1\n"]


LATE = """
import sys, numba
numba.njit(lambda: 1)()
print("npcompat" in sys.modules, numba.core.bytecode.get_function_object.__module__)

import npcompat as np
np.instrument("kernel")
import kernel
print(numba.njit(kernel.half)(3), numba.njit(lambda: np.sum(np.ones(9)), parallel=True)())
"""


def test_numba_is_left_alone_until_npcompat_is_imported(tmp_path):
    (tmp_path / "kernel.py").write_text("def half(x):\n    return x / 2")
    command = [sys.executable, "-W", "error", "-c", LATE]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert printed.split() == ["False", "numba.core.bytecode", "1.5", "9.0"]
