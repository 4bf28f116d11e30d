"""The `npcompat` command. Each subcommand imports what it needs when it is run, and no more."""

import argparse
from collections.abc import Sequence

from npcompat._compare import command as compare_command
from npcompat._fix import command as fix_command
from npcompat._instrument import command as run_command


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
    for module in (compare_command, fix_command, run_command):
        module.add_commands(commands)
    info = commands.add_parser("info", help="print versions, the policy and installed frameworks")
    info.set_defaults(action=_info)
    return parser


def _info(options: argparse.Namespace) -> int:
    from npcompat._info import report

    print(report())
    return 0
