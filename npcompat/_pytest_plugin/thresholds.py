"""Every figure that decides a kind, or how much is shown."""

#: The error that float32's rounding may explain, relative to an element or to the largest one.
RELATIVE_ERROR = 1e-4
#: No error above this is noise, however large the other elements are.
LARGEST_NOISE = 1e-3
#: What rounding may have left of a zero that was computed from data of size 1.
DOUBLE_ZERO = 1e-14
SINGLE_ZERO = 1e-6
#: An expected value below this is no such remnant, but tiny data.
LEAST_DOUBLE_ZERO = 1e-18
#: The relative error past which a small element has lost its digits, and is wrong.
LOST_DIGITS = 1e-2
#: How many times a tolerance for double float32 may miss it by: their epsilons' ratio, with room.
TOLERANCE_GROWTH = 2.0**29 * 100
#: Below this, whole numbers that differ are different counts, whatever the tolerance.
LARGEST_COUNT = 2.0**20

#: A test stalls after this many times its time with float64 on, plus the `float64_patience`.
STALL_FACTOR = 10
#: Seconds between attempts to stop a stalled test, and until its process is ended instead.
STALL_RETRY = 1.0
STALL_GRACE = 3.0
#: How many tests' times with float64 on are kept in pytest's cache.
REMEMBERED_TIMES = 100_000

#: The lines of the summary that the kinds share, unless `-v` is given.
SUMMARY_ROWS = 12
