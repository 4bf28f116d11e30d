import importlib
import inspect
import sys

import numpy
import pytest

from npcompat import allow_float64, instrument
from tests.instrument.programs import write

HALVE = "import numpy as np\ndef halve():\n    return np.arange(2) / 2\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    files = ["solver/__init__.py", "solver/steps.py", "solver/late.py", "solver_two.py"]
    write(tmp_path, dict.fromkeys(files, HALVE))
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module
    for name in [name for name in sys.modules if name.startswith("solver")]:
        del sys.modules[name]


def test_only_the_named_package_follows_the_policy_until_undone(load):
    hooks = list(sys.meta_path)
    hook = instrument("solver")
    modules = [load("solver"), load("solver.steps"), load("solver_two")]
    hook.undo()
    hook.undo()
    modules.append(load("solver.late"))
    assert sys.meta_path == hooks
    assert [module.halve().dtype for module in modules] == ["f8"] * 4
    with allow_float64(False):
        assert [module.halve().dtype for module in modules] == ["f4", "f4", "f8", "f8"]


def test_an_instrumented_module_can_be_inspected_and_reloaded(load, off):
    with instrument("solver"):
        solver = importlib.reload(load("solver"))
    assert inspect.getsource(solver.halve) in HALVE
    assert solver.halve().dtype == numpy.float32


def test_a_package_that_is_already_imported_is_refused(load):
    load("solver.steps")
    with pytest.raises(RuntimeError, match="solver is already imported"):
        instrument("solver_two", "solver")


def test_instrumenting_twice_is_harmless(load, off):
    with instrument("solver"):
        load("solver")
        instrument("solver").undo()
        assert load("solver.steps").halve().dtype == numpy.float32


@pytest.mark.parametrize(
    ("packages", "error", "message"),
    [
        ((), TypeError, "at least one"),
        ((sys,), TypeError, "by its name"),
        (("src/solver",), ValueError, "not the name"),
        (("numpy.ma",), ValueError, "runs on it"),
    ],
)
def test_bad_names(packages, error, message):
    with pytest.raises(error, match=message):
        instrument(*packages)
