import numpy
import pytest

from npcompat import allow_float64
from tests.instrument.programs import evaluate, execute

NEW_RESULTS = [
    *(f"ints.{name}()" for name in ("mean", "std", "var")),
    *(f"x64.{name}()" for name in ("sum", "prod", "cumsum", "cumprod", "max", "copy", "flatten")),
    "ints.sum(dtype=float)",
    "ints.astype(float)",
    "ints.astype('f8', casting='safe')",
    "ints.astype(dtype=np.float64)",
    "ints.clip(0.5)",
    "ints.dot(x64)",
    "ints[0].astype(float)",
    "np.array(['0.1']).astype(float)",
    "x64.round(1)",
    "x64.take([0])",
    "x64.dtype.type(0.1)",
    "np.ndarray.mean(ints)",
    "getattr(ints, 'mean')()",
    "np.float64(0.1)",
    "np.double([0.1, 0.2])",
    "np.float64(x64)",
    "(lambda kind: kind(0.1))(np.float64)",
    "np.matrix([[0.1, 0.2]])",
    "np.matrix(ints) * np.matrix(x64).T",
    "np.matrix(ints).mean(1)",
    "np.ma.array(ints, mask=[0, 1]).mean()",
    "np.ma.MaskedArray([0.1, 0.2])",
    "np.poly1d([0.1, 0.2])(ints)",
    "np.polynomial.Chebyshev([0.1, 0.2])(ints)",
]


@pytest.mark.parametrize("expression", NEW_RESULTS)
def test_new_results_are_single_when_off_and_numpys_when_on(expression):
    names = {"x64": numpy.array([0.1, -0.7]), "ints": numpy.array([3, 7])}
    theirs = evaluate(expression, options=None, **names)
    assert repr(evaluate(expression, **names)) == repr(theirs)
    with allow_float64(False):
        off = evaluate(expression, **names)
    assert off.dtype == numpy.float32
    assert off.shape == theirs.shape
    numpy.testing.assert_allclose(off, theirs, rtol=2e-7)


@pytest.mark.parametrize(
    "view",
    [
        "x64.ravel()",
        "x64.reshape(-1)",
        "x64.view(float)",
        "x64.conj()",
        "x64.astype(float, copy=False)",
        "x64.clip(0, 5, out=x64)",
        "x64.cumsum(0, None, x64)",
        "np.ndarray(2, float, x64)",
        "np.ndarray(2, buffer=x64)",
        "np.matrix(x64, copy=False)",
        "np.ma.MaskedArray(x64)",
        "{'w': x64}.get('w')",
        "type('Tensor', (), {'numpy': lambda self: x64})().numpy()",
        "type('Store', (), {'copy': lambda self: x64})().copy()",
    ],
)
def test_no_write_is_lost(view, off):
    x64 = numpy.zeros(2)
    execute(f"import numpy as np\n{view}[0] = 7", x64=x64)
    assert x64[0] == 7


def test_a_conversion_that_needs_no_copy_makes_none(off):
    x = numpy.ones(2, "f4")
    assert evaluate("x.astype(float, copy=False)", x=x) is x


def test_uninitialised_arrays_are_single(off):
    assert evaluate("np.ndarray(2)").dtype == numpy.float32
    assert evaluate("np.ndarray(shape=2, dtype=complex)").dtype == numpy.complex64
    assert evaluate("np.ndarray(2, int)").dtype == int


def test_reductions_do_not_drift(off):
    x = numpy.full((10**6, 2), 0.1, "f4")
    assert evaluate("x.mean(axis=0)", x=x) == pytest.approx(0.1, rel=1e-6)
    assert evaluate("x.sum(0)", x=x) == pytest.approx(1e5, rel=1e-6)
    assert evaluate("x.cumsum(0)[-1]", x=x) == pytest.approx(1e5, rel=1e-6)
    assert evaluate("x.std(0)", x=x) == pytest.approx(0, abs=1e-7)


def test_searchsorted_finds_a_literal(off):
    assert evaluate("np.array([0.1, 0.7]).searchsorted(0.7)") == 1


def test_float64_under_another_name(off):
    source = """
        from numpy import float64 as f8
        REAL = f8
        class Model:
            dtype = f8
        results = f8(1), REAL(1), Model().dtype(1), isinstance(real.float64(1), f8)
    """
    assert list(map(type, execute(source)["results"])) == [numpy.float32] * 3 + [bool]


def test_a_subclass_keeps_its_own_methods(off):
    source = """
        import numpy as np
        class Counted(np.ndarray):
            def mean(self, *args, **kwargs):
                calls.append(1)
                return super().mean(*args, **kwargs)
        result = np.arange(4).view(Counted).mean()
    """
    names = execute(source, calls=[])
    assert (names["calls"], names["result"], names["result"].dtype) == ([1], 1.5, "f4")


def test_a_bad_call_raises_numpys_error(off):
    with pytest.raises(numpy.exceptions.AxisError):
        evaluate("np.ones(2).sum(axis=3)")
    with pytest.raises(TypeError, match="not understood"):
        evaluate("np.ones(2).astype('nonsense')")


@pytest.mark.parametrize("name", ["dtype", "precision", "get", "append", "sum", "abs", "range"])
def test_a_result_does_not_depend_on_a_name(name, off):
    source = f"""
        class Model:
            def {name}(self, x):
                return x
            def use(self):
                return self.{name}(1), self.total()
        m = Model()
        m.{name}, m.total = real.float64, real.arange(2).mean
        def f(m, {name}):
            return m.{name}(1), {name}(1), [{name}][0](1), *m.use()
        results = f(m, real.float64)
    """
    assert set(map(type, execute(source)["results"])) == {numpy.float32}


def test_built_in_operators_under_other_names(off):
    source = "size, both = abs, divmod\nresults = size(x), both(x, 2)[0], max(x[0], 5) / x[0]"
    assert {x.dtype for x in execute(source, x=numpy.ones(2))["results"]} == {numpy.dtype("f4")}


def test_the_switch_under_another_name_acts_at_once(off):
    source = """
        from npcompat import set_allow_float64 as switch
        def f(a):
            return [(switch(k % 2) or a) / 2 + a / 2 for k in range(3)]
    """
    assert [x.dtype for x in execute(source)["f"](numpy.arange(2))] == ["f4", "f8", "f4"]
