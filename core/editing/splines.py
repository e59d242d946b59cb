"""Cubic Hermite splines, as Blender's Bezier keys are when each handle reaches a third of the way to the next key."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicHermiteSpline
from scipy.linalg import solveh_banded

from ..base.signals import change

# How firmly a key holds the curve's own value or slope, against 1 for each frame.
_LOOSE_WEIGHT = 1e-3
_FIXED_WEIGHT = 1e6
# Over one span from 0 to 1, the weights on the first key's value and slope, and on the second's.
_BASIS = CubicHermiteSpline([0, 1], np.eye(4)[::2], np.eye(4)[1::2])


@dataclass(frozen=True)
class Spline:
    frames: np.ndarray  # (keys,) from 0
    values: np.ndarray  # (keys, components)
    slopes: np.ndarray  # (keys, components) the change in a frame


def fit_spline(values: np.ndarray, keys: np.ndarray, cyclic: bool = False) -> Spline:
    """The spline with keys on these frames (keys,) that is nearest to `values` (frames, components) by least squares.

    The ends keep their values, and those of a cycle share one slope.
    """
    slopes = change(values)
    if len(keys) < 2:
        return Spline(keys, values[keys], slopes[keys])
    prior_weights = np.full((len(keys), 2), _LOOSE_WEIGHT)
    prior_weights[[0, -1], 0] = _FIXED_WEIGHT
    if cyclic:
        slopes[[0, -1]] = slopes[[0, -1]].mean(0)
        prior_weights[[0, -1], 1] = _FIXED_WEIGHT

    # The normal equations. The unknowns are each key's value and slope in turn, and a frame touches four of them.
    unknowns = prior_weights.size
    priors = np.stack([values[keys], slopes[keys]], 1)
    right_side = (prior_weights[..., None] * priors).reshape(unknowns, -1)
    bands = np.zeros((4, unknowns))
    bands[0] = prior_weights.ravel()
    spans, basis = _design(keys, len(values))
    for row in range(4):
        np.add.at(right_side, 2 * spans + row, basis[:, row, None] * values)
        for other in range(row, 4):
            bands[other - row] += np.bincount(2 * spans + row, basis[:, row] * basis[:, other], unknowns)
    solved = solveh_banded(bands, right_side, lower=True)
    return Spline(keys, solved[::2], solved[1::2])


def spline_values(spline: Spline, count: int) -> np.ndarray:
    """(count, components) on the first frames."""
    if len(spline.frames) < 2:
        return np.repeat(spline.values, count, 0)
    return CubicHermiteSpline(spline.frames, spline.values, spline.slopes)(np.arange(count))


def _design(keys: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each frame, the key before it (count,), and the weights (count, 4) on that key and the next."""
    frames = np.arange(count)
    spans = (np.searchsorted(keys, frames, "right") - 1).clip(max=len(keys) - 2)
    widths = np.diff(keys)[spans]
    basis = _BASIS((frames - keys[spans]) / widths)
    basis[:, 1::2] *= widths[:, None]
    return spans, basis
