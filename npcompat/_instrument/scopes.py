"""What the rewriter may assume, and which hidden variables it may use, in each scope."""

import ast
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from npcompat._instrument.bindings import (
    Comprehension,
    Function,
    ModuleNames,
    bindings,
    looks_at_namespaces,
    parameters,
    walk,
    walk_scope,
)
from npcompat._instrument.plain import Prover

# One namespace can run several modules at once (nested notebook cells), so each gets its own.
_namespace_numbers = itertools.count()


@dataclass
class Temporaries:
    """A stack of hidden variables. Dunder names escape mangling, `import *` and Enum."""

    prefix: str = ""
    used: set[str] = field(default_factory=set)
    _depth: int = 0

    @contextmanager
    def reserve(self) -> Iterator[str]:
        name = f"__npcompat_{self.prefix}{self._depth}__"
        self.used.add(name)
        self._depth += 1
        try:
            yield name
        finally:
            self._depth -= 1


@dataclass(frozen=True)
class Scope:
    temporaries: Temporaries
    #: Nobody looks at this scope's variables, so a loop may keep hidden ones while it runs.
    unobserved: bool = False
    #: Hidden variables may outlive their statement, and expressions may assign them.
    keeps_temporaries: bool = False
    #: Reading a name twice is the same as reading it once. A class body's namespace may object.
    rereads: bool = True
    #: It is worth testing whether the variables that are indexed are float32 arrays.
    expects_arrays: bool = True
    #: Names that are plain whenever they are read.
    plain: frozenset[str] = frozenset()
    #: Names that no expression can rebind.
    stable: frozenset[str] = frozenset()
    #: Names that a call can rebind.
    volatile: frozenset[str] = frozenset()
    #: Inside a comprehension's iterable, where Python forbids assignment expressions.
    in_iterable: bool = False

    @property
    def assigns_in_expressions(self) -> bool:
        return self.keeps_temporaries and not self.in_iterable


def module_scope(tree: ast.AST, names: ModuleNames) -> Scope:
    return Scope(
        Temporaries(f"m{next(_namespace_numbers)}_"),
        unobserved=not looks_at_namespaces(walk(tree)),
        volatile=frozenset(name for node in names.declarations for name in node.names),
    )


def class_scope() -> Scope:
    return Scope(Temporaries(), rereads=False, expects_arrays=False)


def function_scope(node: Function, outer: Scope, names: ModuleNames, prover: Prover) -> Scope:
    body: list[ast.AST] = [*node.body] if isinstance(node.body, list) else [node.body]
    own = list(walk_scope(body))
    declared = [inner for inner in own if isinstance(inner, ast.Global | ast.Nonlocal)]
    elsewhere = [inner for inner in names.declarations if inner not in declared]
    walruses = {inner.target.id for inner in own if isinstance(inner, ast.NamedExpr)}
    bound, given = bindings(body), parameters(node.args)
    # A comprehension's variable is not the function's, and may hide a global of the same name.
    hidden = set(bindings(inner.target for inner in own if isinstance(inner, ast.comprehension)))
    local = (given | (set(bound) - hidden)) - {name for inner in declared for name in inner.names}
    volatile = walruses | {
        name
        for inner in elsewhere
        for name in inner.names
        if isinstance(inner, ast.Nonlocal) or name not in local
    }
    unobserved = not looks_at_namespaces(own)
    return Scope(
        Temporaries(),
        unobserved=unobserved,
        keeps_temporaries=unobserved,
        plain=prover.staying_plain(local - given - volatile, bound),
        stable=frozenset(local - volatile),
        volatile=frozenset(volatile),
        in_iterable=outer.in_iterable,
    )


def comprehension_scope(node: Comprehension, outer: Scope, prover: Prover, lazy: bool) -> Scope:
    """Return the scope of all of `node` but its first iterable; `lazy` if it may run later."""
    own = set(bindings(generator.target for generator in node.generators))
    inherited = frozenset() if lazy else outer.plain
    return replace(
        outer,
        # Its assignments land in the enclosing scope, which several live generators would share.
        keeps_temporaries=outer.keeps_temporaries and not lazy,
        plain=prover.staying_plain(inherited | own, bindings(node.generators)),
        stable=outer.stable | own,
    )
