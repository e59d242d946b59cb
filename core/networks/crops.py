"""The squares that the networks look at."""

from math import dist, hypot
from typing import NamedTuple

import cv2
import numpy as np

from .protocol import Image

_MIDDLE = np.s_[40:-40:8, 64:-64:8]  # a sparse grid over the part of a crop that the subject fills
_HIGHLIGHTS = 0.95  # the quantile of that part's levels
_HIGHLIGHT_LEVEL = 200  # to which it is raised
_MOST_GAIN = 3


class Crop(NamedTuple):
    centre: np.ndarray  # (2,) pixels
    upward: np.ndarray  # (2,) its edge

    def misfit(self, wanted: "Crop") -> float:
        """How far its centre or its edge is from the other's, as a share of its side."""
        return max(dist(self.centre, wanted.centre), dist(self.upward, wanted.upward)) / hypot(*self.upward)


def cut_square(
    picture: Image, centre: np.ndarray, upward: np.ndarray, side: int, black_outside: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The square (side, side, 3) with this `centre` (2,) and `upward` edge (2,), and its affine map (2, 3) to pixels.

    The map's coordinates start at the square's corner, not at the middle of its first pixel.
    """
    axes = np.array([[-upward[1], -upward[0]], [upward[0], -upward[1]]]) / side
    to_picture = np.column_stack([axes, centre - axes @ [side / 2, side / 2]])
    return picture.square(to_picture, side, black_outside), to_picture


def brightened(crop: np.ndarray) -> np.ndarray:
    """A `crop` (side, side, 3) with a dark subject made lighter, as the networks see less in the dark."""
    levels = np.sort(crop[_MIDDLE], axis=None, kind="stable")
    highlights = int(levels[int(_HIGHLIGHTS * len(levels))])
    gain = np.clip(_HIGHLIGHT_LEVEL / (highlights + 1), 1, _MOST_GAIN)
    return cv2.convertScaleAbs(crop, alpha=float(gain))


def apply(affine: np.ndarray, points: np.ndarray) -> np.ndarray:
    """`points` (..., 2) through an `affine` map (2, 3)."""
    return points @ affine[:, :2].T + affine[:, 2]
