"""The options of `npcompat fix`."""

import argparse
import shlex

from npcompat._fix.thresholds import DEFAULT_TRIALS, MOST_DEFAULT_JOBS
from npcompat._instrument.command import Commands, named_options, named_program, program_command
from npcompat._trial.command import ISOLATION_HELP, add_answer_options, positive_number


def add_commands(commands: Commands) -> None:
    fix = program_command(
        commands,
        "fix",
        "find the few lines that must stay in double",
        f"The diff goes to standard output, and the report to standard error. {ISOLATION_HELP} "
        "Exit status: 0 if the program agrees with float64 under the marks, 1 if no such marks "
        "were found, 2 if the float64 run fails or the marks cannot be written.",
    )
    add_answer_options(fix)
    fix.add_argument("--apply", action="store_true", help="write the marks into the files")
    fix.add_argument(
        "--also",
        type=_words,
        action="append",
        default=[],
        metavar="ARGS",
        help="other arguments for the program, on which the marks must hold; can be repeated",
    )
    fix.add_argument(
        "--max-trials",
        type=_count,
        default=DEFAULT_TRIALS,
        metavar="N",
        help="run the program at most this often (default: %(default)s)",
    )
    fix.add_argument(
        "--timeout",
        type=positive_number,
        metavar="SECONDS",
        help="the time that each run may take (default: a multiple of float64's)",
    )
    fix.add_argument(
        "--jobs",
        type=_count,
        metavar="N",
        help=f"runs at a time (default: as cores and memory allow, up to {MOST_DEFAULT_JOBS})",
    )
    fix.set_defaults(action=_fix)


def _words(text: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text))
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{str(error).lower()} in {text!r}") from None


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"must be a positive whole number, not {text!r}")
    return int(text)


def _fix(options: argparse.Namespace) -> int:
    from npcompat._fix.session import fix
    from npcompat._fix.trials import Request

    request = Request(
        named_program(options),
        named_options(options),
        also=tuple(options.also),
        checks=tuple(options.checks),
        rtol=options.rtol,
        max_trials=options.max_trials,
        timeout=options.timeout,
        jobs=options.jobs,
    )
    return fix(request, applies=options.apply, as_json=options.json)
