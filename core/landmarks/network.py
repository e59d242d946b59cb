"""The seam between tracking and whichever network looks at the pictures.

A *focus* says where a person is, as two pixels (2, 2): the middle of the hips, and a point beyond the head on a
circle that holds the whole body.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..humanoid import SIDES

_PAIRED = ("Eye", "Ear", "Arm", "ForeArm", "Hand", "Pinky", "Index", "UpLeg", "Leg", "Foot", "Heel", "Toe")
NAMES = ("Nose", *(side + name for name in _PAIRED for side in SIDES))


@dataclass(frozen=True)
class Reading:
    """What the network made of one person in one picture."""

    presence: float  # 0 to 1: that there is a person at all
    focus: np.ndarray  # (2, 2) where it would rather have looked
    pixels: np.ndarray  # (NAMES, 2)
    cues: np.ndarray  # (NAMES, 3): visibility and sharpness from 0 to 1, and depth behind the hips in metres

    def sharpness(self, picture: np.ndarray, least_inside: float) -> float:
        """The mean over the points inside the picture; 0 if no more than that share of them is."""
        inside = ((self.pixels >= 0) & (self.pixels < picture.shape[1::-1])).all(1)
        return float(self.cues[inside, 1].mean()) if inside.mean() > least_inside else 0


class PoseNetwork(Protocol):
    """Pictures are RGB bytes (height, width, 3). Two threads may call at once."""

    def detect(self, picture: np.ndarray, centre: np.ndarray, size: float) -> list[np.ndarray]:
        """The focus of each person who fills a good part of this square."""
        ...

    def read(self, picture: np.ndarray, focus: np.ndarray) -> Reading: ...
