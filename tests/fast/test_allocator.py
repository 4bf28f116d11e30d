import os
import platform
import subprocess
import sys

import pytest

FAULTS = """
import resource, numpy
def faults():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for _ in range(20):
        [numpy.ones(200_000, "f") for _ in range(8)]
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before
faults()
print(faults())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
def test_run_alone_keeps_freed_memory_and_yields_to_the_users_setting(tmp_path):
    (tmp_path / "faults.py").write_text(FAULTS)

    def faults(*words, **names):
        command = [sys.executable, *words]
        return int(subprocess.check_output(command, cwd=tmp_path, env=os.environ | names))

    assert faults("-m", "npcompat", "run", "faults.py") < 1000
    assert faults("-m", "npcompat", "run", "faults.py", MALLOC_TRIM_THRESHOLD_="4096") > 10_000
    imported = "import npcompat; npcompat.set_allow_float64(False); npcompat.ones(3); import faults"
    assert faults("-c", imported) > 10_000
