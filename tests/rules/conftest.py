import pytest


@pytest.fixture(autouse=True)
def _always_off(off):
    pass
