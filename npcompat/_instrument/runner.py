"""Running a script or module as `python` would, instrumented."""

import builtins
import os
import pkgutil
import runpy
import sys
import threading
import traceback
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from types import ModuleType, TracebackType
from typing import Any

from npcompat._instrument.compiler import compile_source
from npcompat._instrument.loading import Selection
from npcompat._instrument.workers import activate
from npcompat._policy import ENVIRONMENT_VARIABLE, set_allow_float64

NOTHING_INSTRUMENTED = (
    "the program ran no code of your own; for an installed package, add --package NAME"
)

# Frames that instrumented code may add at the deepest point of a recursion.
_HELPER_FRAMES = 12
_replaced_modules: list[ModuleType] = []  # their functions are still running


@dataclass(frozen=True)
class Program:
    """What follows `python` on a command line."""

    target: str
    arguments: tuple[str, ...] = ()
    is_module: bool = False


def run(program: Program, selection: Selection | None, allow_float64: bool) -> None:
    """Make this process run `program`, with no instrumentation if `selection` is None.

    An exception that ends the program is left to the interpreter, which then ends as it would have.
    """
    set_allow_float64(allow_float64)
    os.environ[ENVIRONMENT_VARIABLE] = str(int(allow_float64))  # for any process that it starts
    if selection:
        activate(selection)
    sys.setrecursionlimit(sys.getrecursionlimit() + len(traceback.extract_stack()) + _HELPER_FRAMES)
    main = ModuleType("__main__")
    vars(main).update(__builtins__=builtins, __annotations__={})
    _replaced_modules.append(sys.modules["__main__"])
    sys.modules["__main__"] = main
    sys.argv[:] = ["-m" if program.is_module else program.target, *program.arguments]
    try:
        _execute(program, selection, main)
    except BaseException as error:
        if not isinstance(error, SystemExit):
            _hide_our_frames_from_excepthook()
        raise


def wait_for_threads() -> None:
    """Wait, as the interpreter would at exit, for the threads that the program left running."""
    # Unlike joining each thread, this first tells idle thread pools to stop.
    threading._shutdown()  # type: ignore[attr-defined]


def _execute(program: Program, selection: Selection | None, main: ModuleType) -> None:
    # What `python -m` itself calls. Unlike `run_module`, it leaves the program as `__main__`.
    run_as_main = runpy._run_module_as_main  # type: ignore[attr-defined]
    path = os.path.join(os.getcwd(), program.target)
    if program.is_module:
        _search_first(os.getcwd())
        run_as_main(program.target)
    elif program.target != "-" and pkgutil.get_importer(path) is not None:  # a folder or a zip
        _search_first(path, always=True)
        run_as_main("__main__", alter_argv=False)
    else:
        if program.target == "-":
            path, folder, source = "<stdin>", "", sys.stdin.buffer.read()
        else:
            folder, source = os.path.dirname(os.path.realpath(path)), _read_script(path)
        _search_first(folder)
        loader = SourceFileLoader("__main__", path)
        vars(main).update(__file__=path, __cached__=None, __loader__=loader)
        if selection:
            exec(compile_source(source, path, selection.rewriter), vars(main))
        else:
            exec(compile(source, path, "exec", dont_inherit=True), vars(main))


def _read_script(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        reason = f"[Errno {error.errno}] {error.strerror}"
        print(f"{sys.executable}: can't open file {path!r}: {reason}", file=sys.stderr)
        raise SystemExit(2) from None


def _search_first(folder: str, always: bool = False) -> None:
    """Put `folder` where Python put the folder of our own command."""
    if not sys.flags.safe_path:
        sys.path[0] = folder
    elif always:
        sys.path.insert(0, folder)


def _hide_our_frames_from_excepthook() -> None:
    programs_hook = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, frames: Any) -> None:
        sys.excepthook = programs_hook
        sys.last_traceback = error.__traceback__ = programs_frames(frames)
        programs_hook(kind, error, error.__traceback__)

    sys.excepthook = hook


def programs_frames(frames: TracebackType | None) -> TracebackType | None:
    """Return a traceback without the frames that started the program or loaded its modules."""
    kept: list[TracebackType] = []
    while frames:
        code = frames.tb_frame.f_code
        if code is _execute.__code__:
            kept.clear()
        elif code.co_filename in _LOADING_FILES:
            # Python hides its import machinery too, when it has called the compiler itself.
            while kept and kept[-1].tb_frame.f_code.co_filename.startswith("<frozen importlib"):
                kept.pop()
        else:
            kept.append(frames)
        frames = frames.tb_next
    result = None
    for entry in reversed(kept):
        result = TracebackType(result, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return result


_LOADING_FILES = frozenset(
    os.path.join(os.path.dirname(__file__), name) for name in ("compiler.py", "loading.py")
)
