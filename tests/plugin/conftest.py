"""The plugin is tested through real pytest runs in other processes."""

import functools

import pytest

from tests.plugin.runs import run_pytest


@pytest.fixture
def project(tmp_path):
    return functools.partial(run_pytest, tmp_path)
