"""The IPython extension: `%load_ext npcompat`."""

import ast
import copy
from types import CodeType, ModuleType
from typing import Any

from npcompat._instrument import imports
from npcompat._instrument.compiler import instrumented
from npcompat._instrument.loading import Selection
from npcompat._instrument.packages import Instrumentation
from npcompat._instrument.statements import Rewriter


class _CellCompiler:
    """Takes the place of a shell's compiler, which cells, `%time` and `%timeit` all go through."""

    def __init__(self, shell: Any) -> None:
        self.plain, self._shell = shell.compile, shell
        self.hook = Instrumentation(Selection(own_modules=True))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.plain, name)

    def __setattr__(self, name: str, value: Any) -> None:
        own = name in ("plain", "_shell", "hook")
        object.__setattr__(self if own else self.plain, name, value)

    def __call__(self, source: Any, filename: str, symbol: str, **options: Any) -> CodeType:
        original = self.plain(source, filename, symbol, **options)
        return instrumented(
            original,
            lambda: (
                copy.deepcopy(source)
                if isinstance(source, ast.mod)
                else self.plain.ast_parse(source, filename, symbol)
            ),
            lambda tree: self.plain(tree, filename, symbol, **options),
            Rewriter,
            predefined=self._shell.user_ns,
        )


def load_ipython_extension(shell: Any) -> None:
    """Instrument the cells that follow, and the user's own modules that they import.

    The policy is not changed: `np.set_allow_float64(False)` switches float64 off.
    """
    if isinstance(shell.compile, _CellCompiler):
        return
    shell.compile = _CellCompiler(shell)
    for name, value in list(shell.user_ns.items()):
        if type(value) is ModuleType:  # an earlier cell's `import numpy as np`
            shell.user_ns[name] = imports.counterpart_module(value)


def unload_ipython_extension(shell: Any) -> None:
    """Run later cells as they are written. What is already defined stays instrumented."""
    if isinstance(shell.compile, _CellCompiler):
        shell.compile.hook.undo()
        shell.compile = shell.compile.plain
