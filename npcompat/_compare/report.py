"""The outcome of a comparison as text."""

import linecache
from collections.abc import Iterator
from typing import Any

from npcompat._instrument.wording import counted, printable, short_path, size
from npcompat._trial.thresholds import IDLE_SHARE

Data = dict[str, Any]

AGREE, DEPARTS, FAILED = "agree", "departs", "float64 failed"
_ITEMS_SHOWN, _OUTPUT_LINES_SHOWN, _SOURCE_WIDTH = 5, 20, 60


def location(line: tuple[str, int] | None) -> Data:
    if line is None:
        return {"file": None, "line": None, "source": None}
    return {"file": line[0], "line": line[1], "source": linecache.getline(*line).strip()}


def _where(item: Data) -> str:
    return f"{short_path(item['file'])}:{item['line']}"


def _error(item: Data) -> str:
    return "unbounded" if item["error"] is None else f"{item['error']:.2g}"


def _some(items: list[str]) -> list[str]:
    rest = len(items) - _ITEMS_SHOWN
    return [f"    {item}" for item in items[:_ITEMS_SHOWN]] + [f"    and {rest:,} more"] * (
        rest > 0
    )


def _failure(failure: Data, heading: str) -> list[str]:
    lines = (
        [f"{heading} at {_where(failure)}", f"    {failure['source']}"]
        if failure["file"]
        else [heading]
    )
    lines.append(f"    {failure['message']}")
    if output := failure["output"].splitlines()[-_OUTPUT_LINES_SHOWN:]:
        lines += ["", "Its output ends:", *(f"    {line}" for line in output)]
    return lines


def _verdict(data: Data) -> str:
    if data["failure"]:
        return "The program does not survive float32: it fails."
    rtol = f"(rtol {data['rtol']:g})"
    if data["verdict"] == DEPARTS:
        return f"The program does not survive float32: its answers differ from float64's {rtol}."
    values = f"{counted(data['values_compared'], 'value')} in {' and '.join(data['compared'])}"
    if (data["single_share"] or 0) < IDLE_SHARE:
        return f"The answers agree, but next to nothing ran in float32: compared {values} {rtol}."
    return f"The program survives float32: it agrees with float64 on {values} {rtol}."


def _answer(item: Data) -> list[str]:
    source = f" (from {_where(item)})" if item["file"] else ""
    others = f"; {item['values_differing']:,} values differ" * (item["values_differing"] > 1)
    error = "not equal" if item["error"] is None else f"relative error {_error(item)}"
    return [
        f"In {item['answer']}{source}: {error}{others}",
        f"    float64: {item['float64']}",
        f"    float32: {item['float32']}",
    ]


def _first(first: Data) -> list[str]:
    lines = [f"First at {_where(first)}", f"    {first['source']}"]
    lines += [f"    {first['detail']}"] * bool(first["detail"])
    error = f"relative error {_error(first)}; " * bool(first["detail"])
    lines.append(f"    {error}likely {first['kind']}")
    if origin := first["origin"]:
        lines.append(f"    cause: {first['cause']}")
        if _where(origin) != _where(first):
            lines.append(f"    at {_where(origin)}: {origin['source']}")
    return lines


def _paragraphs(data: Data) -> Iterator[list[str]]:
    if data["verdict"] == FAILED:
        yield _failure(data["failure"], f"No verdict: {data['reason']}")
        return
    yield [_verdict(data)]
    if data["failure"]:
        yield _failure(data["failure"], "The float32 run fails")
    elif answers := data["answers"]:
        rest = len(answers) - _ITEMS_SHOWN
        lines = [line for item in answers[:_ITEMS_SHOWN] for line in _answer(item)]
        yield lines + [f"And {counted(rest, 'more answer')}."] * (rest > 0)
    if data["first"]:
        yield _first(data["first"])
    if len(data["worst"]) > 1:
        width = max(len(_where(item)) for item in data["worst"])
        rows = [
            f"{_where(x):{width}}  {_error(x):>9}  {x['source'][:_SOURCE_WIDTH]}"
            for x in data["worst"]
        ]
        yield ["Worst lines, by relative error:", *_some(rows)]
    if harmless := data["harmless"]:
        rows = [f"{_where(item)}: {item['detail']}" for item in harmless]
        yield [
            "Remark: some intermediate values differ, to no effect on the answers.",
            *_some(rows),
        ]
    if aligned := data["vectors_aligned"]:
        yield [
            f"Remark: from {_where(aligned)} on, vectors have other signs or another order in "
            "float32. Both are arbitrary, so they were made alike for the comparison."
        ]
    if data["noise"]:
        yield ["Rounding noise in float64 too, so not counted:", *_some(data["noise"])]
    if data["not_compared"]:
        yield ["Not compared:", *_some(data["not_compared"])]
    yield [
        f"{policy}: {cost['seconds']:.3g} s"
        + (f", peak memory {size(cost['peak_bytes'])}" if cost["peak_bytes"] else "")
        for policy in ("float64", "float32")
        if (cost := data[policy])
    ] + [
        "Its own lines made no floats."
        if data["single_share"] is None
        else f"{data['single_share']:.0%} of the work ran in float32, by bytes of results."
    ] * (not data["failure"])
    if data["verdict"] == DEPARTS:
        yield ["`npcompat fix` finds the lines that must stay in float64."]


def text(data: Data) -> str:
    return "\n\n".join("\n".join(map(printable, lines)) for lines in _paragraphs(data) if lines)
