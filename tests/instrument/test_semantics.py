"""Python's own behaviour, which every rewriter must leave as it is."""

import random
import traceback
import tracemalloc
import warnings

import numpy
import pytest

from tests.instrument.programs import MARKED, ORDINARY, TRACING, execute


@pytest.fixture(params=[ORDINARY, TRACING, MARKED], ids=["ordinary", "tracing", "marked"])
def options(request, off):
    return request.param


PROGRAMS = {
    "namespaces": """
        def f(a, d):
            for i in range(2):
                d[str(i)[:0]] += len(d) * abs(a) + d[""]
            return sorted(locals())
        d = {"": 1}
        for i in range(2):
            d[""] += d[""] * i
        class C:
            d[""] += 1
            size = len(d) * 2
            items = [k * 2 + len(d) for k in range(size + 1)]
        result = f(1, d), sorted(vars(C)), C.items, sorted(globals())
    """,
    "a module loop that fails": """
        d = {0: 1}
        try:
            for i in range(2):
                d[i + 0] += d[0] * d[0]
        except KeyError:
            import sys
            result = sorted(getattr(sys._getframe(), "f_" + "globals"))
    """,
    "enums and mangling": """
        import enum
        table = [1]
        class Colour(enum.Enum):
            table[0 * len(table)] += 1
            RED = table[0] * 2
        class C:
            __count = 1
            def bump(self):
                self.__count += len(table)
                return self.__count
        result = [(x.name, x.value) for x in Colour], C().bump()
    """,
    "docstrings and annotations": """
        'The module.'
        from __future__ import annotations
        x: a + b * c.d[0] = 1
        def f(p: a * b = 1 + x, *q: -a.sum()) -> a @ b:
            'The function.'
        result = __doc__, f.__doc__, __annotations__, f.__annotations__, f.__defaults__
    """,
    "patterns": """
        import math
        def f(x):
            match x + 0 if isinstance(x, complex) else x:
                case -1 + 2j | -3 | math.pi:
                    return "number"
                case {-1: int(y), **rest} if y * y > len(rest):
                    return y
        result = [f(x) for x in (-1 + 2j, math.pi, {-1: 2}, 0)]
    """,
    "generators that share a frame": """
        def f():
            stream = iter(range(20))
            for _ in range(3):
                stream = (abs(k) * 100 + next(source) for source in [stream] for k in range(4))
            return list(stream)
        def g():
            total = (yield) * 2 + (yield)
            yield total
        a, b = g(), g()
        result = f(), [x.send(y) for y in (None, 1, 2) for x in (a, b)]
    """,
    "comprehensions and lambdas": """
        def f(n, xs):
            a = [x * xs[0] for x in range(xs[1] + len(xs)) for y in [(lambda z: z * xs[0])(x)]]
            b = [(last := x + xs[0]) * last for x in xs]
            return a, b, last, {x + n: xs[0] - x for x in xs}, sum(x * xs[0] for x in xs)
        result = f(1, [2, 3])
    """,
    "rebinding in mid-expression": """
        x = 1
        def bump():
            global x
            x += 10
            return 1
        def f():
            y = 1
            def inner():
                nonlocal y
                y += 10
                return 1
            y += inner()
            z = 1
            return y + inner(), z + (z := 5), x + bump()
        for _ in range(2):
            x += bump()
        result = f(), x
    """,
    "names that a loop never reads": """
        def f(n):
            if n:
                late = 2
            total = 0
            for i in range(3):
                if n:
                    total += late * i + missing * 0 if n > 1 else late
            else:
                total += 1
            return total
        result = f(0), f(1)
    """,
    "builtins by other meanings": """
        def f(x):
            return abs(x), pow(x, 2), divmod(x, 2), pow(x, 2, 3)
        before = f(-3)
        globals()["abs"] = lambda x: "mine"
        result = before, f(-3)
    """,
    "recursion": """
        def depth(n):
            return 0 if n == 0 else 1 + depth(n - 1)
        result = depth(850)
    """,
    "classes": """
        class A:
            def size(self):
                return 1
        class B(A, metaclass=type):
            def size(self):
                return super().size() * 2 + len(__class__.__name__)
        result = B().size(), f"{B().size() * 2 = }"
    """,
    "coroutines": """
        import asyncio
        async def number(x):
            await asyncio.sleep(0)
            return x
        async def f(x):
            return await number(x) * 10 + await number(x)
        async def main():
            return await asyncio.gather(f(1), f(2))
        result = asyncio.run(main())
    """,
    "a long sum": "a = [1]\nb = 2\nresult = " + " + ".join(["a[0] * b"] * 600),
    "a long chain of tests": "x = 299\nif x < 0:\n    pass\n"
    + "".join(f"elif x == {k}:\n    result = x * {k}\n" for k in range(300)),
    "loops nested to Python's limit": "d = {0: 1}\nx = 1\n"
    + "".join(" " * k + f"for i{k} in range(1):\n" for k in range(20))
    + " " * 20
    + "d[x - 1] += d[0] * x\nresult = d",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_programs_behave_as_they_do_in_python(name, options):
    assert execute(PROGRAMS[name], options)["result"] == execute(PROGRAMS[name], None)["result"]


class Logged:
    """Writes down everything that is done to it."""

    def __init__(self, log, name):
        vars(self).update(log=log, name=name)

    def __repr__(self):
        return self.name

    def note(self, *event):
        self.log.append(repr(event))
        return Logged(self.log, f"r{len(self.log)}")


BINARY = [side + name for name in ("add", "mul", "sub", "matmul") for side in ("", "r", "i")]
for _name in [
    *BINARY,
    "neg",
    "abs",
    "lt",
    "gt",
    "call",
    "getitem",
    "setitem",
    "getattr",
    "setattr",
]:
    setattr(Logged, f"__{_name}__", lambda self, *x, name=_name: self.note(name, self, *x))


def random_expression(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["a", "b", "n", "g", "2", "0.5"])
    x, y = (random_expression(rng, depth - 1) for _ in range(2))
    forms = [f"({x} {op} {y})" for op in "+-*+-*@<"]
    forms += [f"(-{x})", f"abs({x})", f"a({x})", f"a[{x}]", "b.field", "row[1]", f"swap({x})"]
    return rng.choice([*forms, f"({x} if n else {y})"])


def random_program(rng):
    targets = ["n", "b", "a.field", "a[b]", "a(n)[b(n):]", "row[0]"]
    lines = [
        f"{rng.choice(targets)} {rng.choice(['=', '+=', '*=', '-='])} {random_expression(rng, 3)}"
        for _ in range(3)
    ]
    lines.append("a(n, b, row[0])")
    body = "; ".join(lines)
    swap = "def swap(x):\n    global g\n    g += 1\n    return x\n"
    return swap + rng.choice(
        [
            body,
            f"for i in range(2):\n    {body}",
            f"class C:\n    {body}",
            f"def f(a, b, n):\n    {body}\nf(a, b, n)",
            f"def f(a, b, n):\n    for i in range(2):\n        {body}\nf(a, b, n)",
        ]
    )


def events_of(source, options):
    log = []
    try:
        execute(source, options, a=Logged(log, "a"), b=Logged(log, "b"), n=3, g=1.0, row=[1.5, 2])
    except (AttributeError, TypeError) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        log.append((frame.filename, frame.lineno, frame.colno, frame.end_colno))
    return log


def test_everything_is_evaluated_once_and_in_order(options):
    rng = random.Random(0)
    for _ in range(150):
        source = random_program(rng)
        assert events_of(source, options) == events_of(source, None), source


def test_a_traceback_has_the_same_lines(options):
    source = """
        def f(x):
            return (x
                    .mean(
                        "bad"))
        def g(x):
            total = 1
            total += (x +
                      f(x))
        g(real.ones(2))
    """

    def lines(options):
        with pytest.raises(TypeError) as error:
            execute(source, options)
        return [x.lineno for x in traceback.extract_tb(error.tb) if x.filename == "<program>"]

    assert lines(options) == lines(None)


def test_a_syntax_warning_is_given_once(options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        execute("def f(x):\n    for i in range(2):\n        x = x * i if x is 1 else x", options)
    assert [warning.category for warning in caught] == [SyntaxWarning]


def test_constants_are_still_folded():
    assert 86400 in execute("def f(x):\n    return x * (24 * 60 * 60)")["f"].__code__.co_consts


@pytest.mark.parametrize("line", ["text += piece", "text = text + piece", "text += str(piece)"])
def test_a_string_still_grows_in_place(line):
    source = f"def f(piece):\n    text = 'x' * 10**6\n    for i in range(200):\n        {line}"
    f = execute(source)["f"]
    f("y")  # Python specialises the addition only once it is warm
    tracemalloc.start()
    f("y")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5e6


def test_hidden_variables_keep_no_array_alive(off):
    source = """
        import weakref
        def f(make):
            held = [make()]
            alive = weakref.ref(held[0])
            total = held[0] * len(held) + held[0][0]
            held[0][0] += total[0]
            held.clear()
            return alive()
    """
    assert execute(source)["f"](lambda: numpy.ones(2, "f4")) is None
