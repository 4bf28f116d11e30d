import numpy
import pytest

from tests.instrument.programs import execute, npcompat, output, write

IMPORTS = "import numpy, numpy as np, numpy.linalg as la\nfrom numpy import power, add as plus\n"


@pytest.mark.parametrize(
    "test",
    [
        "real.power is np.power",
        "power is real.power",
        "not (real.add is not plus)",
        "real.linalg.norm is la.norm and real.sum is numpy.sum",
        "np.power is power and real.add is not np.power and None is not np.sum",
    ],
)
def test_numpys_function_is_the_one_that_the_program_names(allowed, test):
    assert execute(f"{IMPORTS}def shadow(power): pass\nresult = {test}")["result"] is True


def test_dir_lists_numpys_names_alone():
    assert {*execute("import numpy\nnames = dir(numpy)")["names"]} <= {*dir(numpy)}


def test_a_clone_of_the_namespace_does_not_load_the_extended_types(tmp_path):
    source = """
        import sys, numpy
        exec(f"from {numpy.__name__} import *", clone := {})
        print("zeros" in clone, "ml_dtypes" in sys.modules)
    """
    write(tmp_path, {"main.py": source})
    assert output(npcompat(tmp_path, "run", "main.py")) == ["True", "False"]
