"""Each instrumented function's code as it was written, for numba, which compiles bytecode."""

import functools
import inspect
import marshal
import opcode
from types import CodeType, FunctionType
from typing import Any

from npcompat._code_tag import TAG, is_instrumented

# After the tag come the code's file, which cloudpickle erases from the code that it sends, and for
# a function the marshalled code that Python would have compiled.


def file_of(instrumented: CodeType) -> str:
    file: str = instrumented.co_consts[-1][1]
    return file


def with_originals(code: CodeType, original: CodeType) -> CodeType:
    """Return `code` with each function in it tied to its twin in `original`."""
    twins: dict[tuple[str, int], list[CodeType]] = {}
    for inner in original.co_consts:
        if type(inner) is CodeType:
            twins.setdefault((inner.co_name, inner.co_firstlineno), []).append(inner)
    constants = []
    for constant in code.co_consts:
        if type(constant) is CodeType:
            candidates = twins.get((constant.co_name, constant.co_firstlineno))
            if candidates:
                constant = with_originals(constant, _twin(constant, candidates))
        constants.append(constant)
    is_function = code.co_flags & inspect.CO_OPTIMIZED
    written = marshal.dumps(_without_docstring(original)) if is_function else b""
    return code.replace(co_consts=(*constants, (TAG, original.co_filename, written)))


def _without_docstring(code: CodeType) -> CodeType:
    """The function has it already, and it can be most of a module's size."""
    first, *others = code.co_consts or [None]
    is_unused = type(first) is str and bytes([opcode.opmap["LOAD_CONST"], 0]) not in code.co_code
    return code.replace(co_consts=("", *others)) if is_unused else code


def _twin(code: CodeType, candidates: list[CodeType]) -> CodeType:
    """Tell apart lambdas that share a line by the source that their instructions span."""
    if len(candidates) == 1:
        return candidates[0]
    spans = set(code.co_positions())
    return max(candidates, key=lambda other: len(spans.intersection(other.co_positions())))


def as_written(function: Any) -> Any:
    """Return an instrumented function's uninstrumented copy, and anything else as it is."""
    if type(function) is not FunctionType or not is_instrumented(function.__code__):
        return function
    copy = FunctionType(
        marshal.loads(function.__code__.co_consts[-1][2]),
        function.__globals__,
        argdefs=function.__defaults__,
        closure=function.__closure__,
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    for name in functools.WRAPPER_ASSIGNMENTS:
        setattr(copy, name, getattr(function, name))
    vars(copy).update(vars(function))
    return copy
