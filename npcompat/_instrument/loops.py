"""What one test before a loop can establish for all of its passes."""

import ast
from collections.abc import Set
from typing import NamedTuple

from npcompat._instrument.bindings import bindings, names_in, read_before_bound, walk_scope
from npcompat._instrument.plain import Prover


class Invariants(NamedTuple):
    #: The names that stay plain, if `numbers` start plain and `arrays` start as float32 arrays.
    plain: frozenset[str]
    numbers: list[str]
    arrays: list[str]


def loop_versions(
    prover: Prover, loop: ast.For | ast.While, known: frozenset[str], volatile: Set[str]
) -> list[Invariants]:
    """Return what is worth assuming about `loop`, the boldest first. The last needs no test."""
    bound = bindings([loop])
    wanted, containers, excluded = set[str](), set[str](), set(volatile)
    for node in walk_scope([loop]):
        match node:
            case ast.comprehension(target=target):
                excluded |= names_in(target)
            case ast.Subscript(value=ast.Name(id=name)) | ast.For(iter=ast.Name(id=name)):
                containers.add(name)
    for node in walk_scope(loop.body + ([loop.test] if isinstance(loop, ast.While) else [])):
        operands = [node.target, node.value] if isinstance(node, ast.AugAssign) else []
        for operand in operands or prover.operands(node):
            if not prover.operands(operand):
                wanted |= prover.conditions(operand) or set()
    pending = list(wanted)
    while pending:
        for source in bound.get(pending.pop(), ()):
            more = (prover.conditions(source) or set()) - wanted
            wanted |= more
            pending += more

    inherited = _inherited(loop) - known
    versions: list[Invariants] = []
    # Containers are often lists, and then the loop's numbers are still worth a test.
    for assumed in (wanted - excluded, wanted - excluded - containers, set()):
        plain = prover.staying_plain(assumed | known, bound)
        tested = inherited & plain
        if not versions or plain != versions[-1].plain:
            versions.append(
                Invariants(plain, sorted(tested - containers), sorted(tested & containers))
            )
        if not tested:
            break
    return versions


def _inherited(loop: ast.For | ast.While) -> set[str]:
    """Return the names whose values from before the loop it may read."""
    if isinstance(loop, ast.For):
        names = read_before_bound(loop.body, set(bindings([loop.target]))) | names_in(loop.iter)
    else:
        names = read_before_bound(loop.body, set()) | names_in(loop.test)
    return names | read_before_bound(loop.orelse, set())
