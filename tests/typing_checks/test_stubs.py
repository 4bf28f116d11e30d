import pytest

from tools import generate_stubs

MODULES = generate_stubs.mirrors()


@pytest.mark.parametrize("name", MODULES)
def test_the_stub_has_not_drifted(name):
    written = MODULES[name].with_suffix(".pyi").read_text(encoding="utf-8")
    assert written == generate_stubs.render(name, MODULES), "run tools/generate_stubs.py"


def test_no_stub_has_outlived_its_module():
    stubs = generate_stubs.PACKAGE.rglob("*.pyi")
    assert [stub for stub in stubs if not stub.with_suffix(".py").exists()] == []
