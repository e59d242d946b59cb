"""One pass of one walker, as numbers that show only shape and motion."""

from dataclasses import dataclass

import numpy as np

EXTRACTOR = 1  # rises when the numbers of a walk change their meaning
ROWS = 40


@dataclass(frozen=True)
class WalkSample:
    """In the walker's heights, as if they went to the right on a treadmill: x ahead of the trunk, y over the floor."""

    extractor: int
    side_on: bool  # else it is seen from ahead or behind
    period: float  # seconds for two steps
    phases: np.ndarray  # (views,) in cycles, counting on; whole and half ones fall where the feet are furthest apart
    curves: np.ndarray  # (curves, LENGTH, 2) of points on the walker, through one cycle
    joints: np.ndarray  # (views, landmarks, 2)
    edges: np.ndarray  # (views, ROWS, 3) from the floor up: the outline's back and front, and how much of it is filled
    velocities: np.ndarray  # (views - 1, ROWS, 2, 2) of the back and the front half of each of those bands, a second
    skeleton: np.ndarray  # (views, points, 3) the captured joints from the hips, facing -Y
