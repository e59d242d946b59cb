"""What the hand network saw."""

from dataclasses import dataclass

import numpy as np

POINTS = 21  # the wrist, then four along each finger from the thumb's root to the little finger's tip


@dataclass(frozen=True)
class Hands:
    """The second axis is the side: left, then right."""

    times: np.ndarray  # (pictures,)
    points: np.ndarray  # (pictures, 2, POINTS, 3) pixels, and the depth behind the wrist in pixels
    sureness: np.ndarray  # (pictures, 2) from 0 to 1; 0 where a hand was not read
