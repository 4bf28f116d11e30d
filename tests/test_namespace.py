import copy
import importlib
import inspect
import pickle
import pkgutil
import pydoc
import subprocess
import sys
import types
import warnings

import numpy
import pytest

import npcompat as np
from npcompat._wrap import registry, table
from npcompat._wrap.function import Function

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:.*matlib")
# Build tools and private or deprecated aliases; they are mirrored, but nothing in them is wrapped.
UNINSPECTED = ("tests", "conftest", "distutils", "core", "f2py", "compat", "mypy_plugin")


def public_modules(package="numpy"):
    yield package
    for found in pkgutil.iter_modules(getattr(importlib.import_module(package), "__path__", [])):
        is_inspected = (
            found.name not in UNINSPECTED or package == "numpy.ma" != found.name == "core"
        )
        if is_inspected and not found.name.startswith("_"):
            yield from public_modules(f"{package}.{found.name}")


with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    MODULES = list(public_modules())


def members(module):
    theirs = importlib.import_module(module)
    ours = importlib.import_module(module.replace("numpy", "npcompat", 1))
    names = getattr(theirs, "__all__", None) or [n for n in dir(theirs) if n[0] != "_"]
    return [(name, getattr(ours, name), getattr(theirs, name)) for name in names]


def wrappers(module):
    return [member for member in members(module) if isinstance(member[1], Function)]


@pytest.mark.parametrize("module", MODULES)
def test_every_function_is_classified(module):
    replaced = {name for names in table.REPLACEMENTS.values() for name in names}
    unclassified = [
        name
        for name, _, theirs in members(module)
        if registry.needs_a_rule(theirs, module)
        and registry.entry_of(theirs) is None
        and name not in {*replaced, "test"}
        and not name.startswith("_")
    ]
    assert unclassified == [], "give each a rule in npcompat/_wrap/table.py"


@pytest.mark.parametrize("module", MODULES)
def test_wrappers_pass_for_numpys_functions(module):
    for name, ours, theirs in wrappers(module):
        assert ours == theirs and theirs == ours and hash(ours) == hash(theirs), name
        # Importing SciPy rewrites the docstring of NumPy's sinc.
        assert ours.__doc__ == theirs.__doc__ or theirs is numpy.sinc
        assert isinstance(ours, numpy.ufunc) == isinstance(theirs, numpy.ufunc)
        assert (
            hasattr(ours, "__wrapped__") == hasattr(theirs, "__wrapped__") or ours.on is not theirs
        )
        assert inspect.isfunction(ours) == inspect.isfunction(theirs), name
        assert copy.copy(ours) is copy.deepcopy(ours) is ours
        for protocol in (2, pickle.HIGHEST_PROTOCOL):
            assert pickle.loads(pickle.dumps(ours, protocol)) is ours
        if ours.on is theirs:
            try:
                expected = inspect.signature(theirs)
            except (ValueError, TypeError):
                continue
            assert str(inspect.signature(ours)) == str(expected), name


def test_all_and_dir_are_true():
    assert set(numpy.__all__) | {"narrow", "float_", "bfloat16"} <= set(np.__all__) <= set(dir(np))
    names = {}
    exec("from npcompat import *", names)
    assert names["zeros"] is np.zeros and names["linalg"] is np.linalg
    assert np.__version__ == numpy.__version__
    assert np.float_ is np.float64 is numpy.float64 and np.string_ is numpy.bytes_


def test_each_import_form(off):
    import npcompat.matrixlib.defmatrix

    import npcompat.emath
    import npcompat.linalg
    from npcompat.lib.stride_tricks import sliding_window_view
    from npcompat.ma.core import zeros
    from npcompat.polynomial import chebyshev
    from npcompat.random import default_rng

    made = [
        npcompat.linalg.inv([[2]]),
        npcompat.emath.sqrt([2]),
        npcompat.matrixlib.defmatrix.asmatrix([1.0]),
        sliding_window_view([1.0, 2], 1),
        zeros(1),
        chebyshev.chebpts1(2),
        default_rng().random(1),
    ]
    assert {array.dtype.name for array in made} == {"float32"}
    assert np.abs is np.absolute and np.concat is np.concatenate and np.ma.amax is np.amax
    with pytest.raises(ModuleNotFoundError, match=r"npcompat\.nothing"):
        importlib.import_module("npcompat.nothing")


def test_a_function_of_a_newer_numpy_gets_the_general_rule(off, monkeypatch):
    for name, function in {"halves": lambda x: x / 2, "first_row": lambda x: x[0]}.items():
        function.__module__ = "numpy"
        monkeypatch.setattr(numpy, name, function, raising=False)
    x64 = numpy.ones((2, 2))
    try:
        assert np.halves(x64).dtype == "float32"
        assert np.first_row(x64).base is x64
    finally:
        del np.halves, np.first_row


def test_removed_names_give_numpys_advice():
    with pytest.raises(AttributeError, match=r"Use `np\.inf`"):
        _ = np.Inf
    with pytest.warns(FutureWarning) as caught, pytest.raises(AttributeError):
        _ = np.object
    assert caught[0].filename == __file__


def test_ufuncs_keep_their_attributes_and_methods(off):
    assert (np.add.nin, np.add.identity, np.add.__name__) == (2, 0, "add")
    assert np.matmul.signature == numpy.matmul.signature
    assert np.add.reduce == numpy.add.reduce
    assert pickle.loads(pickle.dumps(np.add.outer))([1.0], [2]).dtype == "float32"
    assert np.ma.add.reduce([1.0, 2]).dtype == "float32"


@pytest.mark.parametrize("function", [np.linspace, np.sin, np.result_type, np.random.normal])
def test_help_shows_numpys_documentation(function):
    assert "Parameters" in pydoc.render_doc(function)


def test_older_introspection_works_too():
    for function in (np.random.default_rng().normal, np.bind_policy(np.random.normal)):
        assert inspect.getfullargspec(function).args == ["loc", "scale", "size"]
    assert inspect.getsource(np.ones) == inspect.getsource(numpy.ones)
    assert np.sum.__wrapped__ is numpy.sum.__wrapped__


def test_a_wrapper_in_a_class_body_binds_only_if_numpys_would():
    class Layer:
        activation, make, draw = np.tanh, np.zeros, np.random.rand

        def __array__(self, dtype=None, copy=None):
            return numpy.ones(3)

        total = np.sum

    layer = Layer()
    assert (layer.activation(0), len(layer.make(2)), len(layer.draw(4))) == (0, 2, 4)
    assert layer.total() == 3


@pytest.mark.parametrize(
    "call",
    [
        lambda: np.divide([1.0], 0),
        lambda: np.add.reduce([1e308, 1e308]),
        lambda: np.nanmean([numpy.nan]),
        lambda: np.polyfit([1, 1], [1, 2], 1),
        lambda: np.random.default_rng().multivariate_normal([0, 0], [[1, 2], [2, 1]]),
    ],
)
def test_a_warning_names_the_callers_line(call):
    with pytest.warns(Warning) as caught:
        call()
    assert (caught[0].filename, caught[0].lineno) == (__file__, call.__code__.co_firstlineno)


@pytest.mark.parametrize(
    "call",
    [
        "zeros()",
        "zeros(-1)",
        "zeros(2, 'nonsense')",
        "zeros(2, float, dtype=float)",
        "full(2)",
        "add(1)",
        "add(x, x, x, x)",
        "add(big, x)",
        "add(big, 1.0, nonsense=1)",
        "sin()",
        "sin('a')",
        "sum()",
        "sum(big, axis=3)",
        "sum(big, axis=(0, 0))",
        "sum(big, axis=[0])",
        "sum(big, axis=0.5)",
        "sum(x, nonsense=1)",
        "sum(big, out=x)",
        "mean(big, axis=True)",
        "cumsum(big, axis=(0,))",
        "average(big, weights=x)",
        "arange()",
        "arange(0., 1., 0.)",
        "arange(0., 1e300)",
        "linspace(0, 1, -1)",
        "linspace(0, 1, 1e6)",
        "geomspace(0, 1, 10**5)",
        "concatenate([x, [[1.]]])",
        "array([[1.], [1., 2.]])",
        "dot(big, x)",
        "matmul(big, 2.)",
        "einsum('ij', big)",
        "einsum('i,i', big, x)",
        "einsum('i->j', big)",
        "where(x > 0, 1.)",
        "histogram(x, -1)",
        "linalg.inv(numpy.ones((200, 200), 'f4'))",
        "linalg.solve(numpy.ones((200, 200), 'f4'), big[:200])",
        "linalg.cholesky(-numpy.eye(200, dtype='f4'))",
        "linalg.eig(numpy.full((200, 200), numpy.nan, 'f4'))",
        "fft.fft(big, 0)",
        "fft.fft(big, axis=2)",
        "fft.fft(big, norm='none')",
        "fft.rfft(big + 1j)",
        "random.normal(0, -1, 10**5)",
        "random.normal(x, 1, 10**5)",
        "random.random(-1)",
        "random.random(2.5)",
        "random.choice(2, p=[.5, .6])",
        "random.multinomial(2, [.9, .2, 0])",
        "random.default_rng().random(3, out=numpy.empty(3, int))",
        "result_type()",
        "result_type('nonsense')",
        "can_cast(1.0, float)",
        "isdtype('f4', 'real floating')",
        "isdtype(numpy.float32, 'nonsense')",
        "iinfo(float)",
        "finfo(int)",
    ],
)
def test_a_bad_call_gets_numpys_own_error(allowed, call):
    names = {"numpy": numpy, "x": numpy.ones(3, "f4"), "big": numpy.ones(10**5, "f4")}
    with pytest.raises(Exception) as theirs:
        eval(f"numpy.{call}", names)
    with pytest.raises(theirs.type) as ours:
        eval(f"np.{call}", names | {"np": np})
    assert str(ours.value) == str(theirs.value)


def test_stand_in_classes_pass_for_numpys(off):
    for ours, theirs, arguments in [
        (np.finfo, numpy.finfo, ["f4"]),
        (np.iinfo, numpy.iinfo, ["i4"]),
        (np.vectorize, numpy.vectorize, [abs]),
        (np.ma.masked_array, numpy.ma.MaskedArray, [[1.0]]),
        (np.random.RandomState, numpy.random.RandomState, [0]),
        (np.random.Generator, numpy.random.Generator, [numpy.random.PCG64(0)]),
    ]:
        assert isinstance(ours(*arguments), theirs) and isinstance(theirs(*arguments), ours)
        assert issubclass(ours, theirs) and issubclass(theirs, ours) and ours == theirs

        class Special(ours):
            pass

        assert type(Special(*arguments)) is Special or ours is np.finfo
        assert not isinstance(theirs(*arguments), Special)


def test_vectorize_as_a_function_a_decorator_and_a_pickle():
    @np.vectorize(otypes=[float])
    def halve(x):
        return x / 2

    unpickled = pickle.loads(pickle.dumps(np.vectorize(abs)))
    assert halve([1]).dtype == "float64"
    with np.allow_float64(False):
        assert halve([1]).dtype == unpickled([-1.5]).dtype == "float32"


def test_a_modules_dict_holds_its_names(off):
    assert eval("cosh(hanning(3))", dict(vars(np))).dtype == "float32"
    assert np.linalg.__dict__["tensorinv"] is np.linalg.tensorinv
    assert pickle.loads(pickle.dumps(np.fft)) is np.fft


@pytest.mark.parametrize("name", ["", ".linalg", ".random", ".fft"])
def test_a_copy_of_the_namespace_exports_its_own_names(name, monkeypatch):
    ours, theirs = (importlib.import_module(package + name) for package in ("npcompat", "numpy"))
    assert {key for key in vars(theirs) if key[0] != "_"} <= vars(ours).keys()
    copied = types.ModuleType("copied")
    vars(copied).update({key: value for key, value in vars(ours).items() if callable(value)})
    copied.gradient_of = abs
    monkeypatch.setitem(sys.modules, "copied", copied)
    names = {}
    exec("from copied import *", names)
    assert "gradient_of" in names and "gradient_of" in dir(copied)


@pytest.mark.parametrize("module", MODULES)
def test_numpys_parameters_keep_their_names_and_order(module):
    for name, ours, theirs in wrappers(module):
        try:
            expected = list(inspect.signature(theirs).parameters)
        except (ValueError, TypeError):
            continue
        assert list(inspect.signature(ours).parameters)[: len(expected)] == expected, name


def test_a_patch_of_numpy_does_not_outlive_its_block():
    program = """
import io, numpy, numpy.random, npcompat as np
from unittest import mock
np.set_allow_float64(False)
with mock.patch("numpy.load", return_value=1), mock.patch("numpy.random.rand", lambda: 2):
    assert (np.load("no file"), np.random.rand()) == (1, 2)
file = io.BytesIO()
numpy.save(file, numpy.ones(1))
file.seek(0)
assert (np.load(file).dtype, np.random.rand(1).dtype) == ("float64", "float32")
"""
    subprocess.run([sys.executable, "-c", program], check=True)
