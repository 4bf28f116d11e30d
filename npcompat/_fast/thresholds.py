"""Every size at which a fast path starts or changes its method. Sizes count elements."""

# Any array

#: Up to here, one plain NumPy call is faster than any fast path.
SMALL = 1 << 14
#: A few double tiles of this size fit in a second-level cache.
TILE = 1 << 15
#: Up to here, a whole double temporary still fits the cache, and costs less than tiles do.
LARGE = 4 * TILE
#: From here, threads gain more than it costs to wake them.
PARALLEL = 1 << 20
#: One thread's piece of work: long enough that threads seldom wait for the interpreter's lock.
TASK = 1 << 19
#: Up to here, OpenBLAS multiplies a matrix by a vector without threads of its own.
BLAS_PIECE = 1 << 18
#: The most tasks whose results are held at once.
BATCH = 64

# Reductions

#: So many terms can be added one by one in float32 without drift.
RUN = 16
#: So many neighbouring terms can, where BLAS spreads them over its lanes.
ROW = 32 * RUN
#: A row that is longer is reduced fastest as RUN rows side by side.
LONG_ROW = 8 * ROW
#: Below this, NumPy's cost for each row is more than that of the row's own work.
SHORT_ROW = 100
#: So many factors can be multiplied in float32.
SHORT_PRODUCT = 64
#: Up to this step between elements, it is faster to work on all that lie between them too.
LARGEST_STEP = 3
#: A tile is at least this long in a reduced axis, so that its partial results are few.
DEPTH = 2 * RUN
#: A running sum advances this many independent sums at each step.
LANES = 1 << 10

# Other functions

#: The fewest rows in a band of a matrix product, or of draws that each need a factorisation.
BAND = 256
#: With fewer variables, the small eigenvalues of a covariance often matter, and double is cheap.
FEWEST_VARIABLES = 32
#: From here, a Fourier transform or a complex exponential gains from single precision.
TRANSFORM = 1 << 9
#: A table for `interp` or `polyval` that is longer costs too much to read again for each tile.
LONGEST_TABLE = 1 << 12
#: An array that is at most this many times the size of another costs little beside it.
FEW_TIMES = 8
