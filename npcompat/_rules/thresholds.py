"""How many terms NumPy can add in float32 without drift. Longer sums are made in double."""

#: BLAS spreads a sum over several lanes or blocks.
LONG_SUM = 2048
#: The loops of `einsum` add one term at a time.
LONG_EINSUM = 256
#: So does `add.at`.
MANY_UPDATES = 64
