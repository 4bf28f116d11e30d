"""The runner, on a miniature suite laid out like the real one."""

import pytest

from conformance import array_api_suite

MINIATURE = """
import importlib, os
xp = importlib.import_module(os.environ["ARRAY_API_TESTS_MODULE"])

def test_skips_double_only_when_off():
    skipped = os.environ.get("ARRAY_API_TESTS_SKIP_DTYPES")
    assert (xp.ones(1).dtype, skipped) in [("float64", None), ("float32", "float64,complex128")]
"""
CONFTEST = """
def pytest_addoption(parser):
    for name in ["--max-examples", "--skips-file", "--xfails-file"]:
        parser.addoption(name)
    parser.addoption("--disable-deadline", action="store_true")
"""


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.setattr(array_api_suite, "_REQUIRED", {})
    (tmp_path / "array-api/src/array_api_stubs").mkdir(parents=True)
    (tmp_path / "array_api_tests").mkdir()
    (tmp_path / "pytest.ini").write_text("[pytest]")
    (tmp_path / "conftest.py").write_text(CONFTEST)
    (tmp_path / "array_api_tests/test_special_cases.py").write_text(MINIATURE)
    return tmp_path


def table(output):
    rows = [line.strip("|").split("|") for line in output.splitlines() if line.startswith("| `")]
    return [" ".join(cell.strip(" `") for cell in row) for row in rows]


def test_a_clean_run_ignores_the_shells_variables(checkout, capsys, monkeypatch):
    monkeypatch.setenv("NPCOMPAT_ALLOW_FLOAT64", "0")
    monkeypatch.setenv("ARRAY_API_TESTS_SKIP_DTYPES", "int8")
    assert array_api_suite.main([str(checkout)]) == 0
    assert table(capsys.readouterr().out) == [
        f"{namespace} {float64} 1 0 0 0 0"
        for namespace in ("npcompat.array_api", "npcompat")
        for float64 in ("on", "off")
    ]


def test_a_failure_is_expected_only_where_it_is_listed(checkout, capsys):
    (checkout / "array_api_tests/test_linalg.py").write_text("def test_eig(): assert 0, 'real'")
    assert array_api_suite.main([str(checkout), "--peers"]) == 1
    output = capsys.readouterr().out
    assert "npcompat.array_api, float64 on: array_api_tests/test_linalg.py::test_eig" in output
    assert table(output)[1:5] == [
        "npcompat.array_api off 1 0 0 1 1",
        "npcompat on 1 0 0 1 0",
        "npcompat off 1 0 0 1 0",
        "numpy - 1 0 0 1 -",
    ]


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        array_api_suite.main([*map(str, arguments)])
    assert stop.value.code == 2
    return capsys.readouterr().err


def test_what_cannot_run_says_why(checkout, capsys, monkeypatch):
    assert "is not a directory" in refusal(capsys, checkout / "absent")
    assert "is not a checkout of array-api-tests" in refusal(capsys, checkout / "array-api")
    assert "no test was run" in refusal(capsys, checkout, "-k", "absent")
    (checkout / "conftest.py").write_text("import absent")
    assert "pytest stopped with status 4" in refusal(capsys, checkout)
    monkeypatch.setattr(array_api_suite, "_REQUIRED", {"absent": "some-package"})
    assert "pip install some-package" in refusal(capsys, checkout)
    (checkout / "array-api/src/array_api_stubs").rmdir()
    assert "git submodule update --init" in refusal(capsys, checkout)
