"""Optional fast paths: without them only speed and memory change."""
