"""The options and their twins in the ini file, read and checked."""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from npcompat._pytest_plugin.findings import MILD

POLICIES = {"on": (True,), "off": (False,), "both": (True, False)}


@dataclass(frozen=True)
class Settings:
    choice: str | None
    packages: tuple[str, ...]
    keep: tuple[str, ...]
    accept: tuple[str, ...]
    report: Path | None
    patience: float

    @property
    def policies(self) -> tuple[bool, ...]:
        """The policies of a test that has no marker."""
        return POLICIES[self.choice] if self.choice else ()


def read_settings(config: pytest.Config, options: argparse.Namespace) -> Settings:
    def names(setting: str) -> tuple[str, ...]:
        lists = getattr(options, setting) or config.getini(setting)
        return tuple(re.findall(r"[^\s,]+", " ".join(lists)))

    choice = options.float64 or config.getini("float64") or None
    if choice not in (*POLICIES, None):
        raise pytest.UsageError(f"the float64 setting must be on, off or both, not {choice!r}")
    for kind in (accept := names("float64_accept")):
        if kind not in MILD:
            raise pytest.UsageError(f"--float64-accept takes rounding and dtype, not {kind!r}")
    patience = str(config.getini("float64_patience"))
    if not re.fullmatch(r"\d{1,8}(\.\d+)?", patience) or not float(patience):
        raise pytest.UsageError(f"float64_patience must be seconds above zero, not {patience!r}")
    report = None
    if options.float64_report:
        report = config.invocation_params.dir / Path(options.float64_report).expanduser()
        if report.is_dir():
            raise pytest.UsageError(f"--float64-report must name a file, and {report} is a folder")
    packages, keep = names("float64_packages"), names("float64_keep")
    return Settings(choice, packages, keep, accept, report, float(patience))
