"""Run the Array API test suite on both namespaces, with float64 on and off.

Exits 1 on a failure that array_api_failures.toml does not list, 2 if the suite could not run.
"""

import argparse
import importlib.util
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy

import npcompat
from conformance.outcomes import (
    CannotRun,
    Results,
    expected_failures,
    print_failures,
    reason_for,
    run_pytest,
)
from conformance.tables import print_table

# The sections of array_api_failures.toml that apply to each namespace.
OURS = {"npcompat.array_api": ["operators"], "npcompat": ["operators", "functions"]}
PEERS = ["numpy", "array_api_compat.numpy"]
# The suite's own requirements, by import name.
_REQUIRED = {
    "hypothesis": "hypothesis",
    "ndindex": "ndindex",
    "pytest_jsonreport": "pytest-json-report",
}


class Run(NamedTuple):
    namespace: str
    float64: str  # "on", "off", or "-" for a peer, which has no switch


def check(checkout: Path) -> None:
    """Raise `CannotRun`, with the way out, unless the suite at this path can be run."""
    if not checkout.is_dir():
        raise CannotRun(f"{checkout} is not a directory")
    if not (checkout / "array_api_tests" / "test_special_cases.py").is_file():
        raise CannotRun(f"{checkout} is not a checkout of array-api-tests")
    if not (checkout / "array-api" / "src" / "array_api_stubs").is_dir():
        raise CannotRun(
            f"{checkout} lacks its array-api submodule: run `git submodule update --init` there"
        )
    missing = [name for module, name in _REQUIRED.items() if not importlib.util.find_spec(module)]
    if missing:
        raise CannotRun(f"the suite needs more packages: pip install {' '.join(missing)}")


def run_suite(checkout: Path, run: Run, options: argparse.Namespace) -> Results:
    environment = {
        "ARRAY_API_TESTS_MODULE": run.namespace,
        "ARRAY_API_TESTS_VERSION": npcompat.__array_api_version__,
    }
    if run.float64 == "off":
        environment["NPCOMPAT_ALLOW_FLOAT64"] = "0"
        environment["ARRAY_API_TESTS_SKIP_DTYPES"] = "float64,complex128"
    arguments = [str(checkout / "array_api_tests"), f"--max-examples={options.max_examples}"]
    arguments += [f"--hypothesis-seed={options.seed}", "--disable-deadline", "-k", options.k]
    # The checkout's own lists of skips and expected failures must hide nothing.
    arguments += [f"--skips-file={os.devnull}", f"--xfails-file={os.devnull}"]
    print(f"{run.namespace}, float64 {run.float64}", file=sys.stderr, flush=True)
    return run_pytest(arguments, environment)


def unlisted(failures: dict[str, str], *sections: str) -> dict[str, str]:
    expected = expected_failures("array_api_failures.toml", *sections)
    return {
        test: traceback
        for test, traceback in failures.items()
        if not reason_for(test.removeprefix("array_api_tests/"), expected)
    }


def judge(run: Run, results: Results) -> tuple[list[object], dict[str, str]]:
    """Return a run's row of the table, and its unexpected failures."""
    real = unlisted(results.failures, "bad_draws") if run.float64 == "off" else results.failures
    unexpected = unlisted(real, *OURS[run.namespace]) if run.namespace in OURS else {}
    row = [f"`{run.namespace}`", run.float64, results.count("passed"), results.count("skipped")]
    row += [len(results.failures) - len(real), len(real)]
    return [*row, len(unexpected) if run.namespace in OURS else "-"], unexpected


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m conformance.array_api_suite", description=__doc__)
    parser.add_argument("checkout", type=Path, help="the path of a checkout of array-api-tests")
    parser.add_argument("--peers", action="store_true", help="run NumPy and array-api-compat too")
    parser.add_argument("--max-examples", type=int, default=200, metavar="N", help="default: 200")
    parser.add_argument("--seed", type=int, default=0, help="Hypothesis's seed; default: 0")
    parser.add_argument("-k", default="", metavar="EXPRESSION", help="select tests, as in pytest")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    if options.max_examples < 1:
        parser.error("--max-examples must be at least 1")
    checkout = options.checkout.expanduser().resolve()
    runs = [Run(namespace, float64) for namespace in OURS for float64 in ("on", "off")]
    runs += [Run(namespace, "-") for namespace in PEERS if options.peers]
    rows, status = [], 0
    try:
        check(checkout)
        for run in runs:
            row, unexpected = judge(run, run_suite(checkout, run, options))
            print_failures(f"Unexpected in {run.namespace}, float64 {run.float64}", unexpected)
            rows.append(row)
            status = 1 if unexpected else status
    except CannotRun as error:
        parser.exit(2, f"{parser.prog}: {error}\n")

    print(f"\nNumPy {numpy.__version__}, {options.max_examples} examples a test\n")
    heading = ["Namespace", "float64", "Passed", "Skipped", "Bad draws", "Failed", "Unexpected"]
    print_table(heading, rows)
    return status


if __name__ == "__main__":
    sys.exit(main())
