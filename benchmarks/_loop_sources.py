"""Programs that spend their time on single numbers and tiny arrays, for `instrumented`."""

# Each source leaves a function `work`, or else is itself the work, at module level.
NUMBERS = {
    "sum of a series": """
def work(n=2000):
    total = 0.0
    for i in range(1, n):
        total += (i % 7) / (i * i) - 0.5 * i
""",
    "oscillator, with parameters": """
def work(x=1.0, v=0.0, dt=0.01, k=2.0):
    t = 0
    while t < 20:
        v -= k * x * dt
        x += v * dt
        t += dt
""",
    "at module level": """
import math
total, step = 0.0, 0.001
for i in range(2000):
    total += math.sin(i * step) * step
""",
    "short inner loop": """
def work(size=30):
    for row in range(size):
        for column in range(size):
            c, z, count = complex(row / size - 1, column / size), 0j, 0
            while abs(z) < 2 and count < 20:
                z = z * z + c
                count += 1
""",
    "calls of a small function": """
def f(x):
    return x * x + 1.0
def work(n=2000, h=0.001):
    total = 0.0
    for i in range(n):
        total += f(i * h) * h
""",
    "recursion": """
def work(n=15):
    return n if n < 2 else work(n - 1) + work(n - 2)
""",
    "items of a list": """
values = [i / 7 for i in range(2000)]
def work():
    total = 0.0
    for value in values:
        total += value * value - 0.5 * value
""",
    "subscripts of lists": """
a = [i / 7 for i in range(2000)]
def work(b=a):
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
""",
    "attributes": """
class Body:
    def __init__(self):
        self.x, self.v = 1.0, 0.0
def work(dt=0.01):
    body = Body()
    for _ in range(2000):
        body.v -= body.x * dt
        body.x += body.v * dt
""",
}
_SMALL = (
    "import numpy as np\nx, y = np.linspace(0, 1, 10), np.ones(10)\ndef work(x=x, y=y, dt=0.01):\n"
)
ARRAYS = {
    name: f"{_SMALL}    for _ in range(200):\n        {line}\n"
    for name, line in {
        "arrays and numbers": "z = 2.0 * x + dt * y - 1",
        "arrays alone": "z = x * y + x - y",
        "in place": "y += dt * x",
        "slices": "y[1:-1] += dt * (x[2:] - x[:-2])",
        "functions": "z = np.sin(x) * np.exp(-y)",
        "methods": "z = (x - x.mean()) / y.sum()",
        "matrix product": "z = x @ y",
        "elements": "y[3] = 0.5 * (x[2] + x[4])",
    }.items()
}
PROGRAMS = {
    "Metropolis on a lattice of integers": """
import numpy as np
def sweep(spins, beta, rng):
    n = spins.shape[0]
    for _ in range(n * n):
        i, j = rng.integers(n), rng.integers(n)
        s = spins[i, j]
        around = spins[(i + 1) % n, j] + spins[i - 1, j] + spins[i, (j + 1) % n] + spins[i, j - 1]
        cost = 2 * s * around
        if cost <= 0 or rng.random() < np.exp(-beta * cost):
            spins[i, j] = -s
def work():
    rng = np.random.default_rng(0)
    sweep(rng.choice([-1, 1], size=(24, 24)), 0.4, rng)
""",
    "Metropolis with NumPy's functions of scalars": """
import numpy as np
def logp(x, mu=1.0, sigma=2.0):
    return -0.5 * ((x - mu) / sigma) ** 2 - np.log(sigma)
def work(n=800):
    np.random.seed(0)
    chain = np.zeros(n)
    x = 0.0
    for i in range(n):
        y = x + np.random.normal(0, 0.5)
        if np.random.rand() < min(1, np.exp(logp(y) - logp(x))):
            x = y
        chain[i] = x
""",
    "Runge-Kutta on 3-vectors": """
import numpy as np
def lorenz(u, sigma=10.0, rho=28.0, beta=8 / 3):
    return np.array([sigma * (u[1] - u[0]), u[0] * (rho - u[2]) - u[1], u[0] * u[1] - beta * u[2]])
def work(n=250, dt=0.01):
    path = np.zeros((n + 1, 3))
    path[0] = 1.0
    for i in range(n):
        u = path[i]
        k1 = lorenz(u)
        k2 = lorenz(u + 0.5 * dt * k1)
        k3 = lorenz(u + 0.5 * dt * k2)
        k4 = lorenz(u + dt * k3)
        path[i + 1] = u + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
        if (k1 * k1).sum() > 1e9:
            break
""",
    "Gauss-Seidel, element by element": """
import numpy as np
def work(n=50):
    u = np.zeros((n, n)); u[0] = 1
    change = 0.0
    for i in range(1, n - 1):
        for j in range(1, n - 1):
            new = 0.25 * (u[i + 1, j] + u[i - 1, j] + u[i, j + 1] + u[i, j - 1])
            change = max(change, abs(new - u[i, j]))
            u[i, j] = new
""",
    "edit distance in an array": """
import numpy as np
def work(a="intention" * 5, b="execution" * 5):
    d = np.zeros((len(a) + 1, len(b) + 1), dtype=int)
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            cost = 0 if a[i - 1] == b[j - 1] else 1
            d[i, j] = min(d[i - 1, j] + 1, d[i, j - 1] + 1, d[i - 1, j - 1] + cost)
""",
    "classes with their own operators": """
import math, random
class Vec:
    def __init__(self, x, y):
        self.x, self.y = x, y
    def __add__(self, o):
        return Vec(self.x + o.x, self.y + o.y)
    def __mul__(self, k):
        return Vec(self.x * k, self.y * k)
    def norm(self):
        return math.sqrt(self.x * self.x + self.y * self.y)
class Ball:
    def __init__(self):
        self.p, self.v = Vec(random.random(), random.random()), Vec(random.random(), 1.0)
        self.hits = 0
    def move(self, dt):
        self.p = self.p + self.v * dt
        if self.p.norm() > 2:
            self.v = self.v * -1
            self.hits += 1
def work():
    random.seed(0)
    balls = [Ball() for _ in range(40)]
    for _ in range(80):
        for ball in balls:
            ball.move(0.05)
""",
    "float64 scalars from SciPy": """
import numpy as np
from scipy import special
nodes, weights = special.roots_legendre(60)
def work():
    total = 0.0
    for x, w in zip(nodes, weights):
        for y, v in zip(nodes, weights):
            total += w * v * special.j0(x * y + 1) / (1 + x * x)
""",
    "strings, dicts and a heap": """
import heapq
from collections import defaultdict
TEXT = "the quick brown Fox jumps over a lazy dog and runs away " * 300
def work():
    counts, places, heap, h = {}, defaultdict(list), [], 0
    for k, word in enumerate(TEXT.split()):
        word = word.strip().lower()
        counts[word] = counts.get(word, 0) + 1
        places[word[0]].append(k)
        h = (h * 31 + ord(word[-1])) % 1000003
        heapq.heappush(heap, (h, word))
        if isinstance(word, str) and word[:2] + "x" == word:
            h += max(counts.values())
    return sorted(counts.items(), key=lambda kv: -kv[1])
""",
}
