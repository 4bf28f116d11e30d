"""The numbers that decide what `fix` tries, and what it calls a gain."""

#: The search keeps the error under this share of the tolerance, so that marks hold on other inputs.
MARGIN = 0.25
#: A program that sets no seed must agree on this many seeds that the search did not use...
UNSEEN_SEEDS = 2
#: ...of at most this many.
MOST_SEEDS = 8
#: A seed that moves none of the program's values by this share gives no other input.
SAME_INPUT = 1e-9

DEFAULT_TRIALS = 200
#: The search may use this share of the trials. The rest are kept for checking what it finds.
SEARCH_SHARE = 0.8
#: A parallel trial is a guess at what the search asks next, and further ones are mostly wasted.
MOST_DEFAULT_JOBS = 3
#: Parallel trials may fill this share of the machine's memory.
MEMORY_SHARE = 0.5

#: The size of the first groups allows for this many marks.
EXPECTED_MARKS = 3
#: How likely a statement is to need a mark, against one that makes floats: if it makes none...
IDLE_SUSPICION = 0.05
#: ...and if another input needed it.
PROVEN_SUSPICION = 10.0

#: One mark on a definition replaces this many in it...
MARKS_TO_MERGE = 3
#: ...if all such replacements turn at most this share of the bytes double.
MERGE_SHARE = 0.02

#: In chaos, some statement runs this often...
CHAOS_STEPS = 16
#: ...and its error in float32 is seen between the first two of these, and later above the third.
CHAOS_LEAST_ERROR, CHAOS_EARLY_ERROR, CHAOS_LATE_ERROR = 1e-6, 1e-2, 0.1

#: float32 gains if it saves this share of float64's time or memory...
LEAST_GAIN = 0.1
#: ...and more than one run differs from the next.
LEAST_SECONDS_SAVED = 0.02
LEAST_BYTES_SAVED = 2e6
