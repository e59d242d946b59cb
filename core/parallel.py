"""Sharing work along time among threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np

Result = TypeVar("Result")
_MOST_THREADS = 4  # each holds a window's matrices


def over_windows(work: Callable[[slice], Result], count: int, longest: int, margin: int) -> list[tuple[slice, Result]]:
    """Cut `count` samples into equal parts, and do the work on each part and its margins. Gives the bare parts too.

    The cuts do not depend on the machine. Their number suits two threads.
    """
    parts = 2 * -(-count // (2 * longest)) if count > longest else 1
    bare = [slice(*ends) for ends in pairwise(np.linspace(0, count, parts + 1).astype(int).tolist())]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(
            zip(bare, pool.map(work, (slice(max(part.start - margin, 0), part.stop + margin) for part in bare)))
        )
