"""Source rewriting that makes operators, array methods and `import numpy` follow the policy."""

from npcompat._instrument.ipython import load_ipython_extension, unload_ipython_extension
from npcompat._instrument.packages import instrument
from npcompat._instrument.tracing import trace_float64

__all__ = ["instrument", "load_ipython_extension", "trace_float64", "unload_ipython_extension"]
