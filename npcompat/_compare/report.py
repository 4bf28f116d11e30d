"""The outcome of a comparison as data, and that data as text."""

import linecache
import math
from typing import Any

from npcompat._compare.branches import Fork
from npcompat._compare.judging import Finding, Judgement
from npcompat._compare.mending import Mend
from npcompat._compare.record import Failure, Place, Record
from npcompat._instrument.wording import counted, printable, short_path, size

Data = dict[str, Any]

AGREE, DEPARTS, FAILED = "agree", "departs", "float64 failed"
_WORST_SHOWN, _SOURCE_LINES_SHOWN, _OUTPUT_LINES_SHOWN = 5, 3, 20


def _location(file: str | None, line: int | None, last_line: int | None = None) -> Data:
    if file is None or line is None:
        return {"file": None, "line": None, "source": None}
    lines = [x.strip() for x in linecache.getlines(file)[line - 1 : last_line or line]]
    source = " ".join(lines[:_SOURCE_LINES_SHOWN]) + " ..." * (len(lines) > _SOURCE_LINES_SHOWN)
    return {"file": file, "line": line, "source": source}


def _number(value: complex) -> str:
    return format(value, ".7g")


def _detail(cause: Any) -> str:
    if isinstance(cause, Fork):
        double, single = cause.counts()
        if double == single:
            return "the test holds at other moments in float32"
        what = "the loop runs" if cause.is_loop else "the test holds"
        return f"{what} {counted(double, 'time')} in float64 and {single:,} in float32"
    if cause.sizes:
        return f"{counted(cause.sizes[0], 'element')} in float64 and {cause.sizes[1]:,} in float32"
    found, number = cause.difference, cause.double.number
    when = f", at execution {number:,}" if number > 1 else ""
    return f"{_number(found.double)} in float64 and {_number(found.single)} in float32{when}"


def _finding(finding: Finding, error: float) -> Data:
    return {
        **_location(*finding.place[:3]),
        "kind": finding.kind,
        "error": error if error < math.inf else None,  # JSON has no infinity
        "detail": _detail(finding.cause),
    }


def _failure(failure: Failure, output: str) -> Data:
    return {**_location(failure.file, failure.line), "message": failure.message, "output": output}


def _cost(record: Record | None) -> Data | None:
    if record is None or record.failure:
        return None
    return {"seconds": record.seconds, "peak_bytes": record.peak_bytes}


def failed(failure: Failure, output: str, rtol: float) -> Data:
    return {"verdict": FAILED, "rtol": rtol, "failure": _failure(failure, output)}


def compared(
    judgement: Judgement,
    single: Record,
    rtol: float,
    mend: Mend | None,
    aligned: Place | None,
    costs: tuple[Record | None, Record | None],
) -> Data:
    findings = judgement.findings
    departing = {finding.place for finding in findings}
    worst: dict[tuple[str, int], Finding] = {}
    for finding in sorted(findings, key=lambda x: -x.worst_error):
        worst.setdefault(finding.place[:2], finding)
    return {
        "verdict": DEPARTS if findings or single.failure else AGREE,
        "rtol": rtol,
        "first": _finding(findings[0], findings[0].error) if findings else None,
        "failure": single.failure and _failure(single.failure, single.output),
        "worst": [_finding(x, x.worst_error) for x in list(worst.values())[:_WORST_SHOWN]],
        "lines_departing": len(worst),
        "lines_compared": len({place[:2] for place in judgement.compared}),
        "lines_unrepeatable": len({place[:2] for place in judgement.unrepeatable}),
        "harmless": [
            {**_location(*x.double.site.place[:3]), "detail": _detail(x)}
            for x in sorted(judgement.harmless_forks, key=lambda x: x.tick)[:1]
            if not findings and not single.failure
        ],
        "vectors_aligned": _location(*aligned[:3])
        if aligned and aligned not in departing
        else None,
        "mend": mend and {**mend._asdict(), "source": mend.source()},
        "float64": _cost(costs[0]),
        "float32": _cost(costs[1]),
    }


def _where(item: Data) -> str:
    return f"{short_path(item['file'])}:{item['line']}"


def _error(item: Data) -> str:
    return "unbounded" if item["error"] is None else f"{item['error']:.2g}"


def _failure_lines(failure: Data, heading: str) -> list[str]:
    if failure["file"]:
        lines = [f"{heading} at {_where(failure)}", f"    {printable(failure['source'])}"]
    else:
        lines = [heading]
    lines.append(f"    {printable(failure['message'])}")
    if output := failure["output"].splitlines()[-_OUTPUT_LINES_SHOWN:]:
        lines += ["", "Its output ends:", *(f"    {printable(line)}" for line in output)]
    return lines


def _verdict(data: Data) -> str:
    lines, rtol = counted(data["lines_compared"], "line"), data["rtol"]
    if data["verdict"] == DEPARTS:
        departing = f"{data['lines_departing']:,}" if data["first"] else None
        reason = f"it departs from float64 at {departing} of its lines (rtol {rtol:g})"
        return f"The program does not survive float32: {reason if departing else 'it fails'}."
    if not data["lines_compared"]:
        return (
            "Both runs ended, but the program's own lines gave no floating-point value to compare."
        )
    return f"The program survives float32: it agrees with float64 on {lines} (rtol {rtol:g})."


def text(data: Data) -> str:
    if data["verdict"] == FAILED:
        return "\n".join(_failure_lines(data["failure"], "No verdict: the float64 run fails"))
    paragraphs = [[_verdict(data)]]
    if first := data["first"]:
        paragraphs.append(
            [
                f"First at {_where(first)}",
                f"    {printable(first['source'])}",
                f"    {first['detail']}",
                f"    relative error {_error(first)}; likely {first['kind']}",
            ]
        )
    if data["failure"]:
        paragraphs.append(_failure_lines(data["failure"], "The float32 run fails"))
    if len(data["worst"]) > 1:
        width = max(len(_where(item)) for item in data["worst"])
        rows = [
            f"    {_where(item):{width}}  {_error(item):>9}  {printable(item['source'])[:60]}"
            for item in data["worst"]
        ]
        paragraphs.append(["Worst lines, by relative error:", *rows])
    paragraphs += [
        [f"At {_where(item)} {item['detail']}, which changes no value by more than that."]
        for item in data["harmless"]
    ]
    if aligned := data["vectors_aligned"]:
        paragraphs.append(
            [
                f"At {_where(aligned)} the results have other signs or another order in float32. "
                "Both are arbitrary, so they were made alike for the comparison."
            ]
        )
    if count := data["lines_unrepeatable"]:
        paragraphs.append(
            [f"Not compared: {counted(count, 'line')} on which two float64 runs already differ."]
        )
    costs = [
        f"{policy}: {cost['seconds']:.3g} s"
        + (f", peak memory {size(cost['peak_bytes'])}" if cost["peak_bytes"] else "")
        for policy in ("float64", "float32")
        if (cost := data[policy])
    ]
    paragraphs.append(costs)
    if mend := data["mend"]:
        lines = f"{short_path(mend['file'])}:{mend['first_line']}-{mend['last_line']}"
        paragraphs.append(
            [
                f"With this block at {lines}, a further run agreed with float64:",
                *(f"    {printable(line)}" for line in mend["source"].split("\n")),
            ]
        )
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)
