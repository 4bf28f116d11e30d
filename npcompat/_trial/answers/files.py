"""Reading the files that a program wrote, by value."""

import importlib
import io
import json
import pickle
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import numpy

from npcompat._trial.answers.values import Pixels, Raw

# What a pickle may call. Any other name gives a `_Pickled`, so none of the program's code runs.
_HARMLESS = {
    "builtins": "complex set frozenset slice range bytearray list tuple dict int float",
    "collections": "OrderedDict defaultdict deque Counter",
    "_codecs": "encode",
    "numpy": "ndarray dtype",
    "numpy._core.multiarray": "_reconstruct scalar",
    "numpy._core.numeric": "_frombuffer",
}


class _Pickled(SimpleNamespace):
    """Holds all that a pickle says of an object."""

    def __new__(cls, *arguments: object, **keywords: object) -> "_Pickled":
        made = super().__new__(cls)
        made.arguments = arguments
        return made

    def __init__(self, *arguments: object, **keywords: object) -> None:
        super().__init__(**keywords)

    def __setstate__(self, state: Any) -> None:
        is_named = isinstance(state, dict) and all(isinstance(key, str) for key in state)
        vars(self).update(state if is_named else {"state": state})

    def __setitem__(self, key: object, value: object) -> None:
        vars(self).setdefault("items", {})[key] = value

    def append(self, value: object) -> None:
        vars(self).setdefault("elements", []).append(value)


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name in _HARMLESS.get(module, "").split():
            return super().find_class(module, name)
        if (module, name) == ("joblib.numpy_pickle", "NumpyArrayWrapper"):
            raise pickle.UnpicklingError("joblib's arrays lie outside the pickle")
        return _Pickled


def _pickles(file: IO[bytes]) -> object:
    found = [_Unpickler(file).load()]
    while file.read(1):
        file.seek(-1, io.SEEK_CUR)
        found.append(_Unpickler(file).load())
    return found if len(found) > 1 else found[0]


def _joblib(file: IO[bytes]) -> object:
    module: Any = importlib.import_module("joblib.numpy_pickle")

    class Unpickler(module.NumpyUnpickler):  # type: ignore[misc]
        def find_class(self, package: str, name: str) -> Any:
            if package == module.__name__ or name in _HARMLESS.get(package, "").split():
                return super().find_class(package, name)
            return _Pickled

    return Unpickler("", file, False).load()


def _arrays(file: IO[bytes]) -> object:
    """Read NumPy's format, to which a program may have saved several times."""
    found, formats = [], numpy.lib.format
    while file.read(1):
        start = file.seek(-1, io.SEEK_CUR)
        is_first = formats.read_magic(file) == (1, 0)
        header = formats.read_array_header_1_0 if is_first else formats.read_array_header_2_0
        if header(file)[2].hasobject:
            found.append(_Unpickler(file).load())
        else:
            file.seek(start)
            found.append(formats.read_array(file))
    return found if len(found) > 1 else found[0]


def _zip(file: IO[bytes]) -> object:
    with importlib.import_module("zipfile").ZipFile(file) as archive:
        members = [x for x in archive.namelist() if not x.startswith("docProps/")]  # only dates
        return {x.removesuffix(".npy"): _read(io.BytesIO(archive.read(x)), x) for x in members}


def _tar(file: IO[bytes]) -> object:
    with importlib.import_module("tarfile").open(fileobj=file) as archive:
        members = [(x.name, archive.extractfile(x)) for x in archive if x.isfile()]
        return {name: _read(io.BytesIO(x.read()), name) for name, x in members if x}


def _compressed(module: str) -> Callable[[IO[bytes]], object]:
    return lambda file: _read(io.BytesIO(importlib.import_module(module).decompress(file.read())))


def _database(file: IO[bytes]) -> object:
    import sqlite3

    tables = {}
    with closing(sqlite3.connect(file.name)) as database:
        names = database.execute("select name from sqlite_master where type = 'table'")
        for (name,) in names.fetchall():
            rows = database.execute('select * from "{}"'.format(name.replace('"', '""')))
            columns = [column[0] for column in rows.description]
            tables[name] = [dict(zip(columns, map(_cell, row), strict=True)) for row in rows]
    return tables


def _cell(value: object) -> object:
    return _read(io.BytesIO(value)) if isinstance(value, bytes) else value


def _hdf5(file: IO[bytes]) -> object:
    found = {}

    def add(name: str, node: Any) -> None:
        found[name] = node[()] if hasattr(node, "dtype") else None
        found[f"{name}.attrs"] = {k: x for k, x in node.attrs.items() if not k.endswith("_LIST")}

    with importlib.import_module("h5py").File(file, "r") as root:
        add("/", root)
        root.visititems(add)
    return found


def _matlab(file: IO[bytes]) -> object:
    variables = importlib.import_module("scipy.io").loadmat(file)
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _netcdf(file: IO[bytes]) -> object:
    data = importlib.import_module("scipy.io").netcdf_file(io.BytesIO(file.read()))
    return {name: variable.data for name, variable in data.variables.items()}


def _image(file: IO[bytes]) -> object:
    with importlib.import_module("PIL.Image").open(file) as image:
        frames = importlib.import_module("PIL.ImageSequence").Iterator(image)
        levels = [numpy.array(x.convert("RGBA") if x.mode == "P" else x) for x in frames]
    return [Pixels(x) for x in levels] if len(levels) > 1 else Pixels(levels[0])


def _sound(file: IO[bytes]) -> object:
    import wave

    with suppress(wave.Error), wave.open(file) as sound:
        dtype = {1: "u1", 2: "<i2", 4: "<i4"}[sound.getsampwidth()]
        return Pixels(numpy.frombuffer(sound.readframes(sound.getnframes()), dtype))
    file.seek(0)
    return importlib.import_module("scipy.io.wavfile").read(file)


def _text(file: IO[bytes]) -> object:
    data = file.read()
    text = data.decode(
        "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace"
    )
    if "\0" in text or text.count("\ufffd") * 10 > len(text):
        return Raw(data)
    with suppress(ValueError, RecursionError):
        return json.loads(text) if text.lstrip().startswith(("{", "[")) else text
    return text


_READERS: list[tuple[tuple[bytes, ...], Callable[[IO[bytes]], object]]] = [
    ((b"\x93NUMPY",), _arrays),
    ((b"PK\x03\x04",), _zip),
    ((b"\x80",), _pickles),
    ((b"\x80",), _joblib),
    ((b"\x1f\x8b",), _compressed("gzip")),
    ((b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda"), _compressed("zlib")),
    ((b"BZh",), _compressed("bz2")),
    ((b"\xfd7zXZ",), _compressed("lzma")),
    ((b"SQLite format 3",), _database),
    ((b"\x89HDF",), _hdf5),
    ((b"MATLAB 5",), _matlab),
    ((b"CDF",), _netcdf),
    ((b"PAR1",), lambda file: importlib.import_module("pandas").read_parquet(file)),
    ((b"ARROW1",), lambda file: importlib.import_module("pandas").read_feather(file)),
    ((b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*", b"BM", b"P5", b"P6"), _image),
    ((b"RIFF",), _sound),
]


def _read(file: IO[bytes], name: str = "") -> object:
    start = file.read(262)
    readers = [reader for magic, reader in _READERS if start.startswith(magic)]
    readers += [_tar] * start.endswith(b"ustar") + [_pickles] * name.endswith((".pkl", ".pickle"))
    for reader in readers:
        file.seek(0)
        with suppress(Exception):  # not that format after all, or its library is not installed
            return reader(file)
    file.seek(0)
    return _text(file)


def read(path: Path, name: str) -> object:
    """Return the contents of a file that the program called `name`."""
    with path.open("rb") as file:
        return _read(file, name)
