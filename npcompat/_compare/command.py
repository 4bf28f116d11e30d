"""The options of `npcompat compare`."""

import argparse

from npcompat._instrument.command import Commands, named_options, named_program, program_command
from npcompat._trial.command import ISOLATION_HELP, add_answer_options


def add_commands(commands: Commands) -> None:
    compare = program_command(
        commands,
        "compare",
        "say whether a program gives the same answers in float32, and if not, why",
        f"{ISOLATION_HELP} Exit status: 0 if the answers agree, 1 if they do not, "
        "2 if there is no verdict, as when the float64 run itself fails.",
    )
    add_answer_options(compare)
    compare.add_argument(
        "--show-output", action="store_true", help="show the program's output, on standard error"
    )
    compare.set_defaults(action=_compare)


def _compare(arguments: argparse.Namespace) -> int:
    from npcompat._compare.session import compare

    return compare(
        named_program(arguments),
        named_options(arguments),
        rtol=arguments.rtol,
        checks=arguments.checks,
        as_json=arguments.json,
        show_output=arguments.show_output,
    )
