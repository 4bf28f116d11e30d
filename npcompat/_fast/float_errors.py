"""Floating-point errors in work that is done in pieces: gathered, then reported once."""

import sys
import warnings
from typing import Any

import numpy

# NumPy's names in `errstate` and in its messages, in the order in which it reports them.
_KINDS = {
    "divide": "divide by zero",
    "over": "overflow",
    "under": "underflow",
    "invalid": "invalid value",
}
_FLAGS = {kind: 1 << place for place, kind in enumerate(_KINDS)}


class FloatErrors:
    """A block in which errors are only noted, also those of threads that work for it."""

    def __init__(self) -> None:
        self._messages: set[str] = set()

    def __enter__(self) -> "FloatErrors":
        self._state = numpy.errstate(all="log", call=self)
        self._state.__enter__()
        return self

    def __exit__(self, *exception: Any) -> None:
        self._state.__exit__(*exception)
        del self._state

    def write(self, line: str) -> None:
        self._messages.add(line.removeprefix("Warning: ").rstrip())

    def met(self, *kinds: str) -> bool:
        """Return whether there was an error of one of these kinds, as `errstate` names them."""
        starts = tuple(_KINDS[kind] for kind in kinds)
        return any(message.startswith(starts) for message in self._messages)

    def report(self) -> None:
        """Treat each error as the caller's `errstate` says, as one call of NumPy's would."""
        if not self._messages:
            return
        handler: Any = numpy.geterrcall()
        flags = sum(flag for kind, flag in _FLAGS.items() if self.met(kind))
        for kind, words in _KINDS.items():
            mode = numpy.geterr()[kind]  # type: ignore[literal-required]
            for message in sorted(text for text in self._messages if text.startswith(words)):
                if mode == "warn":
                    warnings.warn(message, RuntimeWarning, stacklevel=1)
                elif mode == "raise":
                    raise FloatingPointError(message)
                elif mode == "call":
                    handler(words, flags)
                elif mode != "ignore":
                    (handler if mode == "log" else sys.stderr).write(f"Warning: {message}\n")
