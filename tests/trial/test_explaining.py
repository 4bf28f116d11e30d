"""Planted faults are traced from the answer to their line, all in one pair of runs."""

from textwrap import dedent

import pytest

from npcompat._trial import Explanation, Reference
from tests.instrument.programs import write
from tests.trial.labs import lab_of

PRELUDE = "import numpy as np; rng = np.random.default_rng(0)"

# The comment marks the line to find, and gives the kind; after a colon, words of the cause.
FAULTS = [
    """
    def sigmoid(z):
        return np.exp(z) / (1 + np.exp(z))  # overflow
    p = sigmoid(np.linspace(0, 100, 50))
    print(p)
    """,
    """
    x = np.ones(10**6)
    x[123_457] = 100
    y = np.exp(x)  # overflow
    print(y[123_457])
    """,
    """
    out = np.zeros(3)
    out[1] = 10.0**50  # overflow
    total = out.sum()
    print(total)
    """,
    """
    x, y = np.ones(3), np.ones(3)
    for step in range(20_000):
        z = y + 1
        y = x * 2
        x *= 1.005 if step > 15_000 else 1
        x = x * (1e25 if step in (17_001, 17_002) else 1)  # overflow
    print(x)
    """,
    """
    rates = np.ones(3000)
    rates[2777] = 95
    total = 0
    for rate in rates:
        weight = np.exp(rate)  # overflow
        total += weight
    print(total)
    """,
    """
    p = rng.uniform(0.01, 0.2, 60)
    likelihood = np.prod(p)  # underflow
    score = np.log(likelihood)
    print(score)
    """,
    """
    p = np.ones(4)
    for _ in range(100):
        p = p * 0.1  # underflow
    print(p)
    """,
    """
    p = np.exp(-np.linspace(0, 200, 9))
    back = np.log(p)  # underflow
    print(back)
    """,
    """
    x = 1e4 + rng.normal(size=1000)
    variance = np.mean(x**2) - np.mean(x) ** 2  # cancellation
    print(variance)
    """,
    """
    x = 1e6 + rng.normal(size=1000)
    deviation = np.sqrt(np.mean(x**2) - np.mean(x) ** 2)  # cancellation
    print(deviation)
    """,
    """
    x = np.linspace(1e-5, 1e-4, 10)
    y = (1 - np.cos(x)) / x**2  # cancellation
    print(y)
    """,
    """
    a = np.ones(3)
    b = a + 1e-10
    gap = b - a  # cancellation
    print(gap)
    """,
    """
    times = np.array([1.7e9, 1.7e9 + 0.5, 1.7e9 + 30])
    gaps = np.diff(times)  # cancellation
    print(gaps)
    """,
    """
    class Model:
        def slope(self, x, h=1e-7):
            self.last = (np.sin(x + h) - np.sin(x)) / h  # cancellation
    model = Model()
    model.slope(np.ones(2))
    print(model.last)
    """,
    """
    x = np.full(2, 1e8)
    print(f"{(x + 1 - x).sum():.3f}")  # cancellation
    """,
    """
    x = np.float64(1) + 1e-9
    if x > 1:  # another branch
        y = 1.0
    else:
        y = 2.0
    z = np.ones(2) * y
    print(z)
    """,
    """
    hits = 0
    for x in 1 + np.linspace(-1e-6, 1e-6, 101):
        if x > 1 + 2e-7:  # another branch
            hits += 1
    print(hits)
    """,
    """
    t = np.float64(0)
    while t < 1:  # another iteration count
        t += 0.1
    print(t)
    """,
    """
    eps, n = np.float64(1), 0
    while 1 + eps > 1:  # another iteration count
        eps /= 2
        n += 1
    print(n)
    """,
    """
    x = np.float64(1)
    for step in range(500):
        x = (x + 2 / x) / 2
        if abs(x * x - 2) < 1e-12:  # another iteration count
            break
    print(step)
    """,
    """
    total = np.float64(1e4)
    for _ in range(30_000):
        total += 0.0014  # accumulated rounding
    print(total)
    """,
    """
    k = np.arange(8)
    hilbert = 1 / (k[:, None] + k + 1)
    x = np.linalg.solve(hilbert, np.ones(8))  # amplified rounding
    print(x)
    """,
    """
    x = 1e4 + rng.normal(size=1000)
    unused = np.mean(x**2) - np.mean(x) ** 2
    weights = np.exp(-np.linspace(150, 200, 9))  # underflow
    print(weights / weights.max())
    """,
    """
    mass, hbar = 9.1e-31, 1.05e-34
    dx = np.linspace(0, 1e-9, 9)[1] - 0
    scale = hbar**2 / (2 * mass * dx**2)  # underflow
    print(scale)
    """,
    """
    top = np.ones(2) * (1 - 1e-15)
    loss = np.log(1 - top)  # cancellation: the literal 1 - 1e-15
    print(loss)
    """,
    """
    def root(c, tol=1e-9):
        x = c
        for passes in range(99):
            x = (x + c / x) / 2
            gap = abs(x * x - c)
            if gap < tol:  # another iteration count: the literal tol=1e-09
                break
        return passes
    print(root(np.float64(2)))
    """,
    """
    times = 1.7e9 + np.arange(50.)
    latest = np.argmax(times)  # another branch: a large offset
    print(latest)
    """,
    """
    floor = np.finfo(float).eps
    p = np.array([1e-12, 0.5])
    logs = np.log(np.maximum(p, floor))  # amplified rounding: np.finfo(float).eps
    print(logs)
    """,
    """
    def advance(state):
        state[1:] = state[1:] - state[:-1]  # cancellation
    state = 1e8 + np.arange(9.)
    advance(state)
    print(state[3])
    """,
]


@pytest.fixture(scope="module")
def explained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults").resolve()
    write(folder, {f"fault{k}.py": PRELUDE + dedent(x) for k, x in enumerate(FAULTS)})
    with lab_of(folder, "\n".join(f"import fault{k}" for k in range(len(FAULTS)))) as lab:
        reference = Reference(lab)
        yield folder, Explanation(reference.trial, reference.run(), 1e-3)


@pytest.mark.parametrize("number", range(len(FAULTS)))
def test_a_planted_fault_is_found_at_its_line(explained, number):
    folder, explanation = explained
    file, lines = folder / f"fault{number}.py", (PRELUDE + dedent(FAULTS[number])).splitlines()
    (line,) = [k for k, text in enumerate(lines, 1) if "#" in text]
    kind, _, cause = lines[line - 1].partition("# ")[2].partition(": ")
    first = explanation.leading_to([(str(file), len(lines))])[0]
    assert (first.file, first.line, first.kind) == (str(file), line, kind)
    assert cause in first.cause
