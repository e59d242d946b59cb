"""A camera that stays in one place: how it has turned and zoomed between each picture and its key."""

from dataclasses import dataclass

import numpy as np

from ..base.geometry import nearest_rotation
from ..base.parallel import over_windows
from .consensus import quantiles, robust_weights, typical_errors

_ITERATIONS = 6
_AT_ONCE = 256  # pictures


@dataclass(frozen=True)
class Turns:
    rotations: np.ndarray  # (pictures, 3, 3) from the key's axes into the picture's
    zooms: np.ndarray  # (pictures,) the picture's focal length over the key's
    errors: np.ndarray  # (pictures, 2) pixels, as `typical_errors` gives them


def fit_turns(corners: np.ndarray, key_focals: np.ndarray | float, pixel: float, zooming: bool) -> Turns:
    """`corners` are as in `Scenery`, from the principal point. `key_focals` (pictures,) and `pixel` are in pixels."""
    count = len(corners)
    focals = np.broadcast_to(key_focals, count)
    turns = Turns(np.tile(np.eye(3), (count, 1, 1)), np.ones(count), np.zeros((count, 2)))
    shifted = np.flatnonzero(have_shifted(corners))

    def fitted(part: slice) -> Turns:
        rows = shifted[part]
        return _fitted(corners[rows], focals[rows, None], pixel, zooming)

    for part, found in over_windows(fitted, len(shifted), _AT_ONCE, 0):
        rows = shifted[part]
        turns.rotations[rows] = found.rotations
        turns.zooms[rows] = found.zooms
        turns.errors[rows] = found.errors
    return turns


def have_shifted(corners: np.ndarray) -> np.ndarray:
    """Flags (pictures,) for those in which any of the `corners` is not where it was in the key."""
    return (abs(corners[:, 1] - corners[:, 0]) > 0).any((1, 2))


def _fitted(corners: np.ndarray, focals: np.ndarray, pixel: float, zooming: bool) -> Turns:
    """Reweighted Procrustes. `focals` are (pictures, 1). Vectors are (pictures, axes, corners), which is quicker."""
    known = np.isfinite(corners[:, 0, :, 0])
    before, after = np.ascontiguousarray(np.nan_to_num(corners).transpose(1, 0, 3, 2)) / focals[..., None]
    shifts = after - before
    median_shift = np.stack([quantiles(shifts[:, axis], known, 0.5) for axis in range(2)], -1)
    errors = focals * _lengths(shifts - median_shift[..., None])
    key_rays = _rays(before)
    rays = _rays(after)
    zooms = np.ones(len(corners))
    for _ in range(_ITERATIONS):
        weights = robust_weights(errors, known, pixel)[:, None]
        rotations = nearest_rotation((weights * rays) @ key_rays.swapaxes(1, 2) + 1e-9 * np.eye(3))
        turned = rotations @ key_rays
        errors = focals * _lengths(rays - turned)
        if zooming:
            zooms = _magnification(turned[:, :2] / turned[:, 2:].clip(0.1), after, weights)
            rays = _rays(after / zooms[:, None, None])
    return Turns(rotations, zooms, typical_errors(errors, known))


def _rays(points: np.ndarray) -> np.ndarray:
    """Unit vectors (pictures, 3, corners) through `points` (pictures, 2, corners), which are in focal lengths."""
    rays = np.hstack([points, np.ones_like(points[:, :1])])
    return rays / _lengths(rays)[:, None]


def _lengths(vectors: np.ndarray) -> np.ndarray:
    """(pictures, corners) of `vectors` (pictures, axes, corners)."""
    return np.sqrt(np.einsum("pac,pac->pc", vectors, vectors))


def _magnification(before: np.ndarray, after: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(pictures,): how much wider the points (pictures, 2, corners) are spread after than before."""
    mean = (weights * before).sum(2, keepdims=True) / (weights.sum(2, keepdims=True) + 1e-12)
    weighted = weights * (before - mean)
    spread_before = np.einsum("pac,pac->p", weighted, before) + 1e-9
    spread_after = np.einsum("pac,pac->p", weighted, after) + 1e-9
    return (spread_after / spread_before).clip(0.5, 2)
