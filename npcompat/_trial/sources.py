"""What the program's source says about a statement that prints."""

import ast
import functools
import linecache

from npcompat._trial.readings import Readings, called_name
from npcompat._trial.records import Line

_UNORDERED = frozenset({"as_completed", "imap_unordered", "apply_async", "add_done_callback"})


class Source:
    def __init__(self, text: str) -> None:
        try:
            self.tree = ast.parse(text)
        except (SyntaxError, ValueError):
            self.tree = ast.Module([], [])
        self.readings = Readings(self.tree)
        #: The innermost statement on each line, and the node that holds each node.
        self.statements: dict[int, ast.stmt] = {}
        self.parents: dict[ast.AST, ast.AST] = {}
        self.is_unordered = False
        for node in ast.walk(self.tree):
            self.parents |= dict.fromkeys(ast.iter_child_nodes(node), node)
            if isinstance(node, ast.stmt):
                lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
                self.statements |= dict.fromkeys(lines, node)
            elif isinstance(node, ast.Call):
                self.is_unordered |= called_name(node) in _UNORDERED

    def around(self, node: ast.AST) -> list[ast.AST]:
        """Return the nodes that hold `node`, innermost first."""
        found = []
        while node in self.parents:
            found.append(node := self.parents[node])
        return found


_parsed = functools.lru_cache(maxsize=128)(Source)


@functools.lru_cache(maxsize=128)
def _text_of(file: str, lines: int) -> str:
    return "".join(linecache.getlines(file))


def source_of(file: str) -> Source:
    return _parsed(_text_of(file, id(linecache.getlines(file))))


def _printed(line: Line) -> tuple[Source, ast.Tuple | None]:
    """Return the arguments of the call that a line consists of."""
    source = source_of(line[0])
    match source.statements.get(line[1]):
        case ast.Expr(value=ast.Call(args=[_, *_] as arguments) as call) if called_name(call) in (
            *("print", "write", "info", "debug", "warning", "error", "echo"),
        ):
            return source, ast.Tuple(arguments)
    return source, None


def prints_only_readings(line: Line) -> bool:
    source, arguments = _printed(line)
    return bool(arguments and source.readings.is_reading(arguments))


def prints_a_size(line: Line) -> bool:
    source, arguments = _printed(line)
    return bool(arguments and source.readings.has_size(arguments))


def is_banner(line: Line) -> bool:
    """Return whether a statement prints nothing that was computed, and no test leads to it."""
    source, arguments = _printed(line)
    if not arguments or not source.readings.is_constant(arguments):
        return prints_only_readings(line)
    return not any(
        isinstance(node, ast.While | ast.ExceptHandler | ast.Match)
        or (isinstance(node, ast.If) and "__name__" not in ast.unparse(node.test))
        for node in source.around(source.statements[line[1]])
    )


def holds_a_reading(line: Line) -> bool:
    """Return whether a clock or a size has a part in the values of a statement."""
    source = source_of(line[0])
    node = source.statements.get(line[1])
    value = getattr(node, "value", None) or getattr(node, "test", None)
    return value is not None and source.readings.has_reading(value)


def incidental_names(file: str) -> set[str]:
    """Return the variables that differ between the policies on purpose, or by chance."""
    return Readings(source_of(file).tree, ("numpy.finfo", "npcompat.finfo")).variables
