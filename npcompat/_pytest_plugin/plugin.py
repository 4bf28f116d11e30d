"""Puts together the parts that this process needs."""

import argparse
import tempfile
import threading
from contextlib import ExitStack

import pytest

from npcompat._policy import is_allow_float64
from npcompat._pytest_plugin.consulting import Consulting
from npcompat._pytest_plugin.flag import Witness, in_force, restored
from npcompat._pytest_plugin.instrumenting import Instrumenting
from npcompat._pytest_plugin.job import Job
from npcompat._pytest_plugin.launching import Launcher
from npcompat._pytest_plugin.relay import Relay
from npcompat._pytest_plugin.results import Results, remembered_seconds
from npcompat._pytest_plugin.running import Running
from npcompat._pytest_plugin.second_run import SecondRun
from npcompat._pytest_plugin.selection import Selection
from npcompat._pytest_plugin.settings import read_settings
from npcompat._pytest_plugin.sources import Sources
from npcompat._pytest_plugin.stalls import Stalls
from npcompat._pytest_plugin.summary import Summary
from npcompat._pytest_plugin.triage import Triage


class Plugin:
    """Made once an option or a marker has asked for it, in each process of the run."""

    def __init__(
        self,
        config: pytest.Config,
        options: argparse.Namespace,
        environment: dict[str, str],
        path: list[str],
    ) -> None:
        self._settings = settings = read_settings(config, options)
        self._job = job = Job.load(options.float64_job) if options.float64_job else None
        self._launcher = Launcher(config, environment, path)
        self._sources = Sources(config.rootpath, settings.packages)
        self._second_run: SecondRun | None = None
        self._session = session = ExitStack()
        config.add_cleanup(session.close)

        asked = job.policy if job else next(iter(settings.policies), None)
        self._policy = is_allow_float64() if asked is None else asked
        session.enter_context(restored())
        session.enter_context(in_force(asked))  # for imports and parameters too
        self.selection = Selection(config, settings.policies, self._policy, job)
        parts: list[object] = [self.selection, Running()]
        if settings.packages or settings.keep:
            parts.append(Instrumenting(settings, session))
        if not self._policy:
            folder = session.enter_context(tempfile.TemporaryDirectory(prefix="npcompat-"))
            witness = Witness(folder, session.enter_context(pytest.MonkeyPatch.context()))
            parts.append(Consulting(witness))
            # A debugger should find each test as it was when it failed.
            if not getattr(options, "usepdb", False):
                parts.append(Triage(config, settings, self._sources))
        for part in parts:
            config.pluginmanager.register(part)
        config.pluginmanager.register(self, "npcompat-policy")

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        if hasattr(config, "workerinput"):  # xdist passes its workers' reports on
            return
        if self._job:
            config.pluginmanager.register(Relay(config, self._job, self.selection, self._session))
            return
        results, sources = Results(config), self._sources
        self._second_run = SecondRun(
            not self._policy, self._launcher, self.selection, results, sources
        )
        for part in results, self._second_run, Summary(results, sources, self._settings.report):
            config.pluginmanager.register(part)

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config, job = session.config, self._job
        seconds = job.seconds if job else remembered_seconds(config)
        # Only the main thread gets signals.
        if seconds and not self._policy and threading.current_thread() is threading.main_thread():
            config.pluginmanager.register(
                Stalls(seconds, self._settings.patience, job, self._session)
            )

    def pytest_report_header(self) -> str:
        settings = self._settings
        lists = {
            "instrumenting": settings.packages,
            "keeping": settings.keep,
            "accepting": settings.accept,
        }
        details = [f", {verb} {', '.join(names)}" for verb, names in lists.items() if names]
        return f"npcompat: float64 {settings.choice or 'as marked'}{''.join(details)}"

    def finish(self, session: pytest.Session) -> None:
        """Run the other policy's tests, now that this process has run its own."""
        if self._second_run:
            self._second_run.run_tests(session)
