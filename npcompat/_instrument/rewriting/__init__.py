"""From source to instrumented code. A start from the cache imports none of this."""
