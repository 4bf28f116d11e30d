"""Measuring the memory that a call takes."""

import tracemalloc


def result_and_peak(call, names):
    """Evaluate a call of `np`, and return its result and the most bytes that it held at once."""
    tracemalloc.start()
    try:
        return eval(f"np.{call.strip()}", names), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
