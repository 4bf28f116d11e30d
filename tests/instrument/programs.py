"""Running pieces of source, in this process and as commands."""

import builtins
import os
import subprocess
import sys
from textwrap import dedent

import numpy

from npcompat._instrument import Options, compile_source
from npcompat._instrument.rewriting.nodes import HIDDEN

ORDINARY, TRACING, MARKED = Options(), Options(traces=True), Options(mark_all=True)


def execute(source, options=ORDINARY, **names):
    """Run `source`, instrumented unless `options` is None, and return its variables."""
    source = dedent(source).encode()
    code = compile_source(source, "<program>", options)
    if not options:
        code = compile(source, "<program>", "exec")
    # The hidden names that are always there; tests look out for any others.
    hidden = {name: getattr(builtins, name) for name in HIDDEN}
    names = {"__name__": "program", "real": numpy, **hidden, **names}
    exec(code, names)
    return names


# An expression is rewritten differently in each of these.
SETTINGS = {
    "module": "result = {}",
    "function": "def f():\n    return {}\nresult = f()",
    "loop": "def f():\n    for _ in range(2):\n        r = {}\n    return r\nresult = f()",
    "module loop": "for _ in range(2):\n    result = {}",
    "class": "class C:\n    r = {}\nresult = C.r",
    "generator": "result = next({} for _ in [0])",
}


def evaluate(expression, setting="function", options=ORDINARY, **names):
    source = "import numpy as np\n" + SETTINGS[setting].format(expression)
    return execute(source, options, **names)["result"]


def write(folder, files):
    for name, source in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source if isinstance(source, bytes) else dedent(source).lstrip().encode())


def python(folder, *arguments, stdin="", **environment):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("COV")}
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=folder,
        input=stdin,
        env=inherited | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )


def npcompat(folder, *arguments, **options):
    return python(folder, "-m", "npcompat", *arguments, **options)


def output(done):
    assert done.returncode == 0, done.stderr
    return done.stdout.split()
