"""The `npcompat` command. Each subcommand imports what it needs, and no more."""

import argparse
import math
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from npcompat._policy import ENVIRONMENT_VARIABLE, is_allow_float64

if TYPE_CHECKING:
    from npcompat._instrument.runner import Program


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    options = _parser().parse_args(argv)
    status: int = options.action(options)
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="npcompat", description="NumPy with a float64 switch.", allow_abbrev=False
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, summary: str, details: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}. {details}",
            usage="%(prog)s [options] (script.py | -m module) [args ...]",
            allow_abbrev=False,
        )
        sub.add_argument("-m", dest="is_module", action="store_true", help="run a module by name")
        sub.add_argument(
            "--package",
            dest="packages",
            action="append",
            default=[],
            metavar="NAME",
            help="also instrument this installed package; can be repeated",
        )
        sub.add_argument(
            "words",
            nargs=argparse.REMAINDER,
            metavar="script.py [args ...]",
            help="the program; all that follows its name is passed to it",
        )
        sub.set_defaults(refuse=sub.error)
        return sub

    run = command(
        "run",
        "run an unmodified NumPy program in float32",
        "In the program's own modules, numpy means npcompat, and operators and array methods "
        "follow the policy. Installed libraries are not changed.",
    )
    run.add_argument(
        "--float64",
        choices=["on", "off"],
        help=f"the policy to start with (default: {ENVIRONMENT_VARIABLE} if set, or else off)",
    )
    run.set_defaults(action=_run)

    trace = command(
        "trace",
        "report where a program's float64 comes from",
        "The program runs with float64 off, but its operators and array methods do not narrow. "
        "The report goes to standard error.",
    )
    trace.add_argument("--json", action="store_true", help="report as one line of JSON")
    trace.add_argument("--strict", action="store_true", help="exit with 1 if there is any origin")
    trace.set_defaults(action=_trace)

    compare = command(
        "compare",
        "say whether a program survives float32, and at which line it stops",
        "The program runs more than once, with all its side effects: four to twelve times. "
        "Exit status: 0 if the two policies agree, 1 if they do not, "
        "2 if the float64 run itself fails.",
    )
    compare.add_argument(
        "--rtol",
        type=_tolerance,
        default=1e-3,
        help="the error allowed, relative to each array's scale (default: %(default)s)",
    )
    compare.add_argument("--json", action="store_true", help="report as JSON")
    compare.add_argument(
        "--show-output", action="store_true", help="show the program's output, on standard error"
    )
    compare.set_defaults(action=_compare)

    info = commands.add_parser("info", help="print versions, the policy and installed frameworks")
    info.set_defaults(action=_info)
    return parser


def _tolerance(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"must be a positive number, not {text!r}")
    return value


def _program(options: argparse.Namespace) -> "Program":
    from npcompat._instrument.packages import check_names
    from npcompat._instrument.runner import Program

    words = options.words[1:] if options.words[:1] == ["--"] else options.words
    if not words:
        options.refuse("give a script to run, or -m and a module")
    try:
        check_names(options.packages)
    except ValueError as error:
        options.refuse(str(error))
    return Program(words[0], tuple(words[1:]), options.is_module)


def _run(options: argparse.Namespace) -> int:
    from npcompat._instrument.loading import Selection
    from npcompat._instrument.runner import run

    if options.float64:
        allow = options.float64 == "on"
    else:
        allow = bool(os.environ.get(ENVIRONMENT_VARIABLE, "").strip()) and is_allow_float64()
    run(_program(options), Selection(tuple(options.packages), own_modules=True), allow)
    return 0


def _trace(options: argparse.Namespace) -> int:
    from npcompat._instrument.tracing import trace_program

    found = trace_program(_program(options), tuple(options.packages), options.json)
    return int(found and options.strict)


def _compare(options: argparse.Namespace) -> int:
    from npcompat._compare.session import compare

    return compare(
        _program(options),
        tuple(options.packages),
        rtol=options.rtol,
        as_json=options.json,
        show_output=options.show_output,
    )


def _info(options: argparse.Namespace) -> int:
    from npcompat._info import report

    print(report())
    return 0
