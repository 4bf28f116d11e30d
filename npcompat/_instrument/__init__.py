"""Source rewriting that makes operators, array methods and `import numpy` follow the policy."""

import ast

from npcompat._code_tag import is_instrumented
from npcompat._instrument.ipython import load_ipython_extension, unload_ipython_extension
from npcompat._instrument.keeping import add_advice, check_kept
from npcompat._instrument.loading import compile_source, recompile
from npcompat._instrument.options import Options
from npcompat._instrument.originals import file_of
from npcompat._instrument.packages import Instrumentation, instrument
from npcompat._instrument.runner import (
    NOTHING_INSTRUMENTED,
    Program,
    programs_frames,
    run,
    wait_for_threads,
)
from npcompat._instrument.runtime.namespaces import any_instrumented
from npcompat._instrument.tracing import trace_float64

__all__ = [
    "NOTHING_INSTRUMENTED",
    "Instrumentation",
    "Options",
    "Program",
    "add_advice",
    "any_instrumented",
    "check_kept",
    "compile_source",
    "file_of",
    "instrument",
    "is_instrumented",
    "load_ipython_extension",
    "programs_frames",
    "recompile",
    "reference",
    "run",
    "trace_float64",
    "unload_ipython_extension",
    "wait_for_threads",
]


def reference(module: str, name: str) -> ast.expr:
    """Return an expression with which an extra pass can reach an attribute of its own module."""
    find = ast.Attribute(ast.Name("__npcompat__", ast.Load()), "find", ast.Load())
    return ast.Call(find, [ast.Constant(module), ast.Constant(name)], [])
