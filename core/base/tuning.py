"""Settings for a process that is ours alone, to be made before its imports."""

import ctypes
import gc
import os
import platform
import sys

_MALLOPT = {-1: 200_000_000, -3: 33_000_000, -8: 1}  # M_TRIM_THRESHOLD, M_MMAP_THRESHOLD and M_ARENA_MAX


def tune_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # we share work among threads ourselves
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    sys.setswitchinterval(2e-4)  # a thread that comes back from a network must not wait long for one that imports
    gc.set_threshold(100_000)
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":  # else each picture gets fresh pages to fault in
        for option, value in _MALLOPT.items():
            ctypes.CDLL(None).mallopt(option, value)
