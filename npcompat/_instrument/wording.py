"""Small pieces of text that the reports share."""

from pathlib import Path

_STARTING_FOLDER = Path.cwd()  # a program may change folder


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def size(count: float) -> str:
    for unit, scale in [("GB", 1e9), ("MB", 1e6), ("kB", 1e3)]:
        if count >= scale:
            return f"{count / scale:.1f} {unit}"
    return f"{count:.0f} B"


def printable(text: str) -> str:
    """Return a user's text with nothing in it that a terminal would act on."""
    return "".join(x if x.isprintable() or x == "\t" else repr(x)[1:-1] for x in text)


def short_path(filename: str) -> str:
    path = Path(filename)
    is_below = path.is_relative_to(_STARTING_FOLDER)
    return printable(str(path.relative_to(_STARTING_FOLDER) if is_below else path))
