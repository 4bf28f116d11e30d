"""The IPython extension: `%load_ext npcompat`."""

import ast
import codeop
import copy
import functools
import linecache
import sys
from types import CodeType, ModuleType
from typing import Any

from npcompat._instrument.keeping import check_kept
from npcompat._instrument.loading import HOOKS, compile_by_path
from npcompat._instrument.options import Options
from npcompat._instrument.packages import Instrumentation
from npcompat._instrument.runtime import imports, namespaces

# `%run` compiles its file in one of these, according to IPython's version.
_RUNNERS = ("IPython.core.interactiveshell", "IPython.utils.py3compat")
_OWN_MODULES = Options(own_modules=True)


class _CellCompiler(codeop.Compile):
    """Mixed into a shell's compiler, which cells, `%time` and `%timeit` all go through."""

    npcompat_shell: Any
    npcompat_hooks: list[Instrumentation]
    _last_parsed = ""

    def ast_parse(self, source: str, *args: Any, **kwargs: Any) -> Any:
        self._last_parsed = source  # magics compile their trees under names that have no source
        return super().ast_parse(source, *args, **kwargs)  # type: ignore[misc]

    def __call__(self, source: Any, filename: str, symbol: str, *args: Any, **kwargs: Any) -> Any:
        from npcompat._instrument.rewriting.compiler import instrumented, rewrite

        plain = super().__call__
        tree = source if isinstance(source, ast.mod) else self.ast_parse(source, filename, symbol)
        text = "".join(linecache.getlines(filename)) or self._last_parsed
        options = HOOKS.options_for("__main__", "<cell>") or _OWN_MODULES

        def build(may_add_blocks: bool) -> CodeType:
            rewritten: Any = rewrite(
                copy.deepcopy(tree),
                text.encode(errors="replace"),
                filename,
                options,
                "__main__",
                may_add_blocks=may_add_blocks,
                shares_namespace=True,
            )
            return plain(rewritten, filename, symbol, *args, **kwargs)

        namespaces.enter(self.npcompat_shell.user_global_ns)
        return instrumented(plain(source, filename, symbol, *args, **kwargs), build)


def _profiling(run_with_profiler: Any) -> Any:
    """`%prun` hands its source to the profiler, which would compile it by itself."""

    @functools.wraps(run_with_profiler)
    def run(magics: Any, code: Any, *args: Any, **kwargs: Any) -> Any:
        compiler = magics.shell.compile
        if isinstance(compiler, _CellCompiler) and isinstance(code, str):
            code = compiler(code, "<string>", "exec")
        return run_with_profiler(magics, code, *args, **kwargs)

    return run


def _select(shell: Any, line: str) -> None:
    """Take `npcompat run`'s --package and --keep-float64, for what is imported or run later."""
    import argparse
    import shlex

    from IPython.core.error import UsageError

    from npcompat._instrument.command import add_selection

    parser = argparse.ArgumentParser("%npcompat", add_help=False, exit_on_error=False)
    add_selection(parser)
    try:
        given, others = parser.parse_known_args(shlex.split(line))
        if others or not line.strip() or not isinstance(shell.compile, _CellCompiler):
            raise ValueError(f"after %load_ext npcompat, {parser.format_usage()}")
        check_kept(given.keep)
        options = Options(tuple(given.packages), keep=tuple(given.keep))
        shell.compile.npcompat_hooks.append(Instrumentation(options))
    except (argparse.ArgumentError, RuntimeError, ValueError) as error:
        raise UsageError(str(error)) from None


def load_ipython_extension(shell: Any) -> None:
    """Instrument the lines and cells that follow, and the user's own files that they load.

    The policy is not changed: `np.set_allow_float64(False)` switches float64 off.
    """
    from IPython.core.magics.execution import ExecutionMagics

    if isinstance(shell.compile, _CellCompiler):
        return
    # The running cell already holds the compiler, so only a change in place reaches its next lines.
    state = {"npcompat_shell": shell, "npcompat_hooks": [Instrumentation(_OWN_MODULES)]}
    shell.compile.__class__ = type("CellCompiler", (_CellCompiler, type(shell.compile)), state)
    for name in sys.modules.keys() & _RUNNERS:
        vars(sys.modules[name])["compile"] = compile_by_path
    magics: Any = ExecutionMagics
    magics._run_with_profiler = _profiling(magics._run_with_profiler)
    select = functools.update_wrapper(functools.partial(_select, shell), _select)
    shell.register_magic_function(select, magic_name="npcompat")
    for name, value in list(shell.user_ns.items()):
        if type(value) is ModuleType:  # an earlier cell's `import numpy as np`
            shell.user_ns[name] = imports.counterpart_module(value)


def unload_ipython_extension(shell: Any) -> None:
    """Run later cells as they are written. What is already defined stays instrumented."""
    from IPython.core.magics.execution import ExecutionMagics

    if isinstance(shell.compile, _CellCompiler):
        for hook in shell.compile.npcompat_hooks:
            hook.undo()
        shell.compile.__class__ = type(shell.compile).__bases__[1]
        for name in sys.modules.keys() & _RUNNERS:
            vars(sys.modules[name]).pop("compile", None)
        magics: Any = ExecutionMagics
        magics._run_with_profiler = magics._run_with_profiler.__wrapped__
