import ast
import importlib
from pathlib import Path

import array_api_strict
import numpy
import pytest

import npcompat as np
import npcompat.array_api as xp

MODULES = ["", ".fft", ".linalg"]


def standard_names(submodule):
    """The names in array-api-strict, without those that it has for its own sake."""
    module = getattr(array_api_strict, submodule[1:], array_api_strict)
    own = {"__version__", "Device", "ArrayAPIStrictFlags"}
    return {name for name in module.__all__ if name not in own and "strict" not in name}


@pytest.mark.parametrize("submodule", MODULES)
def test_has_the_standards_names_and_numpys(submodule):
    ours = importlib.import_module(f"npcompat.array_api{submodule}")
    wanted = standard_names(submodule) | {*importlib.import_module(f"numpy{submodule}").__all__}
    assert wanted <= {*ours.__all__}
    assert [name for name in standard_names(submodule) if not hasattr(ours, name)] == []


@pytest.mark.parametrize("submodule", MODULES)
def test_stubs_name_the_standard_and_the_true_home_of_each_override(submodule):
    ours = importlib.import_module(f"npcompat.array_api{submodule}")
    tree = ast.parse(Path(ours.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    imports = [node for node in tree.body if isinstance(node, ast.ImportFrom)]
    homes = {alias.asname: node.module for node in imports for alias in node.names}
    homes |= {node.name: "stub" for node in tree.body if isinstance(node, ast.FunctionDef)}
    for name in standard_names(submodule):
        home = getattr(getattr(ours, name), "__module__", None) or ""
        assert name in homes
        assert homes[name].startswith("npcompat.array_api.") == home.startswith(
            "npcompat.array_api."
        )


def test_submodules_are_the_standards():
    assert xp.linalg is importlib.import_module("npcompat.array_api.linalg")
    assert xp.fft is importlib.import_module("npcompat.array_api.fft")
    assert np.array_api is xp
    assert xp.__array_api_version__ == array_api_strict.__array_api_version__


def test_numpys_calls_still_work(allowed):
    assert xp.linspace(0, 1).shape == (50,)
    assert xp.std(xp.asarray([1.0, 2.0, 3.0]), ddof=1) == 1
    assert xp.linalg.svd(xp.eye(2), compute_uv=False).tolist() == [1, 1]


def test_the_switch_has_the_same_rules(off):
    assert xp.zeros(1, dtype=xp.float64).dtype == xp.fft.fftfreq(2).dtype == xp.float32
    assert xp.mean(xp.full((10**6, 2), 0.1), axis=0).tolist() == [numpy.float32(0.1)] * 2
    double = numpy.zeros(2)
    xp.reshape(xp.asarray(double), (2, 1))[0] = 7
    assert double[0] == 7
