"""Gives the tests' functions new code, in which a `Block` sees each assertion fail.

Modules are imported as ever. Just before its first test, a module is compiled again and its
functions' code is replaced, so no import hook or bytecode cache is involved.
"""

import ast
import gc
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import pytest
from _pytest.assertion.rewrite import AssertionRewriter, AssertionRewritingHook

from npcompat._instrument import recompile
from npcompat._pytest_plugin.blocks import Block, Shared
from npcompat._pytest_plugin.rewriting import BLOCK, FACTORY, Rewriter


class _Explainer(AssertionRewriter):
    """pytest's own rewriting of `assert`, whose messages leave our notes out."""

    def visit_Call(self, call: ast.Call) -> tuple[ast.Name, str]:
        match call:
            case ast.Call(ast.Attribute(ast.Name(name)), [key, node]) if name.startswith(BLOCK):
                result, explanation = self.visit(node)
                noted = ast.copy_location(ast.Call(call.func, [key, result], []), call)
                return self.assign(noted), explanation
        return super().visit_Call(call)


def _codes(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _codes(constant)


def _identity(code: CodeType) -> tuple[object, ...]:
    return code.co_qualname, code.co_firstlineno, code.co_freevars


class Recompiler:
    def __init__(self, config: pytest.Config, shared: Shared) -> None:
        self._config, self._shared = config, shared
        self._seen: set[str] = set()

    def prepare(self, module: ModuleType | None, lends_assertion: bool = False) -> None:
        """Recompile a module of tests, and the modules of helpers that it uses."""
        if module is None or module.__name__ in self._seen:
            return
        names, sources = vars(module), self._shared.sources
        is_test_code = sources.is_test_code(names)
        if not (is_test_code or (lends_assertion and sources.add_lender(names))):
            return
        self._seen.add(module.__name__)
        self._recompile(module, only_checks=not is_test_code)
        for name, value in list(names.items()) if is_test_code else ():
            # By type alone, so that no lazy object is woken.
            if issubclass(type(value), ModuleType):
                self.prepare(value)
            elif issubclass(type(value), FunctionType | type):
                for owner in getattr(value, "__mro__", [value]):
                    self.prepare(sys.modules.get(str(owner.__module__)), "assert_" in name)

    def _recompile(self, module: ModuleType, only_checks: bool) -> None:
        names = vars(module)
        if not Path(file := names["__file__"]).is_file():  # it may be in an archive
            return
        source, rewriter = Path(file).read_bytes(), Rewriter(names)

        def edit(tree: ast.Module) -> None:
            # numba cannot compile a `Block`.
            rewriter.rewrite(tree, only_checks=only_checks or b"numba" in source)
            if "@pytest_ar" in names:
                _Explainer(file, self._config, source).run(tree)

        # The import has given any warnings already.
        with warnings.catch_warnings(action="ignore"):
            try:
                code = recompile(module, edit) or _compiled(module, source, edit)
            except (SyntaxError, RecursionError):  # our blocks may nest it too deeply
                return
        if code is None or not rewriter.sites:
            return
        names[FACTORY] = partial(Block, rewriter.sites, self._shared)
        replacements = {_identity(each): each for each in _codes(code)}
        for function in gc.get_referrers(names):
            if type(function) is FunctionType and function.__globals__ is names:
                function.__code__ = replacements.get(
                    _identity(function.__code__), function.__code__
                )


def _compiled(
    module: ModuleType, source: bytes, edit: Callable[[ast.Module], None]
) -> CodeType | None:
    # Another tool's loader may have changed what the source means.
    if type(module.__spec__ and module.__spec__.loader) not in (
        SourceFileLoader,
        AssertionRewritingHook,
    ):
        return None
    edit(tree := ast.parse(source, file := str(module.__file__)))
    return compile(tree, file, "exec", dont_inherit=True)
