"""Run NumPy's own installed tests with npcompat as their `np`, float64 on.

A test that fails is run again with NumPy itself, and counts as a difference only if it then
passes. Exits 1 on a difference that numpy_differences.toml does not list, 2 if nothing could run.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy

from conformance.outcomes import (
    CannotRun,
    Results,
    expected_failures,
    print_failures,
    reason_for,
    run_pytest,
)

ROOT = Path(numpy.__file__).parent
WHOLE = [f"{package}/tests" for package in ["_core", "lib", "linalg", "fft", "random", "ma"]]
# The files that call the most public functions for the time that they take.
QUICK = [
    *(
        f"_core/tests/test_{name}.py"
        for name in [
            "array_api_info", "dtype", "function_base", "getlimits", "nep50_promotions", "numeric",
            "numerictypes", "overrides", "regression", "shape_base", "ufunc", "umath",
        ]
    ),
    *(
        f"lib/tests/test_{name}.py"
        for name in [
            "arraysetops", "function_base", "histograms", "index_tricks", "shape_base",
            "stride_tricks", "twodim_base", "type_check",
        ]
    ),
    "fft/tests",
    "linalg/tests",
    "ma/tests/test_extras.py",
    "random/tests/test_generator_mt19937.py",
    "random/tests/test_randomstate.py",
]  # fmt: skip


def _run(paths: Sequence[str], *options: str, only: Sequence[str] | None = None) -> Results:
    arguments = [str(ROOT / path) for path in paths]
    arguments += [f"--rootdir={ROOT}", f"--confcutdir={ROOT}", "-c", os.devnull]
    # As in NumPy's own CI, a stray warning is a failure.
    arguments += ["-m", "not slow", "-W", "error", "-W", "ignore::pytest.PytestWarning"]
    arguments += ["-W", "ignore:the matrix subclass is not"]
    return run_pytest([*arguments, *options], {}, only)


def differences(paths: Sequence[str]) -> tuple[Results, dict[str, str]]:
    """Return the results with npcompat, and those of its failures that NumPy does not share."""
    ours = _run(paths, "-p", "conformance.redirect")
    if not ours.failures:
        return ours, {}
    files = sorted({test.partition("::")[0] for test in ours.failures})
    theirs = _run(files, only=list(ours.failures))
    # A whole file that cannot be loaded is never excused: that would hide all its tests.
    shared = {test for test in theirs.failures if "::" in test}
    return ours, {test: why for test, why in ours.failures.items() if test not in shared}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m conformance.numpy_suite", description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--quick", action="store_true", help="run the part that CI runs")
    choice.add_argument("--only", nargs="+", metavar="PATH", help="such as fft/tests")
    options = parser.parse_args(argv)
    paths = options.only or (QUICK if options.quick else WHOLE)
    try:
        for path in paths:
            if not (ROOT / path.partition("::")[0]).exists():
                raise CannotRun(f"NumPy's tests are not at {ROOT / path}")
        results, different = differences(paths)
    except CannotRun as error:
        parser.exit(2, f"{parser.prog}: {error}\n")

    expected = expected_failures("numpy_differences.toml", "difference")
    unexpected = {test: why for test, why in different.items() if not reason_for(test, expected)}
    print_failures("Unexpected difference", unexpected)
    print(
        f"NumPy {numpy.__version__}: {results.count('passed')} passed, "
        f"{results.count('skipped')} skipped, "
        f"{len(results.failures) - len(different)} fail with NumPy too, "
        f"{len(different) - len(unexpected)} listed differences, {len(unexpected)} unexpected"
    )
    return 1 if unexpected else 0


if __name__ == "__main__":
    sys.exit(main())
