"""The hooks through which selected files are loaded instrumented, by name or by path."""

import ast
import builtins
import functools
import os
import runpy
import sys
import threading
import zipimport
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from npcompat._instrument.cache import cached
from npcompat._instrument.options import Options, Pass
from npcompat._instrument.runtime import namespaces

_LONG_SCRIPT = 1 << 15  # bytes


def compile_source(
    source: bytes,
    filename: str,
    options: Options | None = None,
    module: str = "",
    before: Pass | None = None,
) -> CodeType:
    """Compile a module's source, instrumented; `before` may change its tree first."""
    from npcompat._instrument.rewriting.compiler import compile_module

    namespaces.install()
    return compile_module(source, filename, options or Options(), module, before)


def load(
    source: bytes,
    path: str,
    options: Options,
    module: str,
    before: Pass | None = None,
    about_before: object = "",
) -> CodeType:
    """Return a file's instrumented code, from the cache if it is there."""

    def build() -> CodeType:
        return compile_source(source, path, options, module, before)

    if options.extra_pass and not options.extra_key:
        return build()
    settings = options.for_file(module, path), options.stays_on, options.extra_key, about_before
    tag = "npcompat-trace" if options.traces else "npcompat"
    return cached(source, path, tag, settings, options.cache_folder, build)


def load_script(source: bytes, path: str, options: Options, module: str) -> CodeType:
    """Like Python, leave no cache beside a script, unless it is long enough to need one."""
    is_long = len(source) > _LONG_SCRIPT and path.endswith(".py") and os.path.isfile(path)
    return (load if is_long else compile_source)(source, path, options, module)


def recompile(module: ModuleType, edit: Callable[[ast.Module], None]) -> CodeType | None:
    """Compile an instrumented module again, after `edit` has changed its tree. Else return None."""
    if not namespaces.is_instrumented_module(module):
        return None
    name, path = module.__name__, module.__file__ or ""
    source, options = SourceFileLoader(name, path).get_data(path), HOOKS.options_for(name, path)
    return compile_source(source, path, options, name, lambda tree, *_: edit(tree))


def script_name(path: str) -> str:
    """Return the module that a file which is run by its path counts as."""
    return os.path.splitext(os.path.basename(path))[0]


def compile_by_path(source: Any, filename: Any, mode: str, *args: Any, **kwargs: Any) -> Any:
    """Stand in for `compile` in a module that runs files by their paths."""
    if isinstance(source, bytes) and mode == "exec" and not args:
        path = os.fsdecode(filename)
        if options := HOOKS.options_for(script_name(path), path):
            return load_script(source, path, options, script_name(path))
    return builtins.compile(source, filename, mode, *args, **{"dont_inherit": True, **kwargs})


def _get_file_code(loader: SourceFileLoader, name: str) -> CodeType | None:
    # A subclass is another tool's, which decides what the source means.
    path = os.fspath(loader.path)
    if type(loader) is SourceFileLoader and (options := HOOKS.options_for(loader.name, path)):
        return load(loader.get_data(path), path, options, loader.name)
    return super(SourceFileLoader, loader).get_code(name)


_plain_zip_code = zipimport.zipimporter.get_code


def _get_zip_code(loader: zipimport.zipimporter, name: str) -> CodeType | None:
    path = loader.get_filename(name)
    if path.endswith(".py") and (options := HOOKS.options_for(name, path)):
        return compile_source(loader.get_data(path), path, options, name)
    return _plain_zip_code(loader, name)


class _AfterPytest(SourceFileLoader):
    """pytest goes first, so that a failed assertion shows the expression as it was written."""

    def __init__(self, spec: ModuleSpec, options: Options) -> None:
        super().__init__(spec.name, spec.origin or "")
        self._options, self._hook = options, spec.loader

    def __eq__(self, other: object) -> bool:
        return self is other

    __hash__ = object.__hash__

    def get_code(self, fullname: str) -> CodeType:
        rewrite_asserts = sys.modules[type(self._hook).__module__].rewrite_asserts
        config: Any = getattr(self._hook, "config", None)
        about = sys.modules["_pytest"].__version__, config.getini("enable_assertion_pass_hook")
        source, before = self.get_data(self.path), functools.partial(rewrite_asserts, config=config)
        return load(source, self.path, self._options, self.name, before, about)


class _ThenAdapt(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        HOOKS.adapters.pop(self.name, id)(module)


class Hooks:
    """The options in force. It is also a finder, for the modules that the patches cannot reach."""

    def __init__(self) -> None:
        self.active: list[Options] = []
        #: What to do, once, to a module of that name as soon as it has been imported.
        self.adapters: dict[str, Callable[[ModuleType], None]] = {}

    def add(self, options: Options) -> None:
        namespaces.install()
        if not self.active:
            sys.meta_path.insert(0, self)
            SourceFileLoader.get_code = _get_file_code  # type: ignore[assignment,method-assign]
            zipimport.zipimporter.get_code = _get_zip_code  # type: ignore[assignment,method-assign]
            vars(runpy)["compile"] = compile_by_path
        self.active.append(options)
        for name in self.adapters.keys() & sys.modules.keys():
            self.adapters.pop(name)(sys.modules[name])

    def remove(self, options: Options) -> None:
        before, self.active = self.active, [x for x in self.active if x is not options]
        if before and not self.active:
            sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
            del SourceFileLoader.get_code, vars(runpy)["compile"]
            zipimport.zipimporter.get_code = _plain_zip_code  # type: ignore[method-assign]
            namespaces.make_global()  # a pickler's import would now go unseen

    def options_for(self, module: str, path: str) -> Options | None:
        """Return the newest options that cover a file, with all that any options keep in double."""
        covering = [options for options in self.active if options.covers(module, path)]
        return covering[-1].joined(covering[:-1]) if covering else None

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.rpartition(".")[2] in namespaces.PICKLERS:
            namespaces.make_global()
        if name in _searching.names or (name not in self.adapters and _PYTEST not in sys.modules):
            return None
        if self in sys.meta_path[1:] and not _searching.names:
            # pytest puts its hook first, and would keep its modules from this one.
            sys.meta_path[:] = [self, *(finder for finder in sys.meta_path if finder is not self)]
        spec = self._find_elsewhere(name, path, target)
        if spec and name in self.adapters and type(spec.loader) is SourceFileLoader:
            spec.loader = _ThenAdapt(name, spec.loader.path)
        is_pytests = spec and type(spec.loader).__module__ == _PYTEST
        if spec and is_pytests and (options := self.options_for(name, spec.origin or "")):
            spec.loader = _AfterPytest(spec, options)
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


_PYTEST = "_pytest.assertion.rewrite"
_searching = _Searching()
HOOKS = Hooks()
