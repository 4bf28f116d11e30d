"""Says what float32 breaks: on one screen, as JSON, and in the exit status."""

import json
import os
import textwrap
from collections.abc import Generator
from itertools import groupby
from pathlib import Path
from typing import Any

import pytest

from npcompat._pytest_plugin.findings import Finding
from npcompat._pytest_plugin.results import Results
from npcompat._pytest_plugin.sources import Sources
from npcompat._pytest_plugin.thresholds import SUMMARY_ROWS

_MEANINGS = {
    "wrong": "beyond float32's rounding",
    "error": "an exception, by the line that raised it",
    "stalls": "far slower than with float64 on",
    "dtype": "an assertion about float64 itself",
    "rounding": "within float32's tolerance",
}
_IDLE = (
    "Nothing consulted the policy, so float32 was not tested and this run fails.",
    "Name the packages that say `import numpy` with --float64-packages.",
)
_LONGEST_MESSAGE = 100

Group = list[tuple[str, Finding]]


def _shares(wishes: list[int], rows: int) -> list[int]:
    """Deal out the rows one at a time, so that every kind gets some."""
    shares = [0] * len(wishes)
    for turn in range(rows):
        for index, wish in enumerate(wishes):
            if turn < wish and sum(shares) < rows:
                shares[index] += 1
    return shares


class Summary:
    def __init__(self, results: Results, sources: Sources, report: Path | None) -> None:
        self._results, self._sources, self._report = results, sources, report

    def _is_idle(self) -> bool:
        return bool(self._results.consulted) and not self._results.ever_consulted

    def _entry(self, nodeid: str, finding: Finding) -> dict[str, object]:
        file = finding.file and self._sources.short(finding.file)
        entry = {"id": nodeid, **vars(finding), "file": file}
        return {key: value for key, value in entry.items() if value is not None}

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._is_idle() and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        if self._report:
            tests = [self._entry(*found) for found in self._results.findings().items()]
            try:
                self._report.parent.mkdir(parents=True, exist_ok=True)
                self._report.write_text(json.dumps({"tests": tests}, indent=2) + "\n", "utf-8")
            except OSError as error:
                pytest.exit(f"--float64-report: {error}", pytest.ExitCode.USAGE_ERROR)

    # The outermost wrapper, so that this comes last and stays on the screen.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None]:
        result = yield
        findings, consulted = self._results.findings(), self._results.consulted
        if not (findings or consulted):
            return result
        terminalreporter.write_sep("=", "with float64 off")
        for line in self._lines(findings, everything=terminalreporter.verbosity > 0):
            terminalreporter.write_line(line, bold=not line.startswith(" "))
        if self._is_idle():
            terminalreporter.write_line("\n".join(_IDLE), red=True, bold=True)
        elif consulted:
            idle = [nodeid for nodeid, did in consulted.items() if not did]
            tests = f"{len(consulted)} test{'s' * (len(consulted) != 1)}"
            terminalreporter.write_line(f"{len(idle)} of {tests} never consulted the policy")
            for nodeid in idle if terminalreporter.verbosity > 1 else ():
                terminalreporter.write_line(f"  {nodeid}")
        return result

    def _lines(self, findings: dict[str, Finding], everything: bool) -> list[str]:
        kinds: dict[str, list[Group]] = {}
        for kind, found in groupby(findings.items(), key=lambda entry: entry[1].kind):
            places: dict[object, Group] = {}
            for nodeid, finding in found:
                place = (finding.file, finding.line) if finding.file else finding.message
                places.setdefault(place, []).append((nodeid, finding))
            kinds[kind] = list(places.values())
        kinds.get("error", []).sort(key=len, reverse=True)
        wishes = list(map(len, kinds.values()))
        shares = wishes if everything else _shares(wishes, SUMMARY_ROWS)
        lines = []
        for (kind, groups), share in zip(kinds.items(), shares, strict=True):
            ids = [nodeid for group in groups for nodeid, _ in group]
            heading = f"{len(ids)} {kind}: {_MEANINGS[kind]}"
            if accepted := len(self._results.accepted.intersection(ids)):
                heading += f" ({accepted} accepted)"
            if hidden := sum(map(len, groups[share:])):
                heading += f" (-v shows {hidden} more)"
            lines.append(heading)
            for group in groups[:share]:
                lines += (
                    [self._row(*entry) for entry in group]
                    if everything
                    else [self._row(*group[0], len(group) - 1)]
                )
        return lines

    def _row(self, nodeid: str, finding: Finding, others: int = 0) -> str:
        message = textwrap.shorten(finding.message, _LONGEST_MESSAGE, placeholder=" ...")
        row = f"  {nodeid}{f' and {others} more' if others else ''}: {message}"
        if finding.file is None:
            return row
        file = self._sources.short(finding.file).rpartition(f"site-packages{os.sep}")[2]
        place = "line " if file.endswith(nodeid.partition("::")[0] or "::") else f"{file}:"
        return f"{row} ({place}{finding.line})"
