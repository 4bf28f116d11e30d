"""`--keep-float64`: checking its names, and suggesting it."""

import ast
import importlib.util
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder

from npcompat._code_tag import is_instrumented
from npcompat._instrument.options import NEVER_INSTRUMENTED
from npcompat._instrument.originals import file_of
from npcompat._ownership import is_installed
from npcompat._policy import is_allow_float64

_NAME = r"[^.:/\\\s]+(\.[^.:/\\\s]+)*(:\w+(\.\w+)*)?"
# What Cython, f2py, pybind11, ctypes and numba say when they are handed float32 for double.
_NEEDS_DOUBLE = r"dtype mismatch|[Nn]o matching (signature|definition)|\b(float32|float64|double)"


def find_module(name: str, search_first: Sequence[str] = ()) -> ModuleSpec | None:
    """Find a module without importing it or its packages."""
    top, *parts = name.split(".")
    spec = PathFinder.find_spec(top, list(search_first)) if search_first else None
    if spec is None or spec.origin is None:  # a mere folder gives way to a real package
        try:
            spec = importlib.util.find_spec(top) or spec
        except ValueError:  # imported already, and without a spec
            return None
    for part in parts:
        if spec is None or spec.submodule_search_locations is None:
            return None
        spec = PathFinder.find_spec(part, list(spec.submodule_search_locations))
    return spec


def check_spelling(names: Iterable[str]) -> None:
    for name in names:
        if not isinstance(name, str) or not re.fullmatch(_NAME, name):
            raise ValueError(f"--keep-float64 takes MODULE or MODULE:FUNCTION, not {name!r}")
        if re.split("[.:]", name)[0] in NEVER_INSTRUMENTED:
            raise ValueError(f"--keep-float64 {name}: mark the statement that calls it instead")


def check_kept(
    names: Iterable[str], search_first: Sequence[str] = (), script: tuple[str, str] | None = None
) -> None:
    """Raise `ValueError` for a name that matches nothing. `script` is a module and its file."""
    check_spelling(names := list(names))
    for name in names:
        module, _, function = name.partition(":")
        spec = None if script and module == script[0] else find_module(module, search_first)
        path = script[1] if script and module == script[0] else spec and spec.origin
        if spec is None and path is None:
            problem = f"there is no module {module} on the import path"
        elif spec and not (path or "").endswith(".py"):
            if spec.submodule_search_locations is not None and not function:
                continue
            problem = f"{module} has no Python source"
        elif function and function not in _defined_in(path or "", spec):
            problem = f"{path} defines no function or class {function}"
            if likely := next(_namesakes(module, function, path or ""), None):
                problem += f". Did you mean {likely}?"
        else:
            continue
        raise ValueError(f"--keep-float64 {name} matches nothing: {problem}")


def _defined_in(path: str, spec: ModuleSpec | None) -> set[str]:
    from npcompat._instrument.marks import definitions

    try:
        return {each.name for each in definitions(ast.parse(read_source(path, spec), path))}
    except (OSError, SyntaxError) as error:
        raise ValueError(f"--keep-float64 cannot read {path}: {error}") from None


def _namesakes(module: str, function: str, origin: str) -> Iterator[str]:
    """Yield the full names of a method given alone, or of a function that a package re-exports."""
    from pathlib import Path

    path = Path(origin)
    files = sorted(path.parent.rglob("*.py")) if path.name == "__init__.py" else [path]
    for file in files:
        inner = () if file == path else file.relative_to(path.parent).with_suffix("").parts
        home = ".".join([module, *inner]).removesuffix(".__init__")
        with suppress(OSError, ValueError):
            if f" {function.rpartition('.')[2]}".encode() in file.read_bytes():
                names = sorted(_defined_in(str(file), None), key=len)
                yield from (f"{home}:{x}" for x in names if f".{x}".endswith(f".{function}"))


def read_source(path: str, spec: ModuleSpec | None = None) -> bytes:
    if spec:
        return spec.loader.get_data(path)  # type: ignore[no-any-return,union-attr]
    with open(path, "rb") as file:
        return file.read()


def add_advice(error: BaseException) -> None:
    """Note the remedy on an error about dtypes that came out of an instrumented library."""
    import traceback

    if is_allow_float64() or not isinstance(error, TypeError | ValueError | RuntimeError):
        return
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    ours = [frame for frame in frames if is_instrumented(frame.f_code)]
    if not ours or not is_installed(file_of(ours[-1].f_code)):
        return
    module = ours[-1].f_globals.get("__name__")
    note = (
        f"npcompat: {module} is instrumented, so it may have handed float32 to code that needs "
        f"float64. To keep it in double, add --keep-float64 {module}"
    )
    is_new = note not in getattr(error, "__notes__", ())
    if is_new and module in sys.modules and re.search(_NEEDS_DOUBLE, str(error)):
        error.add_note(note)
