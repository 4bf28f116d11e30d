"""mypy and pyright, run once each on one long program, from outside the checkout."""

import json
import re
import subprocess
import sys
from types import ModuleType

import numpy
import pytest

from npcompat import _exports
from tests.optional import require
from tools import generate_stubs

MODULES = list(generate_stubs.mirrors())
IMPORTS = [
    "import numpy, npcompat",
    "import npcompat as np",
    "from npcompat.random import default_rng",
    "from npcompat.typing import NDArray",
    *(f"import {name}, {generate_stubs.numpy_module(name).__name__}" for name in MODULES),
]


def _same_names():
    for name in MODULES:
        theirs = generate_stubs.numpy_module(name)
        for key in {*dir(theirs), *getattr(theirs, "__all__", ())}:
            is_module = f"{name}.{key}" in MODULES or isinstance(vars(theirs).get(key), ModuleType)
            # Only some versions have f2py's test runner, and the star import does not offer it.
            if key[0] != "_" and not is_module and (name, key) != ("npcompat.f2py", "test"):
                yield f"{name}.{key}", f"{theirs.__name__}.{key}"


PAIRS = [
    *sorted(_same_names()),
    *(
        (f"np.{code}", f"numpy.{code}")
        for code in [
            *["__version__", "__array_api_version__", "__array_namespace_info__"],
            "zeros(3, dtype=numpy.float32)",
            "linalg.svd(numpy.eye(2)).S",
            "lib.stride_tricks.sliding_window_view([1.0], 1)",
            "add.reduce([1])",
            "emath.sqrt(-1)",
        ]
    ),
    ("default_rng(0).normal(size=2)", "numpy.random.default_rng(0).normal(size=2)"),
    ("np.float_(1)", "numpy.float64(1)"),
    ("np.unicode_('a')", "numpy.str_('a')"),
]
OWN_NAMES = [
    *(f"np.{name}" for name in _exports.OWN_NAMES),
    *(f"np.testing.{name}" for name in _exports.OWN_TESTING_NAMES),
]
OWN_TYPES = {
    "np.is_allow_float64()": r"bool",
    "np.narrow([1])": r"list\[int\]",
    "np.Size([1])[:1] + (2,)": r"Size",
    "np.to_numpy_dtype('f4')": r"dtype\[Any.*\]",
    "np.frameworks()": r"dict\[str, str\]",
    "np.bind_policy(chr)(1)": r"str",
    "np.allow_float64(False)(chr)(1)": r"str",
    "np.bfloat16": r"type\[.*generic.*\]",
}
VALID = ["alias: NDArray[np.float_] = np.zeros(1)", "with np.allow_float64(False): pass"]
MISTAKES = [
    *(f"{name}.misspelt" for name in MODULES),
    *(f"np.{name}" for name in ("matvec", "in1d", "minmax") if name not in dir(numpy)),
    "from npcompat.linalg import misspelt",
    "np.zeros(3, misspelt=1)",
    "np.volume(3)",
    "np.testing.assert_close(1, 1, misspelt=1)",
]
EXPRESSIONS = [*(code for pair in PAIRS for code in pair), *OWN_NAMES, *OWN_TYPES]
LINES = [*IMPORTS, *(f"reveal_type({code})" for code in EXPRESSIONS), *VALID, *MISTAKES]


def _run(folder, *arguments):
    command = [sys.executable, "-m", *arguments, "program.py"]
    process = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert process.returncode == 1, process.stdout[-2000:] + process.stderr
    return process.stdout


def _mypy(folder):
    output = _run(folder, "mypy", "--strict", "--config-file=", "--cache-dir=cache")
    for line, severity, text in re.findall(r"^program.py:(\d+): (\w+): (.*)", output, re.MULTILINE):
        yield int(line) - 1, severity == "error", text


def _pyright(folder):
    output = _run(folder, "pyright", "--outputjson", "--pythonpath", sys.executable)
    for found in json.loads(output)["generalDiagnostics"]:
        yield found["range"]["start"]["line"], found["severity"] == "error", found["message"]


@pytest.fixture(scope="module", params=["mypy", "pyright"])
def findings(request, tmp_path_factory):
    """The revealed type of each expression, and the errors on each line."""
    require(request.param)
    folder = tmp_path_factory.mktemp(request.param)
    (folder / "program.py").write_text("\n".join(LINES))
    types, errors = {}, {}
    for line, is_error, text in {"mypy": _mypy, "pyright": _pyright}[request.param](folder):
        code = re.sub(r"^reveal_type\((.*)\)$", r"\1", LINES[line])
        if is_error:
            errors[code] = text
        elif revealed := re.match(r'(?:Revealed type|Type of ".*?") is "(.*)"', text, re.DOTALL):
            # pyright widens LiteralString wherever a variable is re-exported.
            types[code] = "str" if revealed[1] == "LiteralString" else revealed[1]
    return types, errors


def test_numpy_s_names_have_numpy_s_types(findings):
    types, errors = findings
    # NumPy's stubs lack some names that it has at run time.
    known = [(ours, theirs) for ours, theirs in PAIRS if theirs not in errors]
    assert len(known) > 1500
    differences = [
        f"{ours}: {errors.get(ours) or types[ours]}, not {types[theirs]}"
        for ours, theirs in known
        if ours in errors or types[ours] != types[theirs]
    ]
    assert not differences, "\n".join(differences)


def test_our_own_names_are_typed(findings):
    types, errors = findings
    assert [code for code in OWN_NAMES if code in errors or types[code] in ("Any", "Unknown")] == []
    for code, pattern in OWN_TYPES.items():
        assert re.fullmatch(rf"(\w+\.)*{pattern}", types[code]), code


def test_right_code_passes(findings):
    _, errors = findings
    assert {code: errors[code] for code in [*IMPORTS, *VALID, *OWN_TYPES] if code in errors} == {}


def test_mistakes_are_reported(findings):
    _, errors = findings
    assert [code for code in MISTAKES if code not in errors] == []
