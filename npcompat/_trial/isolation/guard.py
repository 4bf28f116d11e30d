"""The audit hook that sees each write of a Python process before it happens."""

import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

from .journal import Journal
from .mirror import Mirror, is_within
from .storage import Unprotected, append

if sys.platform != "win32":
    import fcntl

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# Packages whose compiled code opens files only through Python, and the exceptions among them.
_OPEN_THROUGH_PYTHON = frozenset(
    {"numpy", "npcompat", "ml_dtypes", "scipy", "pandas", "sklearn", "statsmodels", "threadpoolctl"}
    | {"matplotlib", "PIL", "contourpy", "kiwisolver", "fontTools", "joblib", "psutil"}
    | {"yaml", "markupsafe", "charset_normalizer", "bottleneck", "numexpr", "coverage"}
    | {"dateutil", "_cyutility", *sys.stdlib_module_names}
)
_OPEN_DIRECTLY = ("scipy.io._fast_matrix_market", "_dbm", "_gdbm", "_tkinter")
# Commands with which libraries ask about the machine.
_QUERIES = frozenset({"fc-match", "fc-list", "lscpu", "uname", "sysctl", "nproc", "ldconfig"})
_SQLITE_ATTACH, _SQLITE_SUFFIXES = 24, ("", "-journal", "-wal", "-shm")


class Guard:
    def __init__(self, folder: str, roots: list[str]) -> None:
        self._folder, self._boot = folder, os.path.join(folder, "boot")
        self._mirror, self._journal = Mirror(folder, roots), Journal(folder)
        self._busy = threading.local()
        self._owns_everything = False
        self._handlers: dict[str, Callable[..., object]] = {
            "open": self._open,
            "os.mkdir": self._make_folder,
            "os.remove": lambda path, at: self._entry(path, at),
            "os.rmdir": lambda path, at: self._entry(path, at),
            "shutil.rmtree": self._remove_tree,
            "os.rename": self._rename,
            "os.link": self._link,
            "os.symlink": lambda target, path, at: self._entry(path, at),
            "os.truncate": lambda path, length: self._open(path, None, os.O_TRUNC),
            "os.chmod": lambda path, mode, at: self._contents(path, at),
            "os.chown": lambda path, user, group, at: self._contents(path, at),
            "os.utime": lambda path, times, exact, at: self._contents(path, at),
            "os.setxattr": lambda path, *rest: self._contents(path),
            "os.removexattr": lambda path, name: self._contents(path),
            "os.chdir": self._enter,
            "os.scandir": self._list,
            "sqlite3.connect": self._database,
            "subprocess.Popen": self._start,
            "os.system": lambda command: self._start("sh", [command], None, None),
            "os.exec": lambda path, words, env: self._start(path, words, None, env),
            "os.posix_spawn": lambda path, words, env: self._start(path, words, None, env),
            "os.spawn": lambda mode, path, words, env: self._start(path, words, None, env),
            "import": self._import,
            "ctypes.dlsym": self._call_library,
        }

    def install(self) -> None:
        handlers, check = self._handlers, self._check

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                check(handlers[event], *arguments)

        sys.addaudithook(hook)
        self._watch_relative_opens()
        self._watch_attached_databases()
        self._stay_on_the_path()

    def _with_boot(self, path: str) -> str:
        return path if self._boot in path else os.pathsep.join(filter(None, [self._boot, path]))

    def _stay_on_the_path(self) -> None:
        """Keep the guard in the processes that a program starts after changing PYTHONPATH."""
        put, unset = os.putenv, os.unsetenv

        def putenv(name: Any, value: Any, /) -> None:
            is_path = os.fsdecode(name) == "PYTHONPATH"
            put(name, self._with_boot(os.fsdecode(value)) if is_path else value)

        def unsetenv(name: Any, /) -> None:
            putenv(name, "") if os.fsdecode(name) == "PYTHONPATH" else unset(name)

        os.putenv, os.unsetenv = putenv, unsetenv

    def _check(self, handler: Callable[..., object], *arguments: Any) -> None:
        if getattr(self._busy, "now", False):
            return
        self._busy.now = True
        try:
            handler(*arguments)
        except Unprotected as error:
            # No exception, which the program might catch and then try another way.
            append(os.path.join(self._folder, "refused"), [str(error)])
            os._exit(1)
        finally:
            self._busy.now = False

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Keep out the trial's other threads and processes."""
        with open(os.path.join(self._folder, "lock"), "w") as lock:
            if sys.platform == "win32":
                yield
                return
            fcntl.flock(lock, fcntl.LOCK_EX)
            try:
                yield
            finally:
                fcntl.flock(lock, fcntl.LOCK_UN)  # closing would not do, if a fork holds it too

    # Python's own writes

    def _protect(self, name: Any, at: int | None, follow: bool, whole_tree: bool = False) -> str:
        with self._locked():
            path = self._mirror.reach(_absolute(name, at), follow)
            is_ours = is_within(path, os.path.dirname(self._folder))
            is_cache = "__pycache__" in path and not self._mirror.is_in_roots(path)
            is_device = path.startswith(("/proc/", "/sys/")) or (
                follow
                and os.path.exists(path)
                and not (os.path.isfile(path) or os.path.isdir(path))
            )
            can_change = os.access(os.path.dirname(path), os.W_OK) or os.path.lexists(path)
            if can_change and not (is_ours or is_cache or is_device):
                self._journal.save(path, whole_tree)
        return path

    def _contents(self, name: Any, at: int | None = None) -> None:
        if isinstance(name, int) and os.name == "nt":
            return  # there it can only be a file that was opened for writing
        self._protect(name, at, follow=True)

    def _entry(self, name: Any, at: int | None, whole_tree: bool = False) -> None:
        self._protect(name, at, follow=False, whole_tree=whole_tree)

    def _open(self, name: Any, mode: object, flags: int, at: int | None = None) -> None:
        # A folder is opened for writing to make a file without a name.
        if flags & _WRITING and not (isinstance(name, int) or os.path.isdir(_absolute(name, at))):
            self._contents(name, at)

    def _make_folder(self, name: Any, mode: int, at: int) -> None:
        if not os.path.lexists(_absolute(name, at)):
            self._entry(name, at)

    def _remove_tree(self, name: Any, at: int | None = None) -> None:
        with self._locked():
            path = self._mirror.reach(_absolute(name, at), follow=False)
            if is_within(path, self._mirror.base) and os.path.isdir(path):
                self._mirror.own(path)  # as `rmtree` refuses a link

    def _rename(self, source: Any, target: Any, source_at: int, target_at: int) -> None:
        self._entry(source, source_at, whole_tree=True)
        self._entry(target, target_at)

    def _link(self, source: Any, target: Any, source_at: int, target_at: int) -> None:
        self._contents(source, source_at)  # which can now be written under another name
        self._entry(target, target_at)

    def _enter(self, name: Any) -> str | None:
        """Keep the program in the mirror, where a stand-in for a folder would lead out of it."""
        if not (os.path.isdir(name or ".") and is_within(path := _absolute(name), self._folder)):
            return None
        with self._locked(), suppress(Unprotected):
            return self._mirror.reach(path)
        return None

    def _list(self, name: Any) -> None:
        if (folder := self._enter(name)) and is_within(folder, self._mirror.base):
            with self._locked():
                self._mirror.own_subfolders(folder)

    def _watch_relative_opens(self) -> None:
        """Make up for the audit event of `os.open`, which leaves out `dir_fd`."""
        plain = os.open

        def open(path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> int:
            if dir_fd is not None:
                self._check(self._open, path, None, flags, dir_fd)
            return plain(path, flags, mode, dir_fd=dir_fd)

        if plain in os.supports_dir_fd:
            os.supports_dir_fd.add(open)
            os.open = open

    # SQLite, which opens its files itself

    def _database(self, name: Any) -> None:
        if name is None:
            raise Unprotected("a database", "ATTACH is given its name as a parameter")
        name = os.fsdecode(name)
        if name.startswith("file:"):
            from urllib.parse import unquote, urlsplit

            address = urlsplit(name)
            if {"mode=ro", "mode=memory", "immutable=1"} & set(address.query.split("&")):
                return
            name = unquote(address.path)
        if name not in ("", ":memory:"):
            path = self._protect(name, None, follow=True)
            for suffix in _SQLITE_SUFFIXES:
                self._contents(path + suffix)

    def _watch_attached_databases(self) -> None:
        try:
            import _sqlite3
        except ImportError:
            return
        plain = _sqlite3.connect

        def authorize(action: int, name: str | None, *rest: object) -> int:
            if action == _SQLITE_ATTACH:
                self._check(self._database, name)
            return 0

        def connect(*args: Any, **kwargs: Any) -> Any:
            connection = plain(*args, **kwargs)
            connection.set_authorizer(authorize)
            return connection

        _sqlite3.connect = connect

    # Code whose writes cannot be seen

    def _own_everything(self, reason: str) -> None:
        if not self._owns_everything:
            with self._locked():
                self._mirror.own_everything(reason)
            self._owns_everything = True

    def _import(self, module: str, file: str | None, *rest: object) -> None:
        is_known = module.partition(".")[0] in _OPEN_THROUGH_PYTHON
        if file and (module.startswith(_OPEN_DIRECTLY) or not is_known):  # only compiled ones
            self._own_everything(f"the program loads {module}")

    def _call_library(self, library: object, name: object) -> None:
        frame: FrameType | None = sys._getframe()
        while frame and _package_of(frame) in ("ctypes", __package__.partition(".")[0]):
            frame = frame.f_back
        if frame and _package_of(frame) not in (*_OPEN_THROUGH_PYTHON, "importlib"):
            self._own_everything(f"the program calls {name} through ctypes")

    def _start(self, executable: Any, words: Any, folder: Any, environment: Any) -> None:
        words = [os.fsdecode(x) for x in (words if isinstance(words, list | tuple) else [words])]
        executable = os.fsdecode(executable or words[0])
        if isinstance(environment, MutableMapping):
            environment["PYTHONPATH"] = self._with_boot(environment.get("PYTHONPATH", ""))
        if folder:
            self._enter(folder)
        is_guarded = executable == sys.executable and not any(
            re.match(r"-[a-zA-Z]*[IES]", word) for word in words[1:4]
        )
        if is_guarded or os.path.basename(executable) in _QUERIES:
            return
        reason = f"the program starts {os.path.basename(executable)}"
        place = os.path.realpath(folder or ".")
        if self._mirror.is_in_roots(place) and not is_within(place, self._folder):
            raise Unprotected(place, f"{reason} there, whose writes cannot be seen")
        self._own_everything(reason)
        for word in words:  # it may have been told the real name of one of the program's files
            pattern = self._mirror.paths_in(word)
            for found in pattern.finditer(word) if pattern else ():
                rest = word[found.start() :]
                for path in (rest, re.split(r"[\s'\";|&<>]", rest)[0]):
                    self._protect(path, None, follow=True, whole_tree=True)


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _absolute(name: Any, at: int | None = None) -> str:
    """Return the absolute path for a name, or a descriptor, with no link resolved."""
    if isinstance(name, int):
        return _path_of(name)
    name = os.fsdecode(name or ".").replace(os.altsep or os.sep, os.sep)
    if os.path.isabs(name):
        return str(name)
    return os.path.join(os.getcwd() if at is None or at < 0 else _path_of(at), name)


def _path_of(descriptor: int) -> str:
    if sys.platform == "darwin":
        return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    link = f"/proc/self/fd/{descriptor}"
    if not os.path.isdir("/proc/self/fd"):
        raise Unprotected(f"the file with descriptor {descriptor}", "its name cannot be found")
    return path if os.path.isabs(path := os.readlink(link)) else link
