import numpy
import pytest

from npcompat import allow_float64
from npcompat._instrument import Options, compile_source
from npcompat._instrument.marks import MARK, statements
from tests.instrument.programs import MARKED, SETTINGS, evaluate, execute

X = numpy.array([[0.1, 0.7], [1.3, 2.9]], "f4")

VIEWS = """np.asarray(x) np.ravel(x) np.split(x,2)[0] np.array(x,copy=None) x.conj() np.diff(x,0)
np.einsum('ii->i',x) np.nan_to_num(x,False) x.astype('f4',copy=False) np.ma.array(x)
np.ma.masked_array(x) np.ma.array(x).filled() np.matrix(x,copy=False) np.atleast_3d(x)
np.meshgrid(x,copy=False)[0] np.ma.masked_less(x,-1,copy=False)"""


def dtypes(source, names, options=None):
    source = "import numpy as np\n" + source.replace("#!", MARK)
    found = execute(source, options or Options(), x=X.copy())
    return " ".join(found[name].dtype.str[1:] for name in names.split())


@pytest.mark.parametrize(
    "expression",
    [
        *("x * 0.1", "1 / x[0, 0]", "-x", "x @ x", "x % 0.3", "x ** 0.3 - x", "x < 0.1", "abs(x)"),
        *("0.1 <= x[0, 0] <= 0.1", "divmod(x, 0.3)[1]", "sum(x)", "sum(v for v in x[0])"),
        *("np.exp(x)", "np.add.reduce(x)", "np.mean(a=x)", "np.concatenate([x, x])", "np.array(x)"),
        *("np.linalg.inv(x)", "np.fft.fft(x)", "np.einsum('ij->', x)", "np.zeros_like(x)"),
        *("np.zeros(2)", "np.linspace(0, 1, 7)", "np.r_[x[0], 0.1]", "np.mgrid[0:1:3j]"),
        *("x.sum(0)", "x.copy()", "x.astype(float)", "x[0, 0].round(3)", "np.ndarray.mean(x)"),
        *("np.float64(0.1)", "np.matrix([[0.1]])", "np.ma.masked_array([0.1])", "np.ma.mean(x)"),
        *("np.ma.array(x).std()", "np.poly1d([0.1, 1])(x)", "np.vectorize(float)(x)"),
        *("np.polynomial.Polynomial.fit(x[0], x[1], 1).coef", "np.finfo(float).eps"),
        *("np.random.default_rng(0).normal(x)", "np.random.RandomState(0).rand(2)"),
        *("real.exp(x)", "real.mean(x)", "(lambda v: np.sqrt(v) / 3)(x)", "[v / 3 for v in x][0]"),
        *("sum({1: x[0, 0], 2: x[0, 1]}.values())", "sum({x[0, 0]}, start=x[0, 1])", "max(x[0])"),
        *("round(x[0, 0], 9)", "min(x[0, 0], 0.2)", "np.sum(__import__('collections').deque(x))"),
        *("list(map(np.exp, x))", "list(map(sum, x))", "np.apply_along_axis(np.sum, 0, x)"),
        *("__import__('functools').reduce(np.add, x)", "np.multiply(x, x, casting='unsafe')"),
        "__import__('functools').partial(np.sum, axis=0)(x)",
    ],
)
def test_a_marked_expression_is_numpys_on_widened_operands(expression):
    expected = evaluate(expression, options=None, x=X.astype("f8"))
    with allow_float64(False):
        for setting in SETTINGS:
            assert repr(evaluate(expression, setting, MARKED, x=X)) == repr(expected)
    on = evaluate(expression, options=MARKED, x=X)
    assert repr(on) == repr(evaluate(expression, options=None, x=X))


@pytest.mark.parametrize(
    "line",
    [
        *("x += 7", "x[0] += 7", "x[0, 0] += 7", "np.add(x, 7, x)", "np.add(x, 7, out=x)"),
        *("np.add(x, 7, out=(x,))", "np.clip(x, 7, 7, x)", "x.clip(7, 7, x)", "x.fill(7)"),
        *("(x + 3.5).sum(0, None, x[0])", "np.add.at(x, 0, 7)", "np.putmask(x, x == 0, 7)"),
        *("np.place(arr=x, mask=x == 0, vals=7)", "np.copyto(x, 7)", "np.fill_diagonal(x, 7)"),
        *("np.dot(x + 1, x + 3.5, x)", "np.einsum('ij,jk', x + 1, x + 3.5, out=x)"),
        "np.random.default_rng(0).random(out=x); x[0, 0] = 7 * (x[1, 1] > 0)",
        "np.add(x, real.float32(7), out=x, casting='no')",
        "np.add(x, 7, out=x, casting='same_kind')",
        "np.apply_along_axis(lambda column: column.fill(7) or 0, 0, x)",
        "max(x, key=len)[0] = 7",
        *(f"{view}[0] = 7" for view in VIEWS.split()),
    ],
)
def test_no_write_is_lost(line, off):
    x = numpy.zeros((2, 2), "f4")
    execute(f"import numpy as np\n{line}  {MARK}", x=x)
    assert x[0, 0] == 7


def test_a_named_tuple_is_an_array_to_numpy_and_itself_to_python(off):
    source = f"""
        import typing, numpy as np
        class Pair(typing.NamedTuple):
            a: float
            b: float
            def __abs__(self):
                return self.b
        total, length = np.sum(Pair(*x)), abs(Pair(*x))  {MARK}
    """
    names = execute(source, x=X[0])
    assert (repr(names["total"]), names["length"]) == (repr(X[0].sum(dtype="f8")), X[0, 1])


def test_a_scalar_that_is_updated_becomes_double(off):
    source = """
        total = box.total = items[0] = real.float32(2**24)
        total += 1; box.total += 1; items[0] += 1  # npcompat: float64
    """
    names = execute(source, box=type("Box", (), {})(), items=[0])
    assert {names["total"], names["box"].total, names["items"][0]} == {2**24 + 1}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a = x / 3  #!\nb = a / 3", "f8 f4"),
        ("a = (x  #!\n  / 3)\nb = x / 3", "f8 f4"),
        ("a = (x\n  #!\n  / 3)\nb = x / 3", "f8 f4"),
        ("a = x \\\n  / 3  # why  #!  # noqa\nb = x / 3", "f8 f4"),
        ("a = x / 3; b = x / 3  #npcompat:float64", "f8 f8"),
        ("a = x / 3; s = '#!'\nb = x / 3  # about npcompat, float32", "f4 f4"),
        ("a = x / 3  # n_atom: float64\nb = x / 3  # np compat: needs 2.0", "f4 f4"),
        ("def f():\n    return np.ones(1) / 3\na = f()  #!\nb = f() / 3  #!", "f4 f8"),
        ("def f(v):\n    return np.sqrt(v)\na = np.apply_along_axis(f, 0, x)  #!\nb = a", "f4 f4"),
        ("def f(v=x / 3):  #!\n    w = x / 3\n    return v, w\na, b = f()", "f8 f8"),
        ("@staticmethod  #!\ndef f():\n    return x / 3\na = f()\nb = x / 3", "f8 f4"),
        ("class C:  #!\n    def f():\n        yield x / 3\n(a,) = C.f()\nb = x / 3", "f8 f4"),
        ("for a in x / 3:  #!\n    b = x / 3", "f8 f4"),
        ("if not x.size:\n    pass\nelif (a := x / 3).size:  #!\n    b = x / 3", "f8 f4"),
        ("f = lambda: x / 3  #!\na = f()\nb = a[0]", "f8 f8"),
    ],
)
def test_what_a_mark_covers(source, expected, off):
    assert dtypes(source, "a b") == expected


def test_the_policy_itself_is_not_switched(off):
    source = f"import numpy as np\nr = np.is_allow_float64(), np.bind_policy(np.ones)  {MARK}"
    allowed, ones = execute(source)["r"]
    assert (allowed, ones(1).dtype) == (False, "f4")


@pytest.mark.parametrize(
    "comment",
    [
        *("# npcompat: float", "# npcompat: float32", "# npcompat float64", "# NPcompat: float64"),
        *("# npcompat:", "# npcompat: Float64", "# npcomapt: float64", "# npcompat: float64 off"),
    ],
)
def test_a_misspelt_mark_is_an_error_with_its_line(comment):
    with pytest.raises(SyntaxError, match="misspelt") as error:
        execute(f"a = 1\r\nb = 2  {comment}\r\n")
    assert (error.value.filename, error.value.lineno) == ("<program>", 2)


def test_a_mark_on_a_line_of_its_own_is_an_error():
    with pytest.raises(SyntaxError, match="end of a line of a statement"):
        execute(f"{MARK}\na = 1")


def test_marks_can_be_given_without_editing(off):
    options = Options(marks={"<program>": [3]})
    assert dtypes("a = (x\n / 3)\nb = x / 3", "a b", options) == "f8 f4"


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("latin-1", "\r")])
def test_files_as_people_save_them(encoding, newline, off):
    first = "# José, coding: latin-1" if encoding == "latin-1" else ""
    source = newline.join([first, "s = 'é\x0c'", f"a = x / 3  {MARK}"]).encode(encoding)
    exec(compile_source(source, "saved.py"), names := {"x": X})
    assert names["a"].dtype == "f8"


def test_the_statements_of_a_source():
    source = f'''x = """a
b""" + \\
  (1 +
   2)
class C:
    @decorated
    def f(self):  {MARK}

        if x: y = 1
'''
    assert [tuple(each) for each in statements(source.encode())] == [
        (1, 4, (3, 4), False, "", False),
        (5, 5, (5,), False, "", True),
        (6, 6, (6,), True, "C", True),
        (7, 7, (7,), True, "C", True),
        (9, 9, (9,), True, "C.f", False),
    ]
