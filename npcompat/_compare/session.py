"""The runs that make one comparison, and their outcome as data."""

import json
import math
import re
import signal
import sys
from collections.abc import Sequence
from typing import Any

from npcompat._compare.report import AGREE, DEPARTS, FAILED, Data, location, text
from npcompat._instrument import Options, Program
from npcompat._trial import (
    Departure,
    Explanation,
    Judgement,
    Lab,
    NoVerdict,
    Reference,
    Setup,
    Trial,
    interruptible,
)

_EXIT_STATUS = {AGREE: 0, DEPARTS: 1, FAILED: 2}
_MOST_LISTED = 5


def _finite(error: float) -> float | None:
    return error if math.isfinite(error) else None  # JSON has no infinity


def _departure(found: Departure, error: float) -> Data:
    return {
        **location((found.file, found.line)),
        "kind": found.kind,
        "cause": found.cause,
        "origin": found.origin and location(found.origin),
        "error": _finite(error),
        "detail": found.detail,
    }


def _failure(failure: Any, output: str) -> Data:
    line = (failure.file, failure.line) if failure.file else None
    return {**location(line), "message": failure.message, "output": output}


def _cost(trial: Trial) -> Data | None:
    return None if trial.failure else {"seconds": trial.seconds, "peak_bytes": trial.peak_bytes}


def _leading_to(explanation: Explanation, judgement: Judgement) -> list[Departure]:
    """Return the lines that lead to the answers which differ, or else the first answer's own."""
    lines = [x.line for x in judgement.differences if x.line]
    names = [
        re.findall(r"^variable (\w+)|(\.\w+)", x.answer)
        for x in judgement.differences
        if not x.line
    ]
    variables = [a or b for found in names for a, b in found]
    found = explanation.leading_to(lines, variables)
    own = explanation.at(lines[0]) if lines and not found else None
    if own and own.origin:  # without a cause it would be a guess
        return [own]
    return found or explanation.forks()


def _outcome(lab: Lab, rtol: float, show_output: bool) -> Data:
    reference = Reference(lab, Setup(shows_output=show_output))
    single = reference.run()
    judgement = reference.judge(single, rtol)
    runs = (reference.trial, single) if judgement.agrees else reference.recorded(single)
    explanation = Explanation(*runs, rtol)
    leading = [] if judgement.agrees else _leading_to(explanation, judgement)
    harmless = explanation.every() if judgement.agrees and not judgement.aligned_at else []
    worst = sorted(leading, key=lambda found: -found.worst_error)
    return {
        "verdict": AGREE if judgement.agrees else DEPARTS,
        "rtol": rtol,
        "error": _finite(judgement.error),
        "answers": [
            {
                "answer": x.answer,
                "float64": x.double,
                "float32": x.single,
                "error": _finite(x.error),
                "values_differing": x.count,
                **location(x.line),
            }
            for x in judgement.differences
        ],
        "values_compared": judgement.compared,
        "compared": judgement.places,
        "not_compared": judgement.not_compared,
        "noise": judgement.noise,
        "single_share": single.single_share,
        "first": _departure(leading[0], leading[0].error) if leading else None,
        "worst": [_departure(x, x.worst_error) for x in worst[:_MOST_LISTED]],
        "harmless": [_departure(x, x.error) for x in harmless[:_MOST_LISTED]],
        "failure": single.failure and _failure(single.failure, single.output),
        "vectors_aligned": judgement.aligned_at and location(judgement.aligned_at),
        "float64": _cost(reference.trial),
        "float32": _cost(single),
    }


def compare(
    program: Program,
    options: Options,
    *,
    rtol: float,
    checks: Sequence[str],
    as_json: bool,
    show_output: bool,
) -> int:
    """Run `program` under each policy, print the report, and return the exit status."""
    try:
        with interruptible(), Lab(program, options, checks, progress=True) as lab:
            data = _outcome(lab, rtol, show_output)
    except NoVerdict as stop:
        failure = _failure(stop.failure, stop.output)
        data = {"verdict": FAILED, "rtol": rtol, "reason": stop.heading, "failure": failure}
    except KeyboardInterrupt as interruption:
        print("npcompat compare: interrupted; no file was changed", file=sys.stderr)
        return getattr(interruption, "status", 128 + signal.SIGINT)
    report = json.dumps(data, indent=2) if as_json else text(data)
    encoding = sys.stdout.encoding or "utf-8"
    sys.stdout.write(report.encode(encoding, "backslashreplace").decode(encoding) + "\n")
    return _EXIT_STATUS[data["verdict"]]
