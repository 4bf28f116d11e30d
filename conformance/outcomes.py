"""Running another project's tests in a process of their own, and judging the failures."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pytest

_HERE = Path(__file__).parent
_FINISHED = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)


class CannotRun(Exception):
    """The tests could not be run, so nothing is known about them."""


class Results(NamedTuple):
    outcomes: dict[str, str]  # from a test's id to "passed", "failed" or "skipped"
    failures: dict[str, str]  # from a test's id to its traceback

    def count(self, outcome: str) -> int:
        return sum(found == outcome for found in self.outcomes.values())


def run_pytest(
    arguments: Sequence[str], environment: Mapping[str, str], only: Iterable[str] | None = None
) -> Results:
    """Run pytest in an empty directory, so that it leaves nothing behind."""
    search_path = [str(_HERE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    # A variable left over in the shell must not change what is measured.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("ARRAY_API_TESTS_", "NPCOMPAT_", "PYTEST_"))
    }
    with tempfile.TemporaryDirectory() as directory:
        record, selection = Path(directory, "record.json"), Path(directory, "only.json")
        command = [sys.executable, "-m", "pytest", "-p", "conformance.recorder"]
        command += [f"--record-to={record}", "-p", "no:cacheprovider", "-qq", "--tb=short"]
        command += ["--continue-on-collection-errors", "--no-summary", *arguments]
        if only is not None:
            selection.write_text(json.dumps(list(only)), encoding="utf-8")
            command.append(f"--only-from={selection}")
        variables = {"PYTHONPATH": os.pathsep.join(search_path), "PYTHONHASHSEED": "0"}
        status = subprocess.run(
            command,
            cwd=directory,
            env={**inherited, **variables, **environment},
            stdout=2,  # progress goes to standard error; standard output is for the table
        ).returncode
        if status not in _FINISHED or not record.exists():
            raise CannotRun(f"pytest stopped with status {status}; its output is above")
        results = Results(**json.loads(record.read_text(encoding="utf-8")))
    if only is None and not results.count("passed") and not results.failures:
        raise CannotRun("no test was run")
    return results


def expected_failures(file: str, *sections: str) -> dict[str, str]:
    """Return the reason for each test that those sections of a file in this directory list."""
    content = tomllib.loads((_HERE / file).read_text(encoding="utf-8"))
    return {
        test: group["reason"]
        for section in sections
        for group in content[section]
        for test in group["tests"]
    }


def reason_for(test: str, expected: Mapping[str, str]) -> str | None:
    """Look a test up by its whole id, and then without its parameters."""
    return expected.get(test) or expected.get(test.partition("[")[0])


def print_failures(title: str, failures: Mapping[str, str]) -> None:
    for test, traceback in failures.items():
        print(f"\n{title}: {test}\n{textwrap.indent(traceback, '    ')}")
