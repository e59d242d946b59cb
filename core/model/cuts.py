"""Where the footage was edited."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Cut:
    time: float  # of the first picture after it
    new_camera: bool  # else it only leaves out time, and the view stays


def shot_numbers(times: np.ndarray, cuts: Iterable[Cut]) -> np.ndarray:
    """The shot, from 0, in which each time lies."""
    return np.searchsorted([cut.time - 1e-3 for cut in cuts], times)


def setups(cuts: Iterable[Cut]) -> list[tuple[float, float]]:
    """The start and stop of each stretch that one camera filmed."""
    edges = [-np.inf, *(cut.time - 1e-3 for cut in cuts if cut.new_camera), np.inf]
    return list(zip(edges, edges[1:]))
