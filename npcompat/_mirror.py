"""Making one of our modules a mirror of NumPy's, name by name as each is first used."""

import importlib
import importlib.machinery
import importlib.util
import sys
import warnings
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

from npcompat._code_tag import is_instrumented
from npcompat._names import is_patch, numpy_name, our_name

# What Python itself looks for on a module must not be answered with NumPy's.
_NEVER_MIRRORED = frozenset({"__path__", "__file__", "__cached__", "__wrapped__"})


def mirror(name: str, source: str | None = None, own: Mapping[str, str] | None = None) -> None:
    """Give module `name` every name of NumPy's module `source`, and those in `own`.

    `own` maps a name to where it is found, as "module", "module:attribute", or "module:." for
    the module itself.
    """
    source_name = source or numpy_name(name)
    theirs, ours, own = importlib.import_module(source_name), vars(sys.modules[name]), own or {}

    def attribute(key: str) -> Any:
        if key in own:
            module, _, target = own[key].partition(":")
            value = importlib.import_module(module)
            ours[key] = value if target == "." else getattr(value, target or key)
        elif key in _NEVER_MIRRORED or key == "__all__":
            # Ours is in place. Only a module that has copied this function asks for `__all__`.
            raise AttributeError(f"module {name!r} has no attribute {key!r}")
        elif key in vars(theirs) or _is_submodule(theirs, key):
            value = getattr(theirs, key)
            if is_patch(value):
                return _ours(value, source_name, key)
            ours[key] = _ours(value, source_name, key)
        else:
            return _ours(_with_callers_warnings(theirs, key), source_name, key)
        return ours[key]

    public = vars(theirs).get("__all__") or [key for key in dir(theirs) if key[0] != "_"]
    added = [key for key in own if not key.endswith("_extension")]
    ours.update(__all__=[*dict.fromkeys([*public, *added])], __getattr__=attribute)
    ours.update(_source=theirs, _own=own)
    sys.modules[name].__class__ = _Mirror


class _Mirror(ModuleType):
    """A module whose `__dict__` is filled in for those who read it, as `eval` and SymPy do."""

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        names = _names_so_far(self)
        for key in list(vars(names["_source"])):
            if key not in names and (key[0] != "_" or key in names["__all__"]):
                getattr(self, key)
        return names

    @property
    def __all__(self) -> list[str]:
        names, frame = _names_so_far(self), sys._getframe(1)
        listed: list[str] = names["__all__"]
        # array-api-compat clones NumPy by `exec(f"from {np.__name__} import *")`. Instrumented,
        # it would load ml_dtypes for names that it never asked for.
        while frame.f_back and frame.f_code.co_filename.startswith("<frozen importlib"):
            frame = frame.f_back
        is_built = frame.f_code.co_filename == "<string>"
        if is_built and frame.f_back and is_instrumented(frame.f_back.f_code):
            return [key for key in listed if names["_own"].get(key) != "ml_dtypes"]
        return listed

    @__all__.setter
    def __all__(self, listed: list[str]) -> None:
        _names_so_far(self)["__all__"] = listed

    def __dir__(self) -> list[str]:
        names = _names_so_far(self)
        # Instrumented code has asked for NumPy, and would load what it found listed here.
        own = () if is_instrumented(sys._getframe(1).f_code) else names["_own"]
        return sorted({*dir(names["_source"]), *own} - (_NEVER_MIRRORED - names.keys()))

    def __reduce__(self) -> Any:
        # cloudpickle and dill send modules by name, but know them by their exact class.
        return importlib.import_module, (self.__name__,)


def _names_so_far(module: ModuleType) -> dict[str, Any]:
    names: dict[str, Any] = vars(ModuleType)["__dict__"].__get__(module)
    return names


def _is_submodule(package: ModuleType, key: str) -> bool:
    path = vars(package).get("__path__")
    return path is not None and importlib.machinery.PathFinder.find_spec(key, path) is not None


def _ours(value: Any, module: str, name: str) -> Any:
    if "._" in f"{module}.{name}":
        return value
    if isinstance(value, ModuleType):
        is_numpys = value.__name__.partition(".")[0] == "numpy" and "._" not in value.__name__
        return importlib.import_module(our_name(value.__name__)) if is_numpys else value
    # Imported here so that `import npcompat` alone stays cheap.
    from npcompat._wrap import wrapped

    return wrapped(value, module, name)


def _with_callers_warnings(module: ModuleType, key: str) -> Any:
    """Get a name that NumPy has removed or deprecated, so that its warning names the user."""
    if key.startswith("_"):
        return getattr(module, key)
    caught: list[warnings.WarningMessage] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            return getattr(module, key)
    finally:
        for warning in caught:
            warnings.warn(warning.message, stacklevel=3)


class _OtherModules:
    """Imports the modules that have no file here: those that only some NumPy versions have."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if not name.startswith("npcompat."):
            return None
        try:
            found = importlib.util.find_spec(numpy_name(name))
        except ModuleNotFoundError:
            return None
        if found is None:
            return None
        is_package = found.submodule_search_locations is not None
        return importlib.machinery.ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        mirror(module.__name__)


sys.meta_path.append(_OtherModules())
