"""Running a script or module as `python` would, instrumented."""

import builtins
import inspect
import os
import pkgutil
import runpy
import sys
import threading
from dataclasses import dataclass, replace
from importlib.machinery import SourceFileLoader
from types import ModuleType, TracebackType
from typing import Any

from npcompat._instrument.keeping import add_advice, check_kept, find_module
from npcompat._instrument.loading import load_script, script_name
from npcompat._instrument.options import Options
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

    @property
    def folder(self) -> str:
        """Where Python will look for the program's modules first."""
        if self.is_module or self.target == "-":
            return os.getcwd()
        path = os.path.realpath(self.target)
        return os.path.dirname(path) if self.is_script else path

    @property
    def is_script(self) -> bool:
        """Whether it is a file of source, and not a module, a folder or a zip."""
        return not self.is_module and (
            self.target == "-" or pkgutil.get_importer(os.path.abspath(self.target)) is None
        )

    @property
    def module(self) -> str:
        """The name by which `--keep-float64` knows the program's main module."""
        if not self.is_module:
            return script_name(self.target) if self.is_script else "__main__"
        spec = find_module(self.target, [self.folder])
        is_package = spec and spec.submodule_search_locations is not None
        return f"{self.target}.__main__" if is_package else self.target

    def spelt_out(self, keep: tuple[str, ...]) -> tuple[str, ...]:
        """Return the names to keep in double, with the program's own for `__main__`."""
        return tuple(
            self.module + colon + function if module == "__main__" else module + colon + function
            for module, colon, function in (name.partition(":") for name in keep)
        )

    def check_kept(self, keep: tuple[str, ...]) -> None:
        if keep:
            script = (self.module, self.target) if self.is_script else None
            check_kept(self.spelt_out(keep), [self.folder], script)


def run(program: Program, options: Options | None, allow_float64: bool) -> None:
    """Make this process run `program`, with no instrumentation if `options` is None.

    An exception that ends the program is left to the interpreter, which then ends as it would have.
    """
    set_allow_float64(allow_float64)
    os.environ[ENVIRONMENT_VARIABLE] = str(int(allow_float64))  # for any process that it starts
    if options:
        options = replace(options, keep=program.spelt_out(options.keep))
        activate(options)
    sys.setrecursionlimit(sys.getrecursionlimit() + _depth() + _HELPER_FRAMES)
    main = ModuleType("__main__")
    vars(main).update(__builtins__=builtins)
    if sys.version_info < (3, 14):  # from then on, it would hide the script's annotations
        main.__annotations__ = {}
    _replaced_modules.append(sys.modules["__main__"])
    sys.modules["__main__"] = main
    sys.argv[:] = ["-m" if program.is_module else program.target, *program.arguments]
    try:
        _execute(program, options, main)
    except BaseException as error:
        if not isinstance(error, SystemExit):
            add_advice(error)
            _hide_our_frames_from_excepthook()
        raise


def _depth() -> int:
    frame, depth = inspect.currentframe(), 0
    while frame:
        frame, depth = frame.f_back, depth + 1
    return depth


def wait_for_threads() -> None:
    """Wait, as the interpreter would at exit, for the threads that the program left running."""
    # Unlike joining each thread, this first tells idle thread pools to stop.
    threading._shutdown()  # type: ignore[attr-defined]


def _execute(program: Program, options: Options | None, main: ModuleType) -> None:
    # What `python -m` itself calls. Unlike `run_module`, it leaves the program as `__main__`.
    run_as_main = runpy._run_module_as_main  # type: ignore[attr-defined]
    path = os.path.join(os.getcwd(), program.target)
    if program.is_module:
        _search_first(os.getcwd())
        run_as_main(program.target)
    elif not program.is_script:
        _search_first(path, always=True)
        run_as_main("__main__", alter_argv=False)
    else:
        if program.target == "-":
            path, folder, source = "<stdin>", "", sys.stdin.buffer.read()
        else:
            folder, source = program.folder, _read_script(path)
        _search_first(folder)
        loader = SourceFileLoader("__main__", path)
        vars(main).update(__file__=path, __loader__=loader)
        if sys.version_info < (3, 15):
            vars(main)["__cached__"] = None
        if options:
            exec(load_script(source, path, options, program.module), vars(main))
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
        elif code.co_filename.startswith(_LOADING_FILES):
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


_LOADING_FILES = tuple(
    os.path.join(os.path.dirname(__file__), name)
    for name in ("cache.py", "loading.py", "marks.py", "rewriting")
)
