import numpy
import pytest

from tests.instrument.programs import execute


@pytest.mark.parametrize(
    "source",
    [
        "import numpy\nx = numpy.ones(2)",
        "import os, numpy as np, sys\nx = np.ones(2)",
        "import numpy.linalg\nx = numpy.linalg.norm([1, 2])",
        "import numpy.linalg as la\nx = la.norm([1, 2])",
        "from numpy import ones as make\nx = make(2)",
        "from numpy import fft\nx = fft.fftfreq(2)",
        "from numpy.random import default_rng\nx = default_rng(0).random(2)",
        "from numpy.lib.stride_tricks import sliding_window_view as v\nx = v([0.5, 1], 1)",
        "from numpy import *\nx = linspace(0, 1)",
        "from numpy import *\nx = random.rand(2)",
        "from numpy.linalg import *\nx = inv([[2]])",
        "def f():\n    import numpy as np\n    return np.ones(2)\nx = f()",
        "x = __import__('numpy').ones(2)",
        "import importlib\nx = importlib.import_module('numpy.fft').fftfreq(2)",
        "import pytest\nx = pytest.importorskip('numpy').ones(2)",
    ],
)
def test_numpy_means_npcompat(source, off):
    assert execute(source)["x"].dtype == numpy.float32


def test_a_star_import_brings_numpys_names_and_no_others():
    source = "volume = 3\nfrom numpy import *"
    ours = execute(source)
    assert ours.keys() == execute(source, None).keys()
    assert ours["volume"] == 3


@pytest.mark.parametrize(
    "source",
    [
        "import numpy._core.numeric as n\nx = n.ones(2)",
        "from numpy._core.numeric import ones\nx = ones(2)",
        "from numpy import _core\nx = _core.ones(2)",
        "import numpy._core.numeric\nx = numpy._core.numeric.ones(2)",
    ],
)
def test_private_modules_are_numpys_own(source, off):
    assert execute(source)["x"].dtype == numpy.float64


@pytest.mark.parametrize("source", ["import numpy.nothing", "from numpy import float_"])
def test_a_bad_import_fails_as_it_would(source):
    with pytest.raises(ImportError) as theirs:
        execute(source, None)
    with pytest.raises(ImportError) as ours:
        execute(source)
    assert str(ours.value) == str(theirs.value)
