"""Keeping freed memory for the next temporary array. Only `npcompat run` asks for this.

glibc hands large blocks back to the system when they are freed, so each new temporary starts
with a page fault for every 4 kB. That can be half of a program's time.
"""

import ctypes
import os
import sys

# Parameters of `mallopt`, from glibc's malloc.h.
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
#: Larger blocks still go straight back to the system. glibc allows no more.
_LARGEST_BLOCK = 32 << 20
#: The most free memory that stays at the top of the heap.
_MOST_KEPT = 256 << 20
_USERS_SETTINGS = ("MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_", "MALLOC_TOP_PAD_")


def keep_freed_memory() -> None:
    """Raise glibc's thresholds for this process, unless the user has set the allocator up."""
    is_set = any(name in os.environ for name in _USERS_SETTINGS)
    if sys.platform != "linux" or is_set or "glibc.malloc" in os.environ.get("GLIBC_TUNABLES", ""):
        return
    library = ctypes.CDLL(None)
    if hasattr(library, "gnu_get_libc_version") and library.mallopt(
        _MMAP_THRESHOLD, _LARGEST_BLOCK
    ):
        library.mallopt(_TRIM_THRESHOLD, _MOST_KEPT)
