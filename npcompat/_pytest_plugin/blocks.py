"""Lets a test go on past a mild failure, to see whether anything graver follows.

The first failure is still raised, at the end of its function or `with` block, so whatever would
have caught it still does. It carries the gravest finding of all.
"""

import ast
import builtins
import sys
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any, TypeVar

import numpy
import pytest

from npcompat._pytest_plugin.assertions import Reading
from npcompat._pytest_plugin.findings import MILD, Finding, gravest
from npcompat._pytest_plugin.judging import Checked, cut_short, finding_of, is_skip
from npcompat._pytest_plugin.sources import Sources, entries
from npcompat._pytest_plugin.vocabulary import RETURNED, ROUNDS, Span, called_name

T = TypeVar("T")


@dataclass
class Shared:
    """What the blocks of one session have in common."""

    sources: Sources
    #: The mild failures of the Hypothesis test that is running.
    held: list[BaseException] = field(default_factory=list)
    #: The latest scalar that a helper returned, its caller, a reading and its expression.
    returned: tuple[Any, ...] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        # cloudpickle sends a test's functions by value, and this with them.
        return Shared, (self.sources,)


def _ends_with_call(statement: ast.stmt, helper: CodeType, frame: FrameType) -> bool:
    """Return whether the statement had nothing left to do but its call of `helper`."""
    if not isinstance(call := getattr(statement, "value", None), ast.Call):
        return False
    if hasattr(builtins, ast.unparse(call.func)):  # such as `list(map(...))`
        return False
    if isinstance(statement, ast.Assign) and helper.co_name.startswith("__"):
        return False  # what `__init__` returns is not what the call does
    inner = [x for x in ast.walk(call) if isinstance(x, ast.Call) and x is not call]
    return not any(called_name(x, frame.f_globals) == helper.co_name for x in inner)


class Block:
    """One run of a function's body, or of a `with` statement's."""

    def __init__(
        self,
        sites: list[ast.stmt],
        shared: Shared,
        outermost: "Block | None" = None,
        is_property: bool = False,
    ) -> None:
        self._sites, self._shared, self._sources = sites, shared, shared.sources
        self._is_property = is_property
        self._values: dict[Span, Any] = {}
        self._origins: dict[str, Any] = outermost._origins if outermost else {}
        self._first: BaseException | None = None
        self._finding: Finding | None = None
        self._result: object = None
        #: The result of the helper whose failure was last put off.
        self.recovered: object = None

    def note(self, key: Span, value: T) -> T:
        self._values[key] = value
        return value

    def called(self, key: Span, value: T) -> T:
        """Note a call's value, and how it came about if the function is one of the tests' own."""
        if (last := self._shared.returned) and last[0] is value and last[1] is sys._getframe(1):
            self._values[*key, RETURNED] = last[2:]
        self._shared.returned = None
        return self.note(key, value)

    def returned(self, site: int, value: T) -> T:
        frame, statement, self._result = sys._getframe(1), self._sites[site], value
        if numpy.isscalar(value) and isinstance(statement, ast.Return):
            reading = Reading(self._values, frame.f_globals, self._origins)
            self._shared.returned = value, frame.f_back, reading, statement.value
        return value

    def element(self, keys: tuple[Any, Any], value: T) -> T:
        """Set aside the values of one round of a comprehension."""
        whole, element = keys
        inside = [x for x in self._values if element[:2] <= x[:2] and x[2:4] <= element[2:]]
        values = {key: self._values.pop(key) for key in inside}
        self._values.setdefault((*whole, ROUNDS), []).append(values)
        return value

    def assigned(self, site: int, value: T) -> T:
        statement: Any = self._sites[site]
        self._origins[statement.targets[0].id] = statement.value, self._values
        self.forget()
        return value

    def forget(self) -> None:
        self._values = {}

    def defers(self, site: int) -> bool:
        """Judge the failure that is being handled, and return whether to go on."""
        error: Any = sys.exception()
        finding = self._judged(error, self._sites[site], sys._getframe(1))
        if finding is None:
            return False
        self.recovered = getattr(getattr(error, "float64_checked", None), "result", None)
        error.float64_checked = Checked(finding, error.__traceback__)
        if finding.kind not in MILD:
            return False
        if self._first is None:
            self._first, self._context = error, error.__context__
        self._finding = gravest([self._finding, finding])
        return True

    def _judged(self, error: Any, statement: ast.stmt, frame: FrameType) -> Finding | None:
        _, *callees = (entry.tb_frame for entry in entries(error.__traceback__))
        helpers = [x for x in callees if self._sources.is_test_frame(x)]
        if checked := getattr(error, "float64_checked", None):
            if checked.traceback is error.__traceback__:  # from the block of a `with`
                return checked.finding  # type: ignore[no-any-return]
            if helpers and _ends_with_call(statement, helpers[0].f_code, frame):
                found = finding_of(error, error.__traceback__.tb_next, self._sources)
                # Where a shared helper failed says little; where the test called it says more.
                is_shared = helpers[0].f_globals is not frame.f_globals
                if is_shared and found.kind in ("wrong", *MILD):
                    return found.at(frame.f_code.co_filename, statement.lineno)
                return found
        if helpers or checked:
            return None
        names = frame.f_globals
        variables = {x: names.get(x) for x in frame.f_code.co_names} | dict(frame.f_locals)
        try:
            with numpy.errstate(all="ignore"):
                reading = Reading(self._values, names, self._origins).beside(variables)
                finding = reading.statement(statement)
        except Exception:  # the values are the test's own, and may raise anything
            return None
        return finding and finding.at(frame.f_code.co_filename, statement.lineno)

    def __enter__(self) -> "Block":
        self._shared.returned = None
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: Any) -> bool:
        __tracebackhide__ = True
        first: Any = self._first
        if (checked := getattr(error, "float64_checked", None)) and checked.traceback is traceback:
            # It comes from a `with` statement that this block could not go on from.
            checked.finding = cut_short(checked.finding, traceback.tb_frame.f_code.co_name)
        if first is None or isinstance(error, KeyboardInterrupt | pytest.exit.Exception):
            return False
        finding: Any = self._finding
        if error is not None and not is_skip(error):
            finding = gravest([finding, finding_of(error, traceback, self._sources)])
        first.float64_checked = Checked(finding, first.float64_checked.traceback, self._result)
        if self._is_property and finding.kind in MILD:
            # Hypothesis would stop at this example, so the failure waits until it has tried all.
            self._shared.held.append(first)
            return True
        raise first

    def tidy(self) -> None:
        """Make the failure look as it did when it was first raised."""
        if (first := self._first) and first is sys.exception():
            first.__traceback__ = vars(first)["float64_checked"].traceback
            first.__context__ = self._context
            self._first = None
