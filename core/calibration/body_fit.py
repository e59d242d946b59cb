"""The way up and the focal length by a person's motion alone, and how firmly that tells them.

Three cues meet: the way up that the lift sees in the body; planted feet, which share a floor; and the body's travel,
which must match its change of size.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..base.geometry import unit
from .body_cues import BodyCues

_UP_SIGMA = np.radians(5)
_CAMERA_HEIGHT = 0.8  # over the floor, in body heights
_CAMERA_HEIGHT_SIGMA = 0.4
_MOST_STRIDES = 12  # more add no certainty, as errors repeat
_OVERLAP = 2  # strides overlap, and a foot has two soles: this many count as one
_OUTLIER = 6  # the squared residual whose weight is a quarter
_ITERATIONS = 6
_LONGEST_STEP = 0.3
_NUDGE = 1e-5  # for slopes by finite differences
_TAILS = 4  # of the way up, as Student's degrees of freedom: a lift that is wrong is so throughout


@dataclass(frozen=True)
class BodyFit:
    """Of three parameters: x and y of the way up when its z is 1, and the logarithm of the zoom."""

    mean: np.ndarray  # (3,)
    covariance: np.ndarray  # (3, 3)

    def scores(self, parameters: np.ndarray) -> np.ndarray:
        """(...): the logarithm of the density at `parameters` (..., 3), less a constant."""
        offsets = parameters - self.mean
        squares = np.einsum("...i,...i", offsets @ np.linalg.inv(self.covariance), offsets)
        of_the_zoom = offsets[..., 2] ** 2 / self.covariance[2, 2]
        return -of_the_zoom / 2 - (_TAILS + 2) / 2 * np.log1p((squares - of_the_zoom) / _TAILS)


class _Cues(NamedTuple):
    """Residuals (n, dimensions), each divided by its standard deviation, or their weights (n,)."""

    body_up: np.ndarray
    priors: np.ndarray
    footprints: np.ndarray
    strides: np.ndarray


def fit_body(body: BodyCues, focal_sigma: float, in_one_place: bool) -> BodyFit:
    """`focal_sigma` is the prior one of the zoom's logarithm. Footprints and strides need a camera `in_one_place`."""
    at_zoom = lru_cache(2)(body.reprojected)  # of the nudges in a step, only one changes the zoom

    def residuals(unknowns: np.ndarray) -> _Cues:
        """The unknowns are the three parameters, and the floor's height over the camera."""
        up = way_up(unknowns)
        log_zoom, floor = unknowns[2:]
        reprojected = at_zoom(np.exp(log_zoom))
        return _Cues(
            body_up=(reprojected.up - up)[None] / _UP_SIGMA,
            priors=np.array([[log_zoom / focal_sigma, (floor + _CAMERA_HEIGHT) / _CAMERA_HEIGHT_SIGMA]]),
            footprints=reprojected.floor_residuals(up, floor),
            strides=reprojected.stride_residuals,
        )

    def weights(current: _Cues) -> _Cues:
        footprints = body.on_level_ground * _inliers(current.footprints) / _OVERLAP
        return _Cues(
            body_up=np.ones(1),
            priors=np.ones(1),
            footprints=_at_most(footprints, body.independent_footprints if in_one_place else 0),
            strides=_at_most(_inliers(current.strides) / _OVERLAP, _MOST_STRIDES if in_one_place else 0),
        )

    first = at_zoom(1.0)
    floor = np.median(first.footprints @ first.up) if len(first.footprints) else -_CAMERA_HEIGHT
    unknowns = np.array([*first.up[:2] / max(first.up[2], 0.3), 0, floor])
    for _ in range(_ITERATIONS):  # Gauss-Newton, reweighted at each step
        current = residuals(unknowns)
        current_weights = weights(current)
        here = _stacked(current, current_weights)
        nudged = [_stacked(residuals(unknowns + nudge), current_weights) for nudge in _NUDGE * np.eye(len(unknowns))]
        jacobian = (np.array(nudged) - here).T / _NUDGE
        covariance = np.linalg.inv(jacobian.T @ jacobian)
        unknowns -= (covariance @ jacobian.T @ here).clip(-_LONGEST_STEP, _LONGEST_STEP)
    return BodyFit(unknowns[:3], covariance[:3, :3])


def way_up(parameters: np.ndarray) -> np.ndarray:
    """Unit vectors (..., 3) from `parameters` (..., 2 or more) as in `BodyFit`."""
    return unit(np.concatenate([parameters[..., :2], np.ones_like(parameters[..., :1])], -1))


def _stacked(residuals: _Cues, weights: _Cues) -> np.ndarray:
    return np.concatenate([(cue * np.sqrt(weight)[:, None]).ravel() for cue, weight in zip(residuals, weights)])


def _inliers(residuals: np.ndarray) -> np.ndarray:
    """Geman-McClure weights (n,) of `residuals` (n, dimensions)."""
    return (1 + (residuals**2).sum(1) / _OUTLIER) ** -2


def _at_most(weights: np.ndarray, total: float) -> np.ndarray:
    return weights * total / max(weights.sum(), total, 1e-12)
