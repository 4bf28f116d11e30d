"""Gives the exception that failed a test its kind."""

import linecache
import re
import sys
import unittest
from dataclasses import dataclass, replace
from types import TracebackType
from typing import Any

import numpy
import pytest

from npcompat._pytest_plugin.closeness import text_difference
from npcompat._pytest_plugin.findings import MILD, Finding, first_line, gravest
from npcompat._pytest_plugin.sources import Sources, entries
from npcompat._pytest_plugin.stalls import Stalled


@dataclass
class Checked:
    """What a `Block` found. Each function from `traceback` inwards has run to its end."""

    finding: Finding
    traceback: TracebackType
    #: What the outermost of them would have returned.
    result: object = None


def is_skip(error: BaseException) -> bool:
    return isinstance(error, pytest.skip.Exception | pytest.xfail.Exception | unittest.SkipTest)


def cut_short(finding: Finding, place: str) -> Finding:
    """A mild failure counts as wrong where it has kept other checks from running."""
    if finding.kind not in MILD:
        return finding
    message = f"{finding.kind} ended {place} early, so the rest is unchecked"
    return replace(finding, kind="wrong", message=message, tolerance=None)


def finding_of(error: BaseException, start: TracebackType | None, sources: Sources) -> Finding:
    """Judge an exception that has unwound the frames from `start` inwards."""
    if checked := getattr(error, "float64_checked", None):
        for entry in entries(start):
            if entry is checked.traceback:
                break
            frame = entry.tb_frame
            if not str(frame.f_globals.get("__name__")).startswith("npcompat."):
                return cut_short(checked.finding, frame.f_code.co_name)
        return checked.finding  # type: ignore[no-any-return]
    if isinstance(error, BaseExceptionGroup):
        found: Any = gravest(finding_of(x, x.__traceback__, sources) for x in error.exceptions)
        return cut_short(found, "the test")
    culprit = sources.culprit(error.__traceback__)
    is_from_tests = culprit is None or sources.is_test_frame(culprit.tb_frame)
    if isinstance(error, Stalled):
        finding = Finding("stalls", str(error))
    elif isinstance(error, AssertionError | pytest.fail.Exception) and is_from_tests:
        # The source says more than "assert False" does.
        source = culprit and linecache.getline(
            culprit.tb_frame.f_code.co_filename, culprit.tb_lineno
        )
        is_bare = re.fullmatch(r"|assert \S*|\S+ is not (true|false)", text := first_line(error))
        finding = Finding("wrong", first_line(source) if is_bare and source else text)
    else:
        finding = Finding(
            "error", f"{type(error).__name__}: {first_line(error)}".removesuffix(": ")
        )
    return (
        finding.at(culprit.tb_frame.f_code.co_filename, culprit.tb_lineno) if culprit else finding
    )


def doctest_finding(error: Any, sources: Sources) -> Finding | None:
    """Judge the examples of a doctest that failed."""
    doctest, findings = sys.modules["doctest"], []
    for failure in getattr(error, "failures", [error]):
        if isinstance(failure, doctest.UnexpectedException):
            finding = finding_of(failure.exc_info[1], None, sources)
        elif isinstance(failure, doctest.DocTestFailure):
            with numpy.errstate(all="ignore"):
                finding = text_difference(failure.got, failure.example.want) or Finding("wrong", "")
        else:
            return None
        if finding.file is None and failure.test.lineno is not None:
            line = failure.test.lineno + failure.example.lineno + 1
            finding = finding.at(failure.test.filename, line)
        findings.append(finding)
    return gravest(findings)
