"""The options of `npcompat run` and `trace`, and those of every command that takes a program."""

import argparse
import os
from typing import TYPE_CHECKING, TypeAlias

from npcompat._policy import ENVIRONMENT_VARIABLE, is_allow_float64

if TYPE_CHECKING:
    from npcompat._instrument.runner import Program

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def program_command(
    commands: Commands, name: str, summary: str, details: str
) -> argparse.ArgumentParser:
    """Add a command that takes a program to run."""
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


def add_commands(commands: Commands) -> None:
    run = program_command(
        commands,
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

    trace = program_command(
        commands,
        "trace",
        "report where a program's float64 comes from",
        "The program runs with float64 off, but its operators and array methods do not narrow. "
        "The report goes to standard error.",
    )
    trace.add_argument("--json", action="store_true", help="report as one line of JSON")
    trace.add_argument("--strict", action="store_true", help="exit with 1 if there is any origin")
    trace.set_defaults(action=_trace)


def named_program(options: argparse.Namespace) -> "Program":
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
    run(named_program(options), Selection(tuple(options.packages), own_modules=True), allow)
    return 0


def _trace(options: argparse.Namespace) -> int:
    from npcompat._instrument.tracing import trace_program

    found = trace_program(named_program(options), tuple(options.packages), options.json)
    return int(found and options.strict)
