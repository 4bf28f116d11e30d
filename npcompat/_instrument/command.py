"""The options of `npcompat run`, `trace` and `rewrite`, and of all commands that take a program."""

import argparse
import gc
import os
import sys
from typing import TYPE_CHECKING, TypeAlias

from npcompat._policy import ENVIRONMENT_VARIABLE, is_allow_float64

if TYPE_CHECKING:
    from npcompat._instrument.options import Options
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
    add_selection(sub)
    sub.add_argument(
        "words",
        nargs=argparse.REMAINDER,
        metavar="script.py [args ...]",
        help="the program; all that follows its name is passed to it",
    )
    sub.set_defaults(refuse=sub.error)
    return sub


def add_selection(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--package",
        dest="packages",
        action="append",
        default=[],
        metavar="NAME",
        help="also instrument this installed package; can be repeated",
    )
    parser.add_argument(
        "--keep-float64",
        dest="keep",
        action="append",
        default=[],
        metavar="MODULE[:FUNCTION]",
        help="compute this in double, as if it had the mark; can be repeated",
    )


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

    rewrite = program_command(
        commands,
        "rewrite",
        "print the source that a script or module is rewritten to",
        "Nothing is run.",
    )
    rewrite.set_defaults(action=_rewrite)


def named_program(options: argparse.Namespace) -> "Program":
    from npcompat._instrument.packages import check_names
    from npcompat._instrument.runner import Program

    words = options.words[1:] if options.words[:1] == ["--"] else options.words
    if not words:
        options.refuse("give a script to run, or -m and a module")
    program = Program(words[0], tuple(words[1:]), options.is_module)
    try:
        check_names(options.packages)
        program.check_kept(tuple(options.keep))
    except ValueError as error:
        options.refuse(str(error))
    return program


def named_options(options: argparse.Namespace) -> "Options":
    from npcompat._instrument.options import Options

    return Options(tuple(options.packages), own_modules=True, keep=tuple(options.keep))


def _run(options: argparse.Namespace) -> int:
    from npcompat._fast.allocator import keep_freed_memory
    from npcompat._instrument.runner import run

    if options.float64:
        allow = options.float64 == "on"
    else:
        allow = bool(os.environ.get(ENVIRONMENT_VARIABLE, "").strip()) and is_allow_float64()
    program = named_program(options)
    if not allow:
        keep_freed_memory()
    gc.freeze()  # NumPy and npcompat last to the end, so no collection need look at them
    run(program, named_options(options), allow)
    return 0


def _trace(options: argparse.Namespace) -> int:
    from npcompat._instrument.tracing import trace_program

    found = trace_program(named_program(options), named_options(options), options.json)
    return int(found and options.strict)


def _rewrite(options: argparse.Namespace) -> int:
    import ast
    from dataclasses import replace

    from npcompat._instrument.keeping import find_module, read_source
    from npcompat._instrument.rewriting.compiler import rewrite

    program = named_program(options)
    module = program.module if program.is_script or not program.is_module else program.target
    spec = None if program.is_script else find_module(module, [program.folder])
    path = program.target if program.is_script else (spec and spec.origin) or ""
    if not program.is_script and not path.endswith(".py"):
        options.refuse(f"no Python source was found for {program.target}")
    chosen = replace(named_options(options), keep=program.spelt_out(tuple(options.keep)))
    try:
        source = sys.stdin.buffer.read() if path == "-" else read_source(path, spec)
        print(ast.unparse(rewrite(ast.parse(source, path), source, path, chosen, module)))
    except (OSError, SyntaxError) as error:
        options.refuse(str(error))
    return 0
