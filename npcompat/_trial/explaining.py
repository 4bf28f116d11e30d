"""From the records of two runs to the lines at which float32 departs. No verdict rests on this."""

import ast
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy

from npcompat._instrument.wording import counted
from npcompat._trial.causes import ITERATIONS, OVERFLOW, Causes
from npcompat._trial.findings import Finding, drift, fork, timeline
from npcompat._trial.flow import LOOPS, Flow, Statement
from npcompat._trial.records import History, Line, Part
from npcompat._trial.sources import holds_a_reading
from npcompat._trial.trial import Trial


@dataclass(frozen=True)
class Departure:
    file: str
    line: int
    kind: str
    #: A phrase that says why: the kind, or what float32 cannot hold, which is then at `origin`.
    cause: str
    origin: Line | None
    detail: str
    #: At its first departure, and the worst of all its samples.
    error: float
    worst_error: float


class Explanation:
    def __init__(self, double: Trial, single: Trial, rtol: float) -> None:
        self._ours, theirs = double.outcome.histories, single.outcome.histories
        self._overflowing = {
            x for x, text in single.warnings - double.warnings if "overflow" in text
        }
        self._flow = Flow({site.file for site in (*self._ours, *theirs)})
        self._ran = {site[:2] for site in (*self._ours, *theirs)}
        #: Lines with samples of values in both runs, and the first finding of each that has any.
        self._compared: set[Line] = set()
        self._findings: dict[Line, Finding] = {}
        self._parts: dict[Line, list[Part]] = defaultdict(list)
        when = timeline(self._ours, theirs)
        for site in {**self._ours, **theirs} if self._ours and theirs else ():
            a, b = self._ours.get(site, History()), theirs.get(site, History())
            if holds_a_reading(line := site[:2]):
                continue
            with numpy.errstate(all="ignore"):
                is_block = site.role in ("block", "loop")
                found = fork(a, b, not single.failure, when) if is_block else drift(a, b, rtol)
            self._parts[line] += [part for x in a.samples[:1] + a.samples[-1:] for part in x.parts]
            if self._parts[line] and a.count == b.count:
                self._compared.add(line)
            if found and (
                line not in self._findings or _order(found) < _order(self._findings[line])
            ):
                self._findings[line] = found

    def _leading_to(self, ends: Iterable[Statement]) -> set[Line]:
        """Follow inputs back from `ends`, as far as they are not seen to agree."""
        pending = list(ends)
        seen = set(pending)
        while pending:
            for statement in set(self._flow.inputs(pending.pop())) - seen:
                line, node = statement.line, statement.node
                is_test = isinstance(node, ast.If | ast.While)
                is_unseen = line in self._ran and line not in self._compared and not is_test
                if line in self._findings or is_unseen or isinstance(node, ast.With):
                    seen.add(statement)
                    pending.append(statement)
        return {statement.line for statement in seen}

    def every(self) -> list[Departure]:
        """Return all lines whose samples differ, whether or not an answer depends on them."""
        lines = [x for x, found in self._findings.items() if not found.is_faint]
        return self._departures(lines)

    def forks(self) -> list[Departure]:
        """Return the tests and loops that went another way, which can change what is printed."""
        return self._departures(x for x, found in self._findings.items() if found.is_block)

    def leading_to(self, lines: Iterable[Line], variables: Iterable[str] = ()) -> list[Departure]:
        """Return the departures that lead to some lines or variables, earliest first."""
        ends = [x for line in lines if (x := self._flow.at(line))]
        ends += [x for name in variables for x in self._flow.writers(name) if x.line in self._ran]
        reached = self._leading_to(ends) & self._findings.keys()
        # A loop of another length is explained by the test that leaves it.
        exits = [x for line in reached if (x := self._flow.statements.get(line)) and x.leaves_loop]
        reached -= {line for x in exits for line in x.guards if self._is_loop(line)}
        return self._departures(reached if ends else self._findings)

    def _is_loop(self, line: Line) -> bool:
        return isinstance(self._flow.statements[line].node, LOOPS)

    def at(self, line: Line) -> Departure | None:
        """Explain a line at which no sample differs."""
        statement = self._flow.at(line)
        return self._departure(statement, None) if statement else None

    def _departures(self, lines: Iterable[Line]) -> list[Departure]:
        ordered = sorted(lines, key=lambda line: (_order(self._findings[line]), line))
        statements = [x for line in ordered if (x := self._flow.statements.get(line))]
        found = [self._departure(x, self._findings[x.line]) for x in statements[:_MOST_EXPLAINED]]
        if found and found[0].error == math.inf:
            # The execution that overflowed may have fallen between two samples.
            near = [statements[0], *self._flow.inputs(statements[0])]
            if warned := next((x for x in near if x.line in self._overflowing), None):
                file, line = warned.line
                detail = found[0].detail if warned is near[0] else "it overflows in float32 alone"
                first = Departure(file, line, OVERFLOW, OVERFLOW, None, detail, math.inf, math.inf)
                if found[0].kind != OVERFLOW or warned is not near[0]:
                    return [first, *(x for x in found if (x.file, x.line) != warned.line)]
        return found

    def _departure(self, statement: Statement, found: Finding | None) -> Departure:
        with numpy.errstate(all="ignore"):
            causes = Causes(self._flow, statement, lambda line: self._parts.get(line, []))
            kind = causes.kind(found)
            cause, origin = causes.reason(kind) or (kind, None)
        departure = Departure(*statement.line, kind, cause, origin, "", math.nan, math.nan)
        if not found:
            return departure
        if found.is_block:
            what = (
                "the loop runs"
                if kind == ITERATIONS and not statement.leaves_loop
                else "the test holds"
            )
            double, single = int(found.double.real), int(found.single.real)
            detail = f"{what} {counted(double, 'time')} in float64 and {single:,} in float32"
        else:
            when = f", at execution {found.number:,}" if found.number > 1 else ""
            detail = f"{found.double:.7g} in float64 and {found.single:.7g} in float32{when}"
        return replace(departure, detail=detail, error=found.error, worst_error=found.worst_error)


_MOST_EXPLAINED = 50


def _order(found: Finding) -> tuple[bool, float]:
    return found.is_faint, found.moment


def departures(double: Trial, single: Trial, rtol: float) -> list[Departure]:
    return Explanation(double, single, rtol).every()
