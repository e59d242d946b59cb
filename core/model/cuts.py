"""Where the footage was edited."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

TIME_TOLERANCE = 1e-3  # seconds by which the times of one picture may differ


@dataclass(frozen=True)
class Cut:
    time: float  # of the first picture after it
    new_camera: bool  # else it only leaves out time, and the view stays

    def retimed(self, speed: float) -> "Cut":
        return Cut(self.time / speed, self.new_camera)


def shot_numbers(times: np.ndarray, cuts: Iterable[Cut]) -> np.ndarray:
    """The shot, from 0, in which each time lies."""
    return np.searchsorted([cut.time - TIME_TOLERANCE for cut in cuts], times)


def setups(cuts: Iterable[Cut]) -> list[tuple[float, float]]:
    """The start and stop of each stretch that one camera filmed."""
    edges = [-np.inf, *(cut.time - TIME_TOLERANCE for cut in cuts if cut.new_camera), np.inf]
    return list(zip(edges, edges[1:]))
