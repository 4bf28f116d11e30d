"""Noting which statement prints each line and writes each file, and saving what is plotted."""

import atexit
import functools
import os
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any, TextIO
from weakref import WeakKeyDictionary

from npcompat._trial.answers.values import Store
from npcompat._trial.inside.probes import GATES, GATES_NAME, RECORDER, own_line
from npcompat._trial.isolation.storage import append
from npcompat._trial.records import LOGS_VARIABLE, Line, Outcome
from npcompat._types import Call

_SCALES = ("set_xscale", "set_yscale")
# The methods that are handed data, by module and class. None means all that the class defines.
_PLOTTING: dict[str, dict[str, Sequence[str] | None]] = {
    "matplotlib.axes._axes": {"Axes": None},
    "matplotlib.axes._base": {
        "_AxesBase": ["add_patch", "add_collection", "add_artist", "add_line", *_SCALES]
    },
    "mpl_toolkits.mplot3d.axes3d": {"Axes3D": None},
    "mpl_toolkits.mplot3d.art3d": {"Line3D": ["set_data_3d", "set_3d_properties"]},
    "matplotlib.lines": {"Line2D": ["set_data", "set_xdata", "set_ydata"]},
    "matplotlib.image": {"_ImageBase": ["set_data", "set_array"]},
    "matplotlib.collections": {"Collection": ["set_offsets"], "LineCollection": ["set_segments"]},
    "matplotlib.quiver": {"Quiver": ["set_UVC"]},
    "matplotlib.text": {"Text": ["set_text"]},
    "matplotlib.figure": {"FigureBase": ["suptitle", "text"], "Figure": ["figimage", "savefig"]},
    "matplotlib.animation": {"Animation": ["__init__", "save", "to_jshtml"]},
}
_LAYOUT = ("get_", "set_", "view_init", "format_", "draw", "clear", "tick_", "auto", "apply_")
_LABELS = ("set_title", "set_xlabel", "set_ylabel", "set_zlabel")
_ARTIST_DATA = ("get_xydata", "get_offsets", "get_array", "get_segments", "get_patch_transform")


def watch_printing(stream: TextIO, outcome: Outcome) -> None:
    write, main = stream.write, threading.get_ident()
    begun: dict[int, list[str]] = defaultdict(list)  # each thread's unfinished line

    def noting_write(text: str) -> int:
        is_main = (thread := threading.get_ident()) == main
        if is_main:
            write(text)
        begun[thread].append(text)
        if "\n" in text:
            lines, _, rest = "".join(begun[thread]).rpartition("\n")
            begun[thread] = [rest]
            if is_main:
                printer = own_line() or ("", 0)
                for line in lines.split("\n"):
                    outcome.printers.setdefault(line, printer)
            else:  # held back until now, as `print` writes in pieces that would mingle
                outcome.had_workers = True
                write(lines + "\n")
        return len(text)

    def finish() -> None:
        if rest := "".join(x for thread in begun if thread != main for x in begun[thread]):
            write(rest)

    stream.write = noting_write  # type: ignore[method-assign]
    atexit.register(finish)


class Writers:
    """Logs which statement opens each file for writing, in every process that runs own code."""

    def __init__(self) -> None:
        self.seen: set[tuple[str, Line]] = set()
        self.has_started_others = False
        self._log: str | None = None

    def watch(self) -> None:
        if self._log is None and (folder := os.environ.get(LOGS_VARIABLE)):
            self._log = os.path.join(folder, "writers")
            sys.addaudithook(self._note)

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            # The guard's files are not the program's, and neither is our log.
            is_ours = "isolation." in str(sys._getframe(1).f_globals.get("__name__"))
            if not (is_ours or isinstance(arguments[0], int)) and (line := own_line()):
                entry = os.path.abspath(os.fsdecode(arguments[0])), line
                if entry not in self.seen and self._log:
                    self.seen.add(entry)
                    append(self._log, [entry])
        elif event in ("os.fork", "subprocess.Popen"):
            self.has_started_others = True


WRITERS = Writers()


def loaded() -> None:
    """Is called as each of the program's modules begins."""
    sys._getframe(1).f_globals[GATES_NAME] = GATES
    RECORDER.end_compiling()
    WRITERS.watch()


class Plots:
    """An import hook that makes matplotlib's plotting methods save the data that they are given."""

    def __init__(self, store: Store, outcome: Outcome) -> None:
        self._store, self._outcome, self._process = store, outcome, os.getpid()
        self._calls: Counter[str] = Counter()
        self._drawn: WeakKeyDictionary[object, list[str]] = WeakKeyDictionary()
        self._unpatched = dict(_PLOTTING)

    def find_spec(self, name: str, *rest: Any) -> ModuleSpec | None:
        if not (classes := self._unpatched.pop(name, None)):
            return None
        finders = (x for x in sys.meta_path if x is not self and hasattr(x, "find_spec"))
        spec: Any = next(filter(None, (finder.find_spec(name, *rest) for finder in finders)), None)
        if spec:
            execute = spec.loader.exec_module

            def exec_module(module: ModuleType) -> None:
                execute(module)
                for owner, methods in classes.items():
                    self._patch(getattr(module, owner, object), methods)

            spec.loader.exec_module = exec_module
        return spec  # type: ignore[no-any-return]

    def _patch(self, owner: type, names: Sequence[str] | None) -> None:
        drawing = [x for x in vars(owner) if x in _LABELS or not x.startswith(("_", *_LAYOUT))]
        for name in names or drawing:
            if type(method := vars(owner).get(name)) is FunctionType:
                setattr(owner, name, self._noting(name, method))

    def _noting(self, name: str, method: Call) -> Call:
        @functools.wraps(method)
        def noted(artist: object, /, *args: Any, **kwargs: Any) -> Any:
            caller = str(sys._getframe(1).f_globals.get("__name__"))
            is_internal = caller.startswith(("matplotlib.", "mpl_toolkits."))
            if name == "__init__":
                self._calls["animations"] += 1
            elif name in _SCALES and "log" in str((args, kwargs)):
                self._outcome.logarithmic.update(self._drawn.get(artist, ()))
            elif (
                not is_internal or caller == "matplotlib.pyplot"
            ) and os.getpid() == self._process:
                self._note(artist, name, args, kwargs)
            return method(artist, *args, **kwargs)

        return noted

    def _note(self, artist: Any, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        if name in ("savefig", "save", "to_jshtml"):
            self._calls["animations"] -= name != "savefig"
            target = args[0] if args else kwargs.get("fname", kwargs.get("filename"))
            if isinstance(target := getattr(target, "__fspath__", lambda: target)(), str):
                self._outcome.figures.add(os.path.abspath(target))
            return
        if name.startswith("add_") and args:
            found = [getattr(args[0], x)() for x in _ARTIST_DATA if hasattr(args[0], x)]
            args = tuple(x.get_matrix() if hasattr(x, "get_matrix") else x for x in found)
        line = own_line()
        self._calls[call := f"{name}() at line {line[1] if line else '?'}"] += 1
        title = call + f", call {self._calls[call]}" * (self._calls[call] > 1)
        self._drawn.setdefault(artist, []).append(title)
        if hasattr(artist, "get_yscale") and "log" in artist.get_xscale() + artist.get_yscale():
            self._outcome.logarithmic.add(title)
        for position, value in [*enumerate(args, 1), *kwargs.items()]:
            self._store.add(f"{title}, argument {position}", value, line)

    def finish(self) -> None:
        if self._calls["animations"] > 0:
            self._outcome.unseen.append("the frames of an animation that is only shown")
        self._outcome.unseen += [
            f"what {name} displays" for name in ("plotly", "bokeh", "altair") if name in sys.modules
        ]
