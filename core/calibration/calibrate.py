"""Which way is up, and how long the lens is, from a person's motion and the scenery's edges.

Four cues meet: the way up that the lift sees in the body; planted feet, which share a floor; the body's travel,
which must match its change of size; and the edges.
"""

from typing import NamedTuple

import numpy as np

from ..base.geometry import unit
from ..model.camera import Camera
from ..model.evidence import Evidence
from ..model.scenery import Scenery
from .body_cues import BodyCues
from .edges import EDGE_SIGMA, Edges

_UP_SIGMA = np.radians(4)
_MOST_STRIDES = 12  # more add no certainty, as errors repeat
_MOST_EDGES = 20
_OVERLAP = 2  # strides overlap, and a foot has two soles: this many count as one
_OUTLIER = 6  # the squared residual whose weight is a quarter
_ITERATIONS = 8
_LONGEST_STEP = 0.3
_NUDGE = 1e-5  # for slopes by finite differences


class _Cues(NamedTuple):
    """Residuals (n, dimensions), each divided by its standard deviation, or their weights (n,)."""

    body_up: np.ndarray
    focal: np.ndarray
    footprints: np.ndarray
    strides: np.ndarray
    edges: np.ndarray


def calibrate(
    evidence: Evidence, camera: Camera, fps: float, scenery: Scenery, focal_sigma: float, in_one_place: bool
) -> tuple[np.ndarray, float]:
    """The way up (3,) in the axes of `camera`'s world, and the factor on its focal length.

    `focal_sigma` is the prior sigma of that factor's logarithm. Footprints and strides need a camera `in_one_place`.
    """
    body = BodyCues(evidence, camera, fps)
    edges = Edges(scenery, camera, fps)
    first_up = edges.upright_near(body.reprojected(1).up, _UP_SIGMA)
    first_log_zoom, focal_sigma = edges.log_zoom(first_up, focal_sigma)

    def residuals(unknowns: np.ndarray) -> _Cues:
        up, zoom, floor = _unpacked(unknowns)
        reprojected = body.reprojected(zoom)
        return _Cues(
            body_up=(reprojected.up - up)[None] / _UP_SIGMA,
            focal=np.array([[np.log(zoom) - first_log_zoom]]) / focal_sigma,
            footprints=reprojected.floor_residuals(up, floor),
            strides=reprojected.stride_residuals,
            edges=edges.lean(up, zoom)[:, None] / EDGE_SIGMA,
        )

    def weights(current: _Cues) -> _Cues:
        footprints = body.on_level_ground * _inliers(current.footprints) / _OVERLAP
        return _Cues(
            body_up=np.ones(1),
            focal=np.ones(1),
            footprints=_at_most(footprints, body.independent_footprints if in_one_place else 0),
            strides=_at_most(_inliers(current.strides) / _OVERLAP, _MOST_STRIDES if in_one_place else 0),
            edges=_at_most(edges.weights * _inliers(current.edges), _MOST_EDGES),
        )

    slopes = first_up[:2] * [1, np.exp(first_log_zoom)] / max(first_up[2], 0.3)
    heights = body.reprojected(np.exp(first_log_zoom)).footprints @ unit(np.append(slopes, 1))
    unknowns = np.array([*slopes, first_log_zoom, np.median(heights) if len(heights) else 0])
    for _ in range(_ITERATIONS):  # Gauss-Newton, reweighted at each step
        current = residuals(unknowns)
        current_weights = weights(current)
        here = _stacked(current, current_weights)
        nudged = [_stacked(residuals(unknowns + nudge), current_weights) for nudge in _NUDGE * np.eye(len(unknowns))]
        jacobian = (np.array(nudged) - here).T / _NUDGE
        unknowns -= np.linalg.lstsq(jacobian, here, rcond=None)[0].clip(-_LONGEST_STEP, _LONGEST_STEP)
    return _unpacked(unknowns)[:2]


def _unpacked(unknowns: np.ndarray) -> tuple[np.ndarray, float, float]:
    """The way up, the zoom and the floor's height, from the way up's two slopes, the zoom's logarithm and that."""
    return unit(np.append(unknowns[:2], 1)), float(np.exp(unknowns[2])), float(unknowns[3])


def _stacked(residuals: _Cues, weights: _Cues) -> np.ndarray:
    return np.concatenate([(cue * np.sqrt(weight)[:, None]).ravel() for cue, weight in zip(residuals, weights)])


def _inliers(residuals: np.ndarray) -> np.ndarray:
    """Geman-McClure weights (n,) of `residuals` (n, dimensions)."""
    return (1 + (residuals**2).sum(1) / _OUTLIER) ** -2


def _at_most(weights: np.ndarray, total: float) -> np.ndarray:
    return weights * total / max(weights.sum(), total, 1e-12)
