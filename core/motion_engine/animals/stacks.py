"""Working through stacks of pictures one picture at a time, which fits the cache and lets threads share them."""

from collections.abc import Callable, Sequence

import numpy as np

from ...base.parallel import over_windows

_BATCH = 24  # pictures that a thread takes at once, at most


def per_picture(work: Callable[..., np.ndarray], *stacks: np.ndarray | Sequence) -> np.ndarray:
    """(pictures, ...): the results of the work, which is given a picture's entry in each of the stacks."""
    first = work(*(stack[0] for stack in stacks))
    results = np.empty((len(stacks[0]), *first.shape), first.dtype)
    results[0] = first

    def fill(batch: slice) -> None:
        for index in range(1, len(results))[batch]:
            results[index] = work(*(stack[index] for stack in stacks))

    over_windows(fill, len(results) - 1, _BATCH, margin=0)
    return results
