"""NumPy with a float64 switch.

`import npcompat as np` is NumPy. After `np.set_allow_float64(False)` the same program works in
float32 and complex64, on plain NumPy arrays. Operators and ndarray methods stay NumPy's own,
unless their module is instrumented (`npcompat run`, `instrument`).

>>> import npcompat as np
>>> with np.allow_float64(False):
...     np.mean([1, 2])
np.float32(1.5)
"""

# The policy loads now, so that its environment variable is read, and checked, at import.
from npcompat import _exports, _mirror, _numba, _policy  # noqa: F401

_mirror.mirror(__name__, own=_exports.OWN_NAMES)
_numba.adapt_if_started()
