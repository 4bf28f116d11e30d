"""The runner, on a miniature suite in the place of NumPy's."""

import pytest

from conformance import numpy_suite

MINIATURE = """
import numpy as np
import numpy.linalg as la
from numpy import _core
from numpy.fft import fft

def test_every_public_import_is_ours():
    assert (np.__name__, la.__name__) == ("npcompat", "npcompat.linalg")
    assert (fft.__module__, _core.__name__) == ("npcompat.fft", "numpy._core")

def test_fails_with_both():
    assert np.ones(1).dtype == "float32"
"""


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(numpy_suite, "ROOT", tmp_path)
    (tmp_path / "_core/tests").mkdir(parents=True)
    (tmp_path / "_core/tests/test_miniature.py").write_text(MINIATURE)
    return tmp_path


def test_listed_differences_and_numpys_own_failures_pass(root, capsys):
    listed = "import numpy\ndef test_function_like(): assert numpy.__name__ == 'numpy'"
    (root / "_core/tests/test_overrides.py").write_text(listed)
    assert numpy_suite.main(["--only", "_core/tests"]) == 0
    summary = "1 passed, 0 skipped, 1 fail with NumPy too, 1 listed differences, 0 unexpected"
    assert summary in capsys.readouterr().out


def test_a_file_that_cannot_be_loaded_is_never_excused(root, capsys):
    (root / "_core/tests/test_new.py").write_text("import absent")
    assert numpy_suite.main(["--only", "_core/tests"]) == 1
    assert "Unexpected difference: _core/tests/test_new.py" in capsys.readouterr().out


def test_missing_tests_are_refused(root, capsys):
    with pytest.raises(SystemExit) as stop:
        numpy_suite.main([])
    assert stop.value.code == 2
    assert "NumPy's tests are not at" in capsys.readouterr().err
