"""One pass of one walker, as numbers that show only shape and motion."""

from dataclasses import dataclass

import numpy as np

EXTRACTOR = 1  # rises when the numbers of a walk change their meaning
LENGTH = 32  # points of a curve
ROWS = 40  # level bands in a body height


@dataclass(frozen=True)
class WalkSample:
    """In the walker's heights, as if they went to the right on a treadmill: x ahead of the trunk, y over the floor."""

    extractor: int
    side_on: bool  # else it is seen from ahead or behind
    period: float  # seconds for two steps
    phases: np.ndarray  # (pictures,) in cycles, counting on; the feet are furthest apart at whole and half ones
    curves: np.ndarray  # (curves, LENGTH, 2) of points on the walker, through one cycle
    joints: np.ndarray  # (pictures, landmarks, 2)
    edges: np.ndarray  # (pictures, ROWS, 3) from the floor up: the outline's back and front, and its filled length
    velocities: np.ndarray  # (pictures - 1, ROWS, 2, 2) a second, of each band's back and front half
    skeleton: np.ndarray  # (pictures, points, 3) the captured joints from the hips, facing -Y
