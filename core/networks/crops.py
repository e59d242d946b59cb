"""The squares that the networks look at."""

import cv2
import numpy as np


def cut_square(
    picture: np.ndarray, centre: np.ndarray, upward: np.ndarray, side: int, border: int
) -> tuple[np.ndarray, np.ndarray]:
    """The square whose height is the vector `upward`, and the affine map from its edge-based coordinates to pixels."""
    axes = np.array([[-upward[1], -upward[0]], [upward[0], -upward[1]]]) / side
    to_picture = np.c_[axes, centre - axes @ [side / 2, side / 2]]
    fine = 2 if np.hypot(*upward) > 4 * side else 1  # large squares would alias
    sampling = np.c_[axes / fine, to_picture[:, 2] + axes @ [0.5, 0.5] / fine]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    square = cv2.warpAffine(picture, sampling, (side * fine, side * fine), flags=flags, borderMode=border)
    return cv2.resize(square, (side, side), interpolation=cv2.INTER_AREA) if fine > 1 else square, to_picture


def brightened(crop: np.ndarray) -> np.ndarray:
    """The network sees less in the dark."""
    middle = np.sort(crop[40:-40:8, 64:-64:8], None, "stable")
    highlights = int(middle[int(0.95 * len(middle))])
    return cv2.convertScaleAbs(crop, alpha=float(np.clip(200 / (highlights + 1), 1, 3)))


def apply(affine: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ affine[:, :2].T + affine[:, 2]
