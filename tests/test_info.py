import os
import re
import subprocess
import sys
from importlib import metadata

import numpy
import pytest

import npcompat
from npcompat._info import report


def _rows(text):
    return dict(re.findall(r"^  (\S+(?: \S+)?)  +(.+)$", text, re.MULTILINE))


def test_it_gives_versions_and_frameworks():
    rows = _rows(report())
    assert rows["npcompat"] == metadata.version("npcompat")
    assert rows["numpy"] == numpy.__version__
    assert rows["array_api_strict"] == metadata.version("array-api-strict")
    assert rows["torch"] == npcompat.frameworks().get("torch", "not installed")


def test_it_gives_the_policy_and_its_origin():
    assert _rows(report()).items() >= {("float64", "on"), ("set by", "the default")}
    npcompat.set_allow_float64(False)
    assert _rows(report()).items() >= {("float64", "off"), ("set by", "set_allow_float64")}


@pytest.mark.parametrize(("value", "state"), [("0", "off"), ("yes", "on")])
def test_the_command_names_the_environment_variable(value, state):
    text = subprocess.check_output(
        [sys.executable, "-m", "npcompat", "info"],
        env={**os.environ, "NPCOMPAT_ALLOW_FLOAT64": value},
        text=True,
    )
    assert _rows(text).items() >= {("float64", state), ("set by", "NPCOMPAT_ALLOW_FLOAT64")}
