"""The IPython extension: `%load_ext npcompat`."""

import ast
import codeop
import copy
from types import ModuleType
from typing import Any, cast

from npcompat._instrument import imports
from npcompat._instrument.compiler import instrumented
from npcompat._instrument.loading import Selection
from npcompat._instrument.packages import Instrumentation
from npcompat._instrument.statements import Rewriter


class _CellCompiler(codeop.Compile):
    """Mixed into a shell's compiler, which cells, `%time` and `%timeit` all go through."""

    npcompat_shell: Any
    npcompat_hook: Instrumentation

    def __call__(self, source: Any, filename: str, symbol: str, *args: Any, **kwargs: Any) -> Any:
        plain, shell = super().__call__, self.npcompat_shell
        return instrumented(
            plain(source, filename, symbol, *args, **kwargs),
            lambda: (
                copy.deepcopy(source)
                if isinstance(source, ast.mod)
                else shell.compile.ast_parse(source, filename, symbol)
            ),
            lambda tree: plain(cast(Any, tree), filename, symbol, *args, **kwargs),
            Rewriter,
            predefined=shell.user_ns,
        )


def load_ipython_extension(shell: Any) -> None:
    """Instrument the lines and cells that follow, and the user's own modules that they import.

    The policy is not changed: `np.set_allow_float64(False)` switches float64 off.
    """
    if isinstance(shell.compile, _CellCompiler):
        return
    # The running cell already holds the compiler, so only a change in place reaches its next lines.
    state = {"npcompat_shell": shell, "npcompat_hook": Instrumentation(Selection(own_modules=True))}
    shell.compile.__class__ = type("CellCompiler", (_CellCompiler, type(shell.compile)), state)
    for name, value in list(shell.user_ns.items()):
        if type(value) is ModuleType:  # an earlier cell's `import numpy as np`
            shell.user_ns[name] = imports.counterpart_module(value)


def unload_ipython_extension(shell: Any) -> None:
    """Run later cells as they are written. What is already defined stays instrumented."""
    if isinstance(shell.compile, _CellCompiler):
        shell.compile.npcompat_hook.undo()
        shell.compile.__class__ = type(shell.compile).__bases__[1]
