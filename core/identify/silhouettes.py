"""Background subtraction, shadow suppression and morphology (section 2)."""

import cv2
import numpy as np

from ..model.clip import Clip
from ..tracking.optical_flow import background_motion
from .crops import SIDE, Crops

_DIFFERS = 9  # grey levels
_SHADE, _SAME_TEXTURE = (0.3, 0.95), 0.06  # what a shadow leaves of the light, and how evenly
_LARGEST_MOSAIC = 4000  # pixels
_SMALL, _NEAR = np.ones((3, 3), np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
_INVERSE = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def silhouettes(views: Crops, clip: Clip) -> np.ndarray:
    """(views, SIDE, SIDE) of 0 and 1. Where the background never shows, as behind a treadmill, the outline decides."""
    rough = (views.outlines > 0.5).astype(np.uint8)
    near = np.array([cv2.dilate(mask, _NEAR) for mask in rough])
    found = []
    for grey, (background, known), inner, outer in zip(views.greys, _backgrounds(views, 1 - near, clip), rough, near):
        grey = grey.astype("f4")
        light = (grey + 4) / (background + 4)
        even = cv2.blur(abs(light - cv2.blur(light, (5, 5))), (3, 3)) < _SAME_TEXTURE * light
        shadow = even & (light > _SHADE[0]) & (light < _SHADE[1]) & (inner == 0)
        mask = outer & np.where(known, (abs(grey - background) > _DIFFERS) & ~shadow, inner)
        mask = cv2.morphologyEx(cv2.morphologyEx(mask, cv2.MORPH_OPEN, _SMALL), cv2.MORPH_CLOSE, _SMALL, iterations=2)
        found.append(mask | cv2.erode(inner, _SMALL))  # clothes may have the background's grey
    return np.array(found)


def _backgrounds(views: Crops, clear: np.ndarray, clip: Clip) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each square, the mean of what others show there while the walker is elsewhere, and where that is known."""
    shrink = np.diag([*views.overviews.shape[:0:-1] / clip.size, 1])
    to_first, to_mosaic = np.eye(3), []
    for before, after, to_picture in zip([views.overviews[0], *views.overviews], views.overviews, views.to_picture):
        to_first = to_first @ np.linalg.inv(_square(background_motion(before, after)[0]))
        to_mosaic.append(to_first @ shrink @ _square(to_picture))
    placed = (np.linalg.inv(to_mosaic[len(to_mosaic) // 2]) @ to_mosaic)[:, :2]
    corners = placed @ np.array([[0, SIDE], [0, SIDE], [1, 1]])
    placed[..., 2] -= corners.min((0, 2))
    size = np.ptp(corners, axis=(0, 2)).clip(1, (_LARGEST_MOSAIC, 3 * SIDE)).astype(int).tolist()
    sums = np.zeros((*size[::-1], 2), "f4")
    for grey, weight, place in zip(views.greys, clear.astype("f4"), placed):
        sums += cv2.warpAffine(np.dstack([grey * weight, weight]), place, size)
    seen = (cv2.warpAffine(sums, place, (SIDE, SIDE), flags=_INVERSE) for place in placed)
    return [(both[..., 0] / (both[..., 1] + 1e-3), both[..., 1] > 2) for both in seen]


def _square(affine: np.ndarray) -> np.ndarray:
    return np.r_[affine, [[0, 0, 1]]]
