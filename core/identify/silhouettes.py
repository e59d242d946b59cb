"""Background subtraction, shadow suppression and morphology (section 2)."""

import cv2
import numpy as np

from ..model.clip import Clip
from ..tracking.optical_flow import background_motion
from .crops import SIDE, Crops

_DIFFERS = 9  # grey levels from the background
_DARKNESS = 4  # grey levels that are added before two are divided
_SHADE = 0.3, 0.95  # the least and most of the light that a shadow leaves
_SHADE_UNEVENNESS = 0.06  # as a share of that light, at most
_LARGEST_MOSAIC = 4000, 3 * SIDE  # pixels wide and high
_MIN_CLEAR = 2  # more pictures than this must show a pixel of the background
_CORNERS = np.array([[-1, SIDE, -1, SIDE], [-1, -1, SIDE, SIDE], [1, 1, 1, 1]])  # just outside a square, as columns
_SMALL = np.ones((3, 3), np.uint8)
_NEAR = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))


def silhouettes(crops: Crops, clip: Clip) -> np.ndarray:
    """(pictures, SIDE, SIDE) of 0 and 1. Where the background never shows, as on a treadmill, the outline decides."""
    outlines = (crops.outlines > 0.5).astype(np.uint8)
    widened = np.array([cv2.dilate(outline, _NEAR) for outline in outlines])
    backgrounds = _backgrounds(crops, 1 - widened, clip)
    masks = []
    for grey, (background, known), outline, near in zip(crops.greys.astype("f4"), backgrounds, outlines, widened):
        shadow = _is_shaded(grey, background) & (outline == 0)
        foreground = (abs(grey - background) > _DIFFERS) & ~shadow
        mask = near & np.where(known, foreground, outline)
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, _SMALL)
        mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _SMALL, iterations=2)
        masks.append(mask | cv2.erode(outline, _SMALL))  # clothes may have the background's grey
    return np.array(masks)


def _is_shaded(grey: np.ndarray, background: np.ndarray) -> np.ndarray:
    """(SIDE, SIDE): where a square is evenly darker than its background, so that the texture stays."""
    light = (grey + _DARKNESS) / (background + _DARKNESS)
    unevenness = cv2.blur(abs(light - cv2.blur(light, (5, 5))), (3, 3))
    return (unevenness < _SHADE_UNEVENNESS * light) & (light > _SHADE[0]) & (light < _SHADE[1])


def _backgrounds(crops: Crops, clear: np.ndarray, clip: Clip) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each square, the mean of what the others show there, and where that is known; both (SIDE, SIDE).

    `clear` (pictures, SIDE, SIDE) is 1 away from the walker.
    """
    to_mosaic, size = _mosaic(crops, clip)
    sums = np.zeros((*size[::-1], 2), "f4")  # of the weighted greys, and of the weights
    for grey, weight, affine in zip(crops.greys, clear.astype("f4"), to_mosaic):
        corners = affine @ _CORNERS
        left, top = np.floor(corners.min(1)).astype(int).clip(0)
        right, bottom = np.ceil(corners.max(1)).astype(int).clip(0)
        covered = sums[top : bottom + 1, left : right + 1]
        if covered.size:
            to_covered = affine - [[0, 0, left], [0, 0, top]]
            covered += cv2.warpAffine(np.dstack([grey * weight, weight]), to_covered, covered.shape[1::-1])
    backgrounds = []
    for affine in to_mosaic:
        own = cv2.warpAffine(sums, affine, (SIDE, SIDE), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        greys, weights = np.moveaxis(own, -1, 0)
        backgrounds.append((greys / (weights + 1e-3), weights > _MIN_CLEAR))
    return backgrounds


def _mosaic(crops: Crops, clip: Clip) -> tuple[np.ndarray, list[int]]:
    """Affine maps (pictures, 2, 3) from the squares into one picture that stands still, and its width and height."""
    rows, columns = crops.overviews.shape[1:]
    to_overview = np.diag([columns / clip.width, rows / clip.height, 1])
    to_first = np.eye(3)  # from an overview to the first one
    square_to_first = []
    for before, after, to_picture in zip([crops.overviews[0], *crops.overviews], crops.overviews, crops.to_picture):
        to_first = to_first @ np.linalg.inv(_homogeneous(background_motion(before, after)[0]))
        square_to_first.append(to_first @ to_overview @ _homogeneous(to_picture))
    middle = square_to_first[len(square_to_first) // 2]
    to_mosaic = (np.linalg.inv(middle) @ square_to_first)[:, :2]
    corners = to_mosaic @ np.array([[0, SIDE], [0, SIDE], [1, 1]])
    to_mosaic[..., 2] -= corners.min((0, 2))
    return to_mosaic, np.ptp(corners, axis=(0, 2)).clip(1, _LARGEST_MOSAIC).astype(int).tolist()


def _homogeneous(affine: np.ndarray) -> np.ndarray:
    """From (2, 3) to (3, 3)."""
    return np.r_[affine, [[0, 0, 1]]]
