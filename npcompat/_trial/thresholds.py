"""The numbers that decide a verdict or an explanation. `docs/compare.md` gives their effects."""

#: The error allowed, as a share of a value's scale.
DEFAULT_RTOL = 1e-3

# Scales

#: This many numbers in a list or a column share a scale. Fewer each have their own.
SERIES_LENGTH = 8
#: A matrix with at most this many columns, and several times as many rows, has a scale for each.
TABLE_COLUMNS, TABLE_ROWS_PER_COLUMN = 16, 4
#: A pixel may move by this share of the brightest: one step of a colour map.
PIXEL_STEP = 1 / 64

# What float64 does not repeat

#: A value that moves by more than this share between two float64 runs cannot be compared.
REPEATS_WITHIN = 1e-9
#: In the second float64 run, clocks go this much faster, and the nth reading jumps by 1/n of this.
CLOCK_SPEED, CLOCK_JUMP_SECONDS = 3, 0.25
#: A count of bytes is this many times larger in float64.
BYTE_RATIOS = 1.9, 2.1
#: One that is printed with its unit may count other things too, and is within this factor.
SIZE_FACTOR = 2.1

# Rounding noise

#: Jitter changes this many of the last bits of an array's elements, and of a scalar.
JITTER_ARRAY_BITS, JITTER_SCALAR_BITS = 5, 2
#: Each expression is jittered this many times, or for this many elements.
JITTER_TIMES, JITTER_ELEMENTS = 2000, 1 << 23
#: A subtraction has cancelled if it leaves less than this share of its operands.
CANCELLED = 1e-10
#: Noise is at least this much larger in float32, unless it is 0 there or tiny in both.
NOISE_GROWTH, TINY_NOISE = 1e3, 1e-14
#: Jitter moves noise by this share of itself ...
NOISE_MOVES = 0.2
#: ... or by this much, if it has grown by nearly the ratio of the two precisions, 5e8.
NOISE_STIRS, FULL_NOISE_GROWTH = 0.01, 5e7
#: In float32, noise stays under this share of what cancelled, or of 1. Less if float64 has 0.
NOISE_CEILING, NOISE_CEILING_AT_ZERO = 1e-2, 1e-4

# Patience

#: A loop is endless after this many seconds, plus this many times float64's ...
PATIENCE_SECONDS, PATIENCE_FACTOR = 3, 10
#: ... once it has also made this many times the passes of float64's longest.
ENDLESS_PASSES_FACTOR = 10
#: A run that is stuck anywhere else gets this many times the patience.
STUCK_FACTOR = 10

# The record of lines

#: Of each statement's executions: all of the first, and then one each time the count grows by 1/n.
SAMPLE_SPACING = 8
#: Elements kept of each array, and arrays kept of each statement.
SAMPLE_ELEMENTS, SAMPLE_PARTS = 128, 8
#: Under this share of bytes, next to nothing has run in float32.
IDLE_SHARE = 0.05

# Likely causes

#: Values whose spread is under this share of their size have a large offset.
OFFSET_SPREAD = 1e-2
#: A literal under this is lost beside numbers near 1.
SMALL_LITERAL = 2e-7
#: An error that grew by less than this factor since the sample before has accumulated.
SUDDEN_GROWTH = 30
#: How many statements back a literal, an offset or a subtraction is looked for.
CAUSE_DISTANCE = 3
