"""Settings for a process that is ours alone, to be made before it imports NumPy or OpenCV."""

import ctypes
import gc
import os
import platform
import sys

_SWITCH_INTERVAL = 2e-4  # seconds; a thread that comes back from a network must not wait long for one that imports
_COLLECT_EVERY = 100_000  # new objects; imports make many, and next to no garbage

# The options of glibc's mallopt(3).
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_KEPT_FREE = 200_000_000  # bytes of freed memory that stay with the process
_LARGEST_REUSED = 33_000_000  # bytes; a larger block goes back to the system when it is freed


def tune_process() -> None:
    # Footfall shares work among threads itself.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    sys.setswitchinterval(_SWITCH_INTERVAL)
    gc.set_threshold(_COLLECT_EVERY)
    if _has_glibc():
        _reuse_freed_memory()


def release_freed_memory() -> None:
    """glibc keeps what each thread has freed for that thread, so the pictures' memory would not serve the solve."""
    if _has_glibc():
        ctypes.CDLL(None).malloc_trim(0)


def _has_glibc() -> bool:
    return sys.platform == "linux" and platform.libc_ver()[0] == "glibc"


def _reuse_freed_memory() -> None:
    """By default glibc maps fresh pages for each picture, and the first touch of each page costs a fault."""
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_TRIM_THRESHOLD, _KEPT_FREE)
    mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED)
