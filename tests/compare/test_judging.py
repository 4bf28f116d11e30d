"""Planted faults and sound programs, recorded in this process so that there can be many."""

import pickle
from textwrap import dedent

import numpy
import pytest

from npcompat import allow_float64
from npcompat._compare.judging import Judge
from npcompat._compare.probes import RECORDER
from npcompat._compare.record import Record
from npcompat._compare.rewriting import RecordingRewriter
from tests.instrument.programs import execute

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

PRELUDE = "import math, time, numpy as np; rng = np.random.default_rng(0)"


def record(source, allow, close_ups=None):
    RECORDER.__init__()
    RECORDER.close_ups = close_ups or {}
    with allow_float64(allow), numpy.errstate():
        RECORDER.watch_errors()
        execute(PRELUDE + dedent(source), RecordingRewriter)
    histories = RECORDER.histories()
    RECORDER.__init__()
    return Record(histories)


def findings(source, rtol=1e-3):
    close_ups = None
    for _ in range(2):
        judge = Judge(*(record(source, x, close_ups) for x in (True, False)), rtol, set())
        judgement = judge.judgement()
        if not (close_ups := judge.close_ups(judgement)):
            break
    assert judgement.compared or judgement.findings
    lines = (PRELUDE + dedent(source)).splitlines()
    return [(lines[x.place.line - 1].strip(), x.kind) for x in judgement.findings]


# The comment marks the line to find, and gives the kind.
FAULTS = [
    """
    def sigmoid(z):
        return np.exp(z) / (1 + np.exp(z))  # overflow
    p = sigmoid(np.linspace(0, 100, 50))
    """,
    """
    x = np.ones(10**6)
    x[123_457] = 100
    y = np.exp(x)  # overflow
    """,
    """
    out = np.zeros(3)
    out[1] = 10.0**50  # overflow
    total = out.sum()
    """,
    """
    x, y = np.ones(3), np.ones(3)
    for step in range(20_000):
        z = y + 1
        y = x * 2
        x *= 1.005 if step > 15_000 else 1
        x = x * (1e25 if step in (17_001, 17_002) else 1)  # overflow
    """,
    """
    rates = np.ones(3000)
    rates[2777] = 95
    total = 0
    for rate in rates:
        weight = np.exp(rate)  # overflow
        total += 1 / weight
    """,
    """
    p = rng.uniform(0.01, 0.2, 60)
    likelihood = np.prod(p)  # underflow
    score = np.log(likelihood)
    """,
    """
    p = np.ones(4)
    for _ in range(100):
        p = p * 0.1  # underflow
    """,
    """
    p = np.exp(-np.linspace(0, 200, 9))
    back = np.log(p)  # underflow
    """,
    """
    x = 1e4 + rng.normal(size=1000)
    variance = np.mean(x**2) - np.mean(x) ** 2  # cancellation
    """,
    """
    x = 1e6 + rng.normal(size=1000)
    deviation = np.sqrt(np.mean(x**2) - np.mean(x) ** 2)  # cancellation
    """,
    """
    x = np.linspace(1e-5, 1e-4, 10)
    y = (1 - np.cos(x)) / x**2  # cancellation
    """,
    """
    a = np.ones(3)
    b = a + 1e-10
    gap = b - a  # cancellation
    """,
    """
    times = np.array([1.7e9, 1.7e9 + 0.5, 1.7e9 + 30])
    gaps = np.diff(times)  # cancellation
    """,
    """
    class Model:
        def slope(self, x, h=1e-7):
            self.last = (np.sin(x + h) - np.sin(x)) / h  # cancellation
    Model().slope(np.ones(2))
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
    """,
    """
    hits = 0
    for x in 1 + np.linspace(-1e-6, 1e-6, 101):
        if x > 1 + 2e-7:  # another branch
            hits += 1
    """,
    """
    t = np.float64(0)
    while t < 1:  # another iteration count
        t += 0.1
    """,
    """
    eps, n = np.float64(1), 0
    while 1 + eps > 1:  # another iteration count
        eps /= 2
        n += 1
    """,
    """
    x = np.float64(1)
    for step in range(500):
        x = (x + 2 / x) / 2
        if abs(x * x - 2) < 1e-12:  # another iteration count
            break
    """,
    """
    total = np.float64(1e4)
    for _ in range(30_000):
        total += 0.0014  # accumulated rounding
    """,
    """
    k = np.arange(8)
    hilbert = 1 / (k[:, None] + k + 1)
    x = np.linalg.solve(hilbert, np.ones(8))  # amplified rounding
    """,
]


@pytest.mark.parametrize("source", FAULTS, ids=lambda x: x.split("# ")[1].split("\n")[0])
def test_a_planted_fault_is_found_at_its_line(source):
    (line,) = [line.strip() for line in source.splitlines() if "#" in line]
    assert findings(source)[:1] == [(line, line.split("# ")[1])]


SOUND = {
    "residuals": """
    for n in (3, 20, 200):
        a = rng.normal(size=(n, n)) + n * np.eye(n)
        b = rng.normal(size=n)
        x = np.linalg.solve(a, b)
        r = a @ x - b
        worst = np.abs(r).max()
        relative = np.linalg.norm(a @ x - b) / np.linalg.norm(b)
        digits = -np.log10(worst)
        print(worst, f"{relative:.1e}")
    """,
    "identities": """
    x = rng.normal(size=1000)
    back = np.abs(np.fft.ifft(np.fft.fft(x)) - x).max()
    imaginary = np.fft.ifft(np.fft.fft(x)).imag
    centre = (x - x.mean()).mean()
    one = np.sin(x) ** 2 + np.cos(x) ** 2 - 1
    zero = np.sin(np.pi)
    q = np.linalg.qr(rng.normal(size=(9, 9)))[0]
    overlap = q[:, 0] @ q[:, 1]
    squared = np.mean((q.T @ q - np.eye(9)) ** 2)
    """,
    "many scalar residuals": """
    def check(v):
        p = v / v.sum()
        return p.sum() - 1
    for _ in range(300):
        gap = check(rng.random(7))
        size = abs(gap)
    """,
    "a fixed number of iterations": """
    a = rng.normal(size=(20, 20)) + 20 * np.eye(20)
    b, x, history = rng.normal(size=20), np.zeros(20), []
    def step(x):
        change = (b - a @ x) / np.diag(a)
        return x + change, np.abs(change).max()
    for _ in range(60):
        x, delta = step(x)
        history.append(delta)
    final = history[-1]
    print(delta)
    """,
    "convergence": """
    def root(c):
        x = c
        while abs(x * x - c) > 1e-5 * c:
            x = (x + c / x) / 2
        return x
    roots = [root(c) for c in np.linspace(1, 50, 200)]
    """,
    "gradient descent": """
    x = rng.normal(size=(200, 3))
    y, w = x @ np.array([1.0, -2.0, 0.5]), np.zeros(3)
    for epoch in range(400):
        error = x @ w - y
        loss = np.mean(error**2)
        gradient = x.T @ error / len(x)
        w -= 0.1 * gradient
    print("loss %g" % loss)
    """,
    "an oscillator": """
    x, v = np.float64(1), np.float64(0)
    for _ in range(5000):
        v -= x * 0.01
        x += v * 0.01
    """,
    "unset memory": """
    for _ in range(5):
        litter = rng.normal(size=100) * 1e30
        del litter
        a, b = np.empty(100), np.empty_like(np.ones(100))
        c = np.ndarray(100)
        a[:50] = 1
        d = a * 2 + b + c
    """,
    "clocks and sizes": """
    start = time.perf_counter()
    x = np.ones(1000) / 3
    megabytes = x.nbytes / 1e6
    elapsed = time.perf_counter() - start
    def timed():
        began = time.time()
        return x.sum(), time.time() - began
    print(round(elapsed, 5), elapsed * 1000, timed()[0])
    np.random.seed(int(time.time() * 1e6) % 2**32)
    y = np.random.rand(3)
    """,
    "limits, gaps and masks": """
    eps = np.finfo(float).eps
    x = np.array([1, np.nan, -np.inf, 3] * 500) / (1 + eps)
    masked = np.ma.masked_invalid(x) * 2
    huge = np.broadcast_to(x[:1], (10**12,))
    nothing = x[:0], [], {}, [[1.0], "a", 2.0]
    tails = np.exp(-np.linspace(0, 30, 99) ** 2)
    """,
    "Monte Carlo": """
    inside = 0
    for x, y in rng.random((3000, 2)):
        if x * x + y * y < 1:
            inside += 1
    estimate = 4 * inside / 3000
    """,
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_program_passes(name):
    assert findings(SOUND[name]) == []


def test_the_tolerance_decides():
    source = "\nx = np.linspace(1, 2, 9) + 1000\ny = x * 1.0001 - 1000"
    assert findings(source, rtol=1e-3) == []
    assert findings(source, rtol=1e-6) == [("y = x * 1.0001 - 1000", "cancellation")]


def test_the_record_stays_small_and_reaches_the_last_iteration():
    def recorded(size, passes):
        return record(f"\nx = np.ones({size})\nfor i in range({passes}):\n    y = x[:]", True)

    small, large = recorded(10**4, 10**3), recorded(10**6, 5 * 10**4)
    assert len(pickle.dumps(large)) < 2.5 * len(pickle.dumps(small)) < 10**6
    numbers = [x.number for x in max(large.histories.values(), key=lambda x: x.count).samples]
    assert numbers[0] == 1
    assert numbers[-1] == 50_000
    assert numbers[-2] > 47_000
