"""Finding the expressions that read a clock or measure the machine, and so never repeat."""

import ast
from collections.abc import Iterable, Set

from npcompat._instrument.bindings import ModuleNames, bindings
from npcompat._instrument.plain import is_literal

_SOURCES = (
    *("time.", "timeit.", "tracemalloc.", "resource.", "psutil.", "secrets.", "uuid."),
    *("datetime.datetime.now", "datetime.datetime.today", "datetime.datetime.utcnow"),
    *("os.times", "os.getpid", "os.urandom", "sys.getsizeof"),
)
_SIZES = frozenset({"nbytes", "itemsize"})
SEEDING = frozenset(
    {"seed", "default_rng", "RandomState", "Random", "SeedSequence"}
    | {"MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64"}
)


def called_name(call: ast.Call) -> str | None:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", None)


def is_reading(node: ast.AST, names: ModuleNames, readings: Set[str]) -> bool:
    """Return whether `node` is worked out from a reading, or from a variable in `readings`."""
    pending = [node]
    while pending:
        match node := pending.pop():
            case ast.Call(func=function):
                meaning = names.meaning(function) or ""
                if meaning.startswith(_SOURCES):
                    return True
                # The program's own function may take a deadline, and a seed is replaced.
                if meaning.startswith("<defined>") or called_name(node) in SEEDING:
                    continue
            case ast.Name(id=name) if name in readings:
                return True
            case ast.Attribute(attr=attribute) if attribute in _SIZES:
                return True
        pending += ast.iter_child_nodes(node)
    return False


def reading_variables(body: Iterable[ast.AST], names: ModuleNames, outer: Set[str]) -> set[str]:
    """Return the variables of a scope that hold nothing but readings and literals."""
    bound = bindings(body)
    found = set(outer) - bound.keys()
    computed = {
        name: [x for x in sources if not (isinstance(x, ast.expr) and is_literal(x))]
        for name, sources in bound.items()
    }
    while more := {
        name
        for name, sources in computed.items()
        if sources and name not in found
        if all(isinstance(x, ast.expr) and is_reading(x, names, found) for x in sources)
    }:
        found |= more
    return found
