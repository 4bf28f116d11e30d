import pytest

from npcompat._fast import threads


@pytest.fixture(autouse=True)
def _always_off(off):
    pass


@pytest.fixture
def two_threads(monkeypatch):
    """Use a helper thread whatever the machine, and in a worker of pytest-xdist too."""
    monkeypatch.setattr(threads, "count", lambda: 2 if threads.ARE_RELIABLE else 1)
