"""numba's entry point. It is outside the package, as numba loads it into every process.

A process that has not imported npcompat is left alone. If it does so later, npcompat finds this
module loaded, and adapts numba then.
"""

import sys


def init() -> None:
    if "npcompat" in sys.modules:
        from npcompat._numba import adapt

        adapt()
