"""What the hand network saw."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.geometry import flipped_pixels

POINTS = 21  # the wrist, then four along each finger from the thumb's root to the little finger's tip


@dataclass(frozen=True)
class HandKeypoints:
    """The second axis is the side: left, then right."""

    times: np.ndarray  # (pictures,)
    points: np.ndarray  # (pictures, 2, POINTS, 3) pixels, and the depth behind the wrist in pixels
    scores: np.ndarray  # (pictures, 2) from 0 to 1, that it is this hand; 0 where a hand was not read

    def during(self, start: float, stop: float) -> "HandKeypoints":
        rows = slice(*np.searchsorted(self.times, [start, stop]))
        return HandKeypoints(self.times[rows], self.points[rows], self.scores[rows])

    def retimed(self, speed: float) -> "HandKeypoints":
        return replace(self, times=self.times / speed)

    def mirrored(self, width: int) -> "HandKeypoints":
        return HandKeypoints(self.times, flipped_pixels(self.points[:, ::-1], width), self.scores[:, ::-1])
