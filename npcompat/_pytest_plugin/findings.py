"""What a failure with float64 off amounts to."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

#: The gravest first.
KINDS = ("wrong", "error", "stalls", "dtype", "rounding")
#: The kinds that say more about the test than about the library.
MILD = ("dtype", "rounding")
#: The tolerances that count digits, of which fewer allow more.
DIGITS = ("decimal", "places")


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    #: Relative to the expected value, or absolute where that is zero.
    error: float | None = None
    file: str | None = None
    line: int | None = None
    #: For `rounding`: the arguments with which the assertions would pass.
    tolerance: dict[str, float] | None = None

    def at(self, file: str, line: int | None) -> "Finding":
        return replace(self, file=file, line=line)

    def passing_with(self, tolerance: dict[str, float]) -> "Finding":
        arguments = ", ".join(f"{name}={value:g}" for name, value in tolerance.items())
        return replace(self, message=f"passes with {arguments}", tolerance=tolerance)


def gravity(finding: Finding) -> tuple[int, float]:
    return -KINDS.index(finding.kind), finding.error or 0


def gravest(findings: Iterable[Finding | None]) -> Finding | None:
    """Return the gravest finding. If that is `rounding`, its tolerance suits all of them."""
    found = list(filter(None, findings))
    worst = max(found, key=gravity, default=None)
    if worst is None or worst.kind != "rounding":
        return worst
    loosest: dict[str, float] = {}
    for name, value in (entry for x in found for entry in (x.tolerance or {}).items()):
        loosest[name] = (min if name in DIGITS else max)(value, loosest.get(name, value))
    return worst.passing_with(loosest)


def first_line(text: object) -> str:
    return str(text).strip().partition("\n")[0]
