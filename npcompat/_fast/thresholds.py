"""Every size at which a fast path starts or changes its method. Sizes count elements."""

#: A few double tiles of this size fit in a second-level cache.
TILE = 1 << 15
#: Up to here, one plain NumPy call is faster than any fast path.
SMALL = 1 << 14
#: Up to here, a whole double temporary still fits the cache, and costs less than tiles do.
LARGE = 4 * TILE
#: BLAS adds up this many terms without drift, in several lanes or blocks.
LONG_SUM = 2048
