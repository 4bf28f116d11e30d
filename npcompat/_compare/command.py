"""The options of `npcompat compare`."""

import argparse
import math

from npcompat._instrument.command import Commands, named_program, program_command


def add_commands(commands: Commands) -> None:
    compare = program_command(
        commands,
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


def _tolerance(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"must be a positive number, not {text!r}")
    return value


def _compare(options: argparse.Namespace) -> int:
    from npcompat._compare.session import compare

    return compare(
        named_program(options),
        tuple(options.packages),
        rtol=options.rtol,
        as_json=options.json,
        show_output=options.show_output,
    )
