"""Sharing work among the cores, where each frame's is independent of the others'."""

from collections.abc import Callable
from typing import TypeVar

from ..base.parallel import over_windows

Result = TypeVar("Result")

_MOST_FRAMES = 1000  # of a part: few enough for its arrays to stay in the cache, and enough for NumPy to free the GIL


def in_parts(work: Callable[[slice], Result], count: int) -> list[Result]:
    """The work on each part of `count` frames, in their order."""
    return [result for _, result in over_windows(work, count, _MOST_FRAMES, margin=0)]
