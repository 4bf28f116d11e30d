import pytest

from tests.instrument.programs import npcompat, output, python, write
from tests.optional import require

SITE = "env/site-packages"
LIBRARY = """
    import numpy as np
    def third(x):
        return np.sqrt(x) / 3
    class Model:
        def step(self, x):
            return x / 3
    def ones():
        return np.ones(1)
"""
MAIN = """
    import numpy as np, lib.core
    def own(x):
        return x / 3
    x = np.ones(1, "f4")
    for y in lib.core.third(x), lib.core.Model().step(x), lib.core.ones(), own(x):
        print(y.dtype.itemsize)
"""


@pytest.fixture
def run(tmp_path):
    write(
        tmp_path, {"main.py": MAIN, f"{SITE}/lib/__init__.py": "", f"{SITE}/lib/core.py": LIBRARY}
    )
    return lambda words: npcompat(tmp_path, *words.split(), PYTHONPATH=str(tmp_path / SITE))


@pytest.mark.parametrize(
    ("words", "sizes"),
    [
        ("--package lib --keep-float64 lib.core:third --keep-float64 main:own main.py", "8448"),
        (
            "--package lib --keep-float64 lib.core:Model.step --keep-float64 __main__ main.py",
            "4848",
        ),
        ("--package lib --keep-float64 lib --keep-float64 __main__:own -m main", "8888"),
        # The rest of a library that is not instrumented stays NumPy's.
        ("--keep-float64 lib.core:third main.py", "8484"),
    ],
)
def test_kept_code_computes_in_double(run, words, sizes):
    assert "".join(output(run(f"run {words}"))) == sizes


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("nothing", "no module nothing"),
        ("lib.nothing", "no module lib.nothing"),
        ("lib.core:step", "defines no function or class step"),
        ("lib:step", "Did you mean lib.core:Model.step?"),
        ("main:nothing", "defines no function or class nothing"),
        ("lib/core.py", "MODULE or MODULE:FUNCTION"),
        ("numpy.linalg", "mark the statement"),
    ],
)
def test_a_name_that_matches_nothing_is_refused(run, name, reason):
    done = run(f"run --keep-float64 {name} main.py")
    assert (done.returncode, done.stdout) == (2, "")
    assert reason in done.stderr


def test_kept_code_is_no_origin(run):
    assert run("trace --strict --package lib --keep-float64 lib main.py").returncode == 0


def test_keeping_from_code(tmp_path):
    main = """
        import npcompat as np
        np.instrument("lib", keep_float64=["lib:third"])
        np.set_allow_float64(False)
        import lib
        print(lib.third(lib.ones()).dtype, lib.ones().dtype)
    """
    write(tmp_path, {"main.py": main, "lib.py": LIBRARY})
    assert output(python(tmp_path, "main.py")) == ["float64", "float32"]


def test_a_kernel_that_needs_double_gets_advice_that_works(tmp_path):
    require("scipy")
    write(tmp_path, {"main.py": "import scipy.signal as s\nprint(*s.find_peaks([0.0, 1, 0])[0])"})
    package = ["--package", "scipy.signal._peak_finding"]
    error = npcompat(tmp_path, "run", *package, "main.py").stderr
    assert "Buffer dtype mismatch" in error
    advice = error.split()[-2:]
    assert advice[0] == "--keep-float64"
    assert output(npcompat(tmp_path, "run", *package, *advice, "main.py")) == ["1"]
