"""The square in which the face network reads a face best, and how to find it."""

from typing import TYPE_CHECKING

import numpy as np

from ..base.geometry import unit
from ..model.face_keypoints import numbered
from .crops import Crop
from .protocol import Image

if TYPE_CHECKING:
    from .face import FaceNetwork

_CROP_PER_FACE = 1.5  # over the size of the box around the face's points, as the network was trained
_HOPELESS_PRESENCE = 0.001  # below it, a better crop would not help
_FITTING_CROP = 0.07  # of its side; a crop that is further than this from the one that the face asks for is cut again
_MOST_CROPS = 3
_EYE_CORNERS = numbered((263, 33))  # the outer ones: left, right


def read_face(network: "FaceNetwork", picture: Image, crop: Crop, least_presence: float) -> np.ndarray | None:
    """The points (POINTS, 3) of the face in or near this crop, read in a crop that fits it."""
    for _ in range(_MOST_CROPS):
        points, presence = network.read(picture, *crop)
        fitting = crop_around(points)
        if crop.misfit(fitting) < _FITTING_CROP or presence < _HOPELESS_PRESENCE:
            break
        crop = fitting
    return points if presence >= least_presence else None


def crop_around(points: np.ndarray) -> Crop:
    """The square for a face's `points` (POINTS, 3), with the eyes level."""
    pixels = points[:, :2].astype(float)
    left, right = pixels[_EYE_CORNERS]
    axes = level_axes(left - right)
    local = pixels @ axes.T
    centre = (local.min(0) + local.max(0)) / 2 @ axes
    return Crop(centre, _CROP_PER_FACE * np.ptp(local, axis=0).max() * axes[1])


def level_axes(leftwards: np.ndarray) -> np.ndarray:
    """(2, 2): that direction (2,) across a face, and the face's up."""
    x, y = unit(leftwards + [1e-6, 0])
    return np.array([[x, y], [y, -x]])
