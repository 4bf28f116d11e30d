"""The cache of instrumented code: files under a tag of our own, which plain Python never loads.

An entry is a key, a checksum and the marshalled code. The key is a hash of all that went into the
code, so a stale or damaged entry is simply not used, and is then replaced.
"""

import functools
import importlib.util
import marshal
import os
import sys
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from types import CodeType

import numpy

_hash = importlib.util.source_hash


@functools.cache
def _rewriter_hash() -> bytes:
    """Return a hash of the sources that decide what rewritten code looks like."""
    hashes = [_hash(f"{sys.version} {numpy.__version__}".encode())]
    for folder, inner, names in os.walk(os.path.dirname(__file__)):
        inner[:] = sorted(set(inner) - {"__pycache__"})
        for name in sorted(names):
            with open(os.path.join(folder, name), "rb") as file:
                hashes.append(_hash(file.read()))
    return _hash(b"".join(hashes))


def _header(key: bytes, payload: bytes | memoryview) -> bytes:
    return key + zlib.crc32(payload).to_bytes(4)


def _read(entry: str, key: bytes) -> CodeType | None:
    try:
        with open(entry, "rb") as file:
            data = memoryview(file.read())
    except OSError:
        return None
    start = len(_header(key, b""))
    if data[:start] != _header(key, data[start:]):
        return None
    code: CodeType = marshal.loads(data[start:])
    return code


def _write(entry: str, key: bytes, code: CodeType, source_path: str) -> None:
    payload, draft = marshal.dumps(code), f"{entry}.{os.getpid()}.{threading.get_ident()}"
    try:
        os.makedirs(os.path.dirname(entry), exist_ok=True)
        mode = os.stat(source_path).st_mode & 0o666 | 0o200  # no more readable than the source
        with open(draft, "xb", opener=functools.partial(os.open, mode=mode)) as file:
            file.write(_header(key, payload) + payload)
        os.replace(draft, entry)  # so that no reader sees half of it
    except OSError:  # a folder that is read-only or full
        with suppress(OSError):
            os.unlink(draft)


def cached(
    source: bytes,
    path: str,
    tag: str,
    settings: object,
    folder: str | None,
    build: Callable[[], CodeType],
) -> CodeType:
    """Return the code for `source` under `settings`, whose `repr` counts. Build it if need be."""
    key = _hash(_rewriter_hash() + _hash(source) + ascii((path, tag, settings)).encode())
    # One entry for each file, tag and level of optimisation, so that the cache cannot grow.
    entry = importlib.util.cache_from_source(path).removesuffix(".pyc") + f"-{tag}.pyc"
    code = _read(entry, key)
    if code is None and folder:
        entry = os.path.join(folder, f"{key.hex()}-{sys.flags.optimize}.pyc")
        code = _read(entry, key)
    if code is None:
        code = build()
        if folder or not sys.dont_write_bytecode:
            _write(entry, key, code, path)
    return code
