"""The options of the commands that judge a program by its answers."""

import argparse
import math

from npcompat._trial.thresholds import DEFAULT_RTOL

ISOLATION_HELP = (
    "The program runs more than once, each time on a private copy of its working folder and its "
    "script's folder, and what Python writes anywhere else is put back. What cannot be undone "
    "happens in every run: a request to a server or a remote database, and what a compiled library "
    "or another program writes outside those two folders."
)


def add_answer_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rtol",
        type=positive_number,
        default=DEFAULT_RTOL,
        help="the error allowed, relative to each answer's scale (default: %(default)s)",
    )
    parser.add_argument(
        "--check",
        dest="checks",
        type=_variable,
        action="append",
        default=[],
        metavar="NAME",
        help="judge by this variable's final value, not by what is printed, saved and plotted; "
        "can be repeated",
    )
    parser.add_argument("--json", action="store_true", help="report as JSON")


def positive_number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"must be a positive number, not {text!r}")
    return value


def _variable(text: str) -> str:
    if not all(part.isidentifier() for part in text.split(".")):
        raise argparse.ArgumentTypeError(f"must be a name such as x or model.weights, not {text!r}")
    return text
