"""The mark `# npcompat: float64`: which lines of a source it covers, and where it may stand."""

import ast
import bisect
import codecs
import io
import re
import tokenize
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

MARK = "# npcompat: float64"

_MARK = re.compile(r"#\s*npcompat\s*:\s*float64\s*($|[#(,;]|-+\s)")
# A comment that tries to be one: it addresses npcompat, or a near miss of that asks for float64.
_ATTEMPT = re.compile(
    r"#\s*(npcompat\s*:|np[compat_ -]{4,8}[:=,;.]?\s*float\s*\d+\s*($|#))",
    re.IGNORECASE,
)
_MAY_HOLD_ONE = re.compile(_ATTEMPT.pattern.replace("($|#)", "").encode(), re.IGNORECASE)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_NOT_CODE = (tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER)


class Statement(NamedTuple):
    """One logical line: simple statements, or the header of a compound one."""

    first: int
    last: int
    #: The lines at whose end a comment may stand.
    places: tuple[int, ...]
    marked: bool
    #: The qualified name of the function or class that it is in, or "".
    function: str
    #: Whether a mark here covers a whole function or class.
    defines: bool


class Definition(NamedTuple):
    name: str
    first: int  # of its decorators
    header: int
    last: int


def definitions(node: ast.AST, prefix: str = "") -> Iterator[Definition]:
    """Yield the functions and classes in a tree, the outer ones first."""
    pending = [(node, prefix)]
    while pending:
        node, prefix = pending.pop()
        if isinstance(node, _DEFINITIONS):
            first = min(x.lineno for x in (node, *node.decorator_list))
            yield Definition(prefix + node.name, first, node.lineno, node.end_lineno or first)
            prefix += f"{node.name}."
        inner = ast.iter_child_nodes(node)
        pending += [(child, prefix) for child in inner if not isinstance(child, ast.expr)]


def _logical_lines(source: bytes, filename: str) -> Iterator[tuple[int, list[int], bool]]:
    """Yield each one's first line, the lines that can take a comment, and if it is marked."""
    first, places, marked = 0, [], False
    source = b"\n".join([*source.removeprefix(codecs.BOM_UTF8).splitlines(), b""])
    # Unlike the compiler, `tokenize` wants the lines up to an encoding's declaration in UTF-8.
    start = b"\n".join(source.split(b"\n", 2)[:2]).decode("ascii", "ignore").encode()
    text = source.decode(tokenize.detect_encoding(io.BytesIO(start).readline)[0], "replace")
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        line, column = token.start
        if token.type == tokenize.COMMENT and _ATTEMPT.search(token.string):
            where = filename, line, column + 1, token.line, line, token.end[1] + 1
            if not _MARK.search(token.string):
                raise SyntaxError(f"misspelt mark: write {MARK!r}", where)
            if not first:
                raise SyntaxError(f"{MARK!r} must be at the end of a line of a statement", where)
            marked = True
        elif token.type == tokenize.NL and first:
            places.append(line)
        elif token.type == tokenize.NEWLINE and first:
            yield first, [*places, line], marked
            first, places, marked = 0, [], False
        elif token.type not in _NOT_CODE and token.type != tokenize.NEWLINE:
            first = first or line


def _covered(spans: Iterable[tuple[int, int]], found: list[Definition]) -> set[int]:
    """Return the lines that marks on these logical lines cover."""
    lines = {line for first, last in spans for line in range(first, last + 1)}
    whole = [x for x in found if not lines.isdisjoint(range(x.first, x.header + 1))]
    return lines.union(*(range(x.first, x.last + 1) for x in whole))


def marked_lines(
    source: bytes,
    filename: str,
    tree: ast.AST,
    extra: Collection[int] = (),
    functions: Collection[str] = (),
) -> set[int]:
    """Return the lines covered by the source's marks, by marks on `extra`, and by `functions`."""
    if not (extra or functions or _MAY_HOLD_ONE.search(source)):
        return set()
    found = list(definitions(tree))
    wanted = {*extra, *(x.header for x in found if x.name in functions)}
    spans = [
        (first, places[-1])
        for first, places, marked in _logical_lines(source, filename)
        if marked or not wanted.isdisjoint(range(first, places[-1] + 1))
    ]
    return _covered(spans, found)


def statements(source: bytes, filename: str = "<source>") -> list[Statement]:
    """Return everything in a source that can take a mark, in order."""
    found = list(definitions(ast.parse(source, filename)))
    lines = list(_logical_lines(source, filename))
    covered = _covered([(first, places[-1]) for first, places, marked in lines if marked], found)
    firsts = [first for first, _, _ in lines]
    functions, headers = [""] * len(lines), set[int]()
    for each in found:
        start = bisect.bisect_right(firsts, each.header)
        headers.update(range(bisect.bisect_right(firsts, each.first) - 1, start))
        for index in range(start, bisect.bisect_right(firsts, each.last)):
            functions[index] = each.name
    return [
        Statement(first, places[-1], tuple(places), first in covered, functions[k], k in headers)
        for k, (first, places, _) in enumerate(lines)
    ]
