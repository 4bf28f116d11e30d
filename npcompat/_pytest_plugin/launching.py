"""Starts this same pytest command again, and follows what the new process reports."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from npcompat._policy import ENVIRONMENT_VARIABLE
from npcompat._pytest_plugin.job import Job

_POLL_SECONDS = 0.02
_TEARDOWN_SECONDS = 5


def _coverage() -> Any:
    """Return coverage.py's measurement of this process, if there is one."""
    measurement = getattr(sys.modules.get("coverage"), "Coverage", None)
    return measurement and measurement.current()


class Launcher:
    def __init__(self, config: pytest.Config, environment: dict[str, str], path: list[str]) -> None:
        self._config, self._environment, self._path = config, environment, path

    def _command(self, job: Job) -> tuple[list[str], dict[str, str]]:
        given = self._config.invocation_params
        arguments = list(map(str, given.args))
        environment = self._environment | {ENVIRONMENT_VARIABLE: str(int(job.policy))}
        if _coverage():
            environment["COVERAGE_FILE"] = os.path.join(job.folder, "coverage")
        launch = sys.orig_argv[1 : len(sys.orig_argv) - len(arguments)]
        is_pytest = launch and Path(launch[-1]).name.removesuffix(".exe") in ("pytest", "py.test")
        # The same words keep Python's own options, and a wrapper such as `coverage run`.
        if not (is_pytest and sys.orig_argv[1:] == launch + arguments):
            named = [f"-p{plugin}" for plugin in given.plugins or () if isinstance(plugin, str)]
            launch = ["-P", "-m", "pytest", *named]
            environment["PYTHONPATH"] = os.pathsep.join(self._path)
        ours = [f"--float64-job={job.folder}"]
        if isinstance(seed := self._config.getoption("randomly_seed", None), int):
            ours.append(f"--randomly-seed={seed}")  # so that both policies get the same numbers
        return [sys.executable, *launch, *ours, *arguments], environment

    def events(self, job: Job) -> Iterator[tuple[str, dict[str, Any]]]:
        """Run the job, and yield each event. The last is `exited`, with the process's status."""
        job.save()
        job.events.write_bytes(b"")
        command, environment = self._command(job)
        folder = self._config.invocation_params.dir
        with job.events.open("rb") as events:
            process = subprocess.Popen(command, cwd=folder, env=environment)
            try:
                unfinished, is_running = b"", True
                while is_running:
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_POLL_SECONDS)
                    is_running = process.returncode is None
                    *lines, unfinished = (unfinished + events.read()).split(b"\n")
                    yield from map(json.loads, lines)
            except KeyboardInterrupt:
                # Ctrl-C reaches that process too, which has fixtures to tear down.
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_TEARDOWN_SECONDS)
                raise
            finally:
                process.kill()
                process.wait()
        if coverage := _coverage():
            for file in Path(job.folder).glob("coverage*"):
                data = sys.modules["coverage"].CoverageData(str(file))
                data.read()
                coverage.get_data().update(data)
        yield "exited", {"status": process.returncode}
