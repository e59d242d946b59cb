"""A camera that stays in one place: how it has turned and zoomed between each picture and its key."""

from dataclasses import dataclass

import numpy as np

from ..base.geometry import nearest_rotation, unit
from .consensus import quantiles, robust_weights, typical_errors

_ITERATIONS = 6


@dataclass(frozen=True)
class Turns:
    rotations: np.ndarray  # (pictures, 3, 3) from the key's axes into the picture's
    zooms: np.ndarray  # (pictures,) the picture's focal length over the key's
    errors: np.ndarray  # (pictures, 2) pixels, as `typical_errors` gives them


def fit_turns(corners: np.ndarray, key_focals: np.ndarray | float, pixel: float, zooming: bool) -> Turns:
    """`corners` are as in `Scenery`, from the principal point. `key_focals` (pictures,) and `pixel` are in pixels."""
    known = np.isfinite(corners[:, 0, :, 0])
    focals = np.reshape(key_focals, (-1, 1, 1))
    before, after = (np.nan_to_num(corners) / focals[..., None]).swapaxes(0, 1)
    shifts = after - before
    median_shift = np.stack([quantiles(shifts[..., axis], known, 0.5) for axis in range(2)], -1)
    errors = focals[..., 0] * np.linalg.norm(shifts - median_shift[:, None], axis=-1)
    key_rays = unit(homogeneous(before))
    zooms = np.ones(len(corners))
    for _ in range(_ITERATIONS):
        weights = robust_weights(errors, known, pixel)[..., None]
        rays = unit(homogeneous(after / zooms[:, None, None]))
        rotations = nearest_rotation((weights * rays).swapaxes(1, 2) @ key_rays + 1e-9 * np.eye(3))
        turned = key_rays @ rotations.swapaxes(1, 2)
        errors = focals[..., 0] * np.linalg.norm(rays - turned, axis=-1)
        if zooming:
            zooms = _magnification(turned[..., :2] / turned[..., 2:].clip(0.1), after, weights)
    return Turns(rotations, zooms, typical_errors(errors, known))


def homogeneous(points: np.ndarray) -> np.ndarray:
    """(..., 3) from (..., 2)."""
    return np.concatenate([points, np.ones_like(points[..., :1])], -1)


def _magnification(before: np.ndarray, after: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(pictures,): how much wider the points (pictures, corners, 2) are spread after than before."""
    mean = (weights * before).sum(1, keepdims=True) / (weights.sum(1, keepdims=True) + 1e-12)
    weighted = weights * (before - mean)
    return (((weighted * after).sum((1, 2)) + 1e-9) / ((weighted * before).sum((1, 2)) + 1e-9)).clip(0.5, 2)
