"""Boxes around people. A box is its top left and bottom right corner (2, 2), in pixels."""

import numpy as np

from ..networks.protocol import focus_radius

_HALF_LENGTH = 0.7  # of the focus's radius, along the body
_HALF_WIDTH = 0.25  # of that radius, added all round


def box_around(focus: np.ndarray, margin: float = 0.1) -> np.ndarray:
    """Around the person at a `focus` (2, 2), from head to foot. The margin is a share of their height."""
    along = abs(focus[1] - focus[0]) * (_HALF_LENGTH + margin)
    all_round = (_HALF_WIDTH + 2 * margin) * focus_radius(focus)
    return focus[0] + np.outer([-1, 1], along + all_round)


def bounds(pixels: np.ndarray, margin: float = 0) -> np.ndarray:
    """Around `pixels` (points, 2), with a margin in pixels."""
    return np.array([pixels.min(0) - margin, pixels.max(0) + margin])


def overlap(box: np.ndarray, other: np.ndarray) -> float:
    """The share of the first that the second covers."""
    shared = (np.minimum(box[1], other[1]) - np.maximum(box[0], other[0])).clip(0)
    return float(shared.prod() / ((box[1] - box[0]).prod() + 1e-9))


def within(overview: np.ndarray, box: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The part of an `overview` (rows, columns) that shows a box in a picture of this width and height."""
    (left, top), (right, bottom) = (box * overview.shape[1] / size[0]).clip(0).astype(int)
    return overview[top : bottom + 1, left : right + 1]
