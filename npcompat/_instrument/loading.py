"""The import hook: which modules are instrumented, and how they are loaded."""

import sys
import threading
import zipimport
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from npcompat._instrument.compiler import compile_source
from npcompat._instrument.statements import Rewriter
from npcompat._ownership import is_installed

NEVER_INSTRUMENTED = ("numpy", "npcompat")


@dataclass(frozen=True)
class Selection:
    """Some packages, and perhaps all of the user's own modules, with the rewriter for them."""

    packages: tuple[str, ...] = ()
    own_modules: bool = False
    rewriter: type[Rewriter] = Rewriter

    def names(self, module: str) -> bool:
        return any(f"{module}.".startswith(f"{package}.") for package in self.packages)

    def covers(self, spec: ModuleSpec) -> bool:
        if not (spec.origin or "").endswith((".py", ".pyw")):
            return False
        return self.names(spec.name) or (self.own_modules and not is_installed(spec.origin or ""))


class InstrumentingLoader(SourceFileLoader):
    """Compiles the source each time: bytecode caches hold, and must hold, ordinary code."""

    def __init__(
        self, name: str, path: str, rewriter: type[Rewriter], before: Callable[..., None] | None
    ) -> None:
        super().__init__(name, path)
        self._rewriter, self._before = rewriter, before

    def __eq__(self, other: object) -> bool:
        return self is other

    __hash__ = object.__hash__

    def get_code(self, fullname: str) -> CodeType:
        return compile_source(self.get_data(self.path), self.path, self._rewriter, self._before)


class InstrumentingZipLoader(zipimport.zipimporter):
    def __init__(self, plain: zipimport.zipimporter, path: str, rewriter: type[Rewriter]) -> None:
        vars(self).update(vars(plain))
        self._path, self._rewriter = path, rewriter

    def get_code(self, fullname: str) -> CodeType:
        return compile_source(self.get_data(self._path), self._path, self._rewriter)


def is_instrumented_module(module: object) -> bool:
    loader = getattr(module, "__loader__", None)
    return isinstance(loader, InstrumentingLoader | InstrumentingZipLoader)


def _instrumenting_loader(spec: ModuleSpec, rewriter: type[Rewriter]) -> Any:
    loader, path = spec.loader, spec.origin or ""
    if isinstance(loader, zipimport.zipimporter):
        return InstrumentingZipLoader(loader, path, rewriter)
    if type(loader) is SourceFileLoader:
        return InstrumentingLoader(spec.name, path, rewriter, None)
    if type(loader).__module__ == "_pytest.assertion.rewrite":
        # pytest goes first, so that a failed assertion shows the expression as it was written.
        rewrite_asserts = sys.modules[type(loader).__module__].rewrite_asserts
        config = getattr(loader, "config", None)
        return InstrumentingLoader(
            spec.name, path, rewriter, lambda *module: rewrite_asserts(*module, config)
        )
    return loader  # another tool's, which decides what the source means


class _ThenAdapt(SourceFileLoader):
    adapt: Callable[[ModuleType], object]

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        self.adapt(module)


class Finder:
    """Lets the other finders find each module, and swaps the loader of the selected ones."""

    def __init__(self) -> None:
        self.selections: list[Selection] = []
        #: What to do, once, to a module of that name as soon as it has been imported.
        self.adapters: dict[str, Callable[[ModuleType], None]] = {}

    def add(self, selection: Selection) -> None:
        self.selections.append(selection)
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        for name in self.adapters.keys() & sys.modules.keys():
            self.adapters.pop(name)(sys.modules[name])

    def remove(self, selection: Selection) -> None:
        self.selections = [other for other in self.selections if other is not selection]
        if not self.selections and self in sys.meta_path:
            sys.meta_path.remove(self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if self in sys.meta_path[1:] and not _searching.names:
            # pytest and others put their hooks first, and would keep their modules from this one.
            sys.meta_path[:] = [self, *(finder for finder in sys.meta_path if finder is not self)]
        selections = [x for x in reversed(self.selections) if x.own_modules or x.names(name)]
        if name.partition(".")[0] in NEVER_INSTRUMENTED or name in _searching.names:
            return None
        if not selections and name not in self.adapters:
            return None
        spec = self._find_elsewhere(name, path, target)
        if spec is None:
            return None
        if name in self.adapters and type(spec.loader) is SourceFileLoader:
            spec.loader = _ThenAdapt(name, spec.loader.path)
            spec.loader.adapt = lambda module: self.adapters.pop(name, id)(module)
        elif selection := next((x for x in selections if x.covers(spec)), None):
            spec.loader = _instrumenting_loader(spec, selection.rewriter)
        return spec

    def _find_elsewhere(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None
    ) -> ModuleSpec | None:
        _searching.names.add(name)  # a hook of the same kind as this one asks all the others too
        try:
            for finder in list(sys.meta_path):
                can_find = finder is not self and hasattr(finder, "find_spec")
                if can_find and (spec := finder.find_spec(name, path, target)):
                    return spec
            return None
        finally:
            _searching.names.discard(name)


class _Searching(threading.local):
    def __init__(self) -> None:
        self.names: set[str] = set()


_searching = _Searching()
FINDER = Finder()
