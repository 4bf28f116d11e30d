import pytest
from hypothesis import settings

from npcompat import _policy, allow_float64

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _float64_starts_on(monkeypatch):
    monkeypatch.delenv(_policy.ENVIRONMENT_VARIABLE, raising=False)
    monkeypatch.setattr(_policy.PROCESS, "allow", True)
    monkeypatch.setattr(_policy.PROCESS, "origin", "the default")


@pytest.fixture
def off():
    with allow_float64(False):
        yield


@pytest.fixture(params=[True, False], ids=["on", "off"])
def allowed(request):
    """Run the test under each policy; the value is the flag."""
    with allow_float64(request.param):
        yield request.param
