"""Dense maps of where each joint may be, from sparse features (section 4.4)."""

from dataclasses import dataclass

import numpy as np

from ..model.evidence import RATE
from ..model.gait_model import at_phase
from .likelihood import PlanarFeatures, along_tracks, motion_costs
from .scene import FeatureView, GaitFit

DISTANCE_SIGMA = 0.04  # of eq. 4.12, in body heights
MAX_EXTRA_COST = 3  # over the best feature's, at which a map levels off
_CANDIDATES = 8  # features that count for a joint
_RANKING_SIGMA = 2 * DISTANCE_SIGMA  # wider, as the joint may not be where it is expected
_REMAINING_VARIANCE = 0.3  # the share of the model's that is left once the walker's style is known
_EMPTY_SLOT_COST = np.float32(1e4)


@dataclass(frozen=True)
class Candidates:
    """For each step and joint, the features that may ride on it."""

    offsets: np.ndarray  # (steps, joints, n, 2) from where the joint is expected
    costs: np.ndarray  # (steps, joints, n) of their motion, for that joint


def find_candidates(
    view: FeatureView, fit: GaitFit, planar: PlanarFeatures, positions: np.ndarray, expected: np.ndarray
) -> Candidates:
    """The features' `positions` (steps, slots, 2) and the joints' `expected` ones (steps, joints, 2) share a plane."""
    velocities = RATE * np.diff(fit.own_joints(), axis=0)[..., 1:]
    covariances = _REMAINING_VARIANCE * at_phase(fit.model.motion_covariances, fit.phases[:-1])
    costs = along_tracks(motion_costs(planar.shifts, planar.shift_covariances, velocities, covariances), view.continued)
    costs[view.weights == 0] += _EMPTY_SLOT_COST
    costs = costs.swapaxes(1, 2)
    offsets = positions[:, None] - expected[:, :, None].astype("f4")
    ranks = costs + (offsets[..., 0] ** 2 + offsets[..., 1] ** 2) / (2 * _RANKING_SIGMA**2)
    best = np.argpartition(ranks, _CANDIDATES, axis=-1)[..., :_CANDIDATES]
    return Candidates(np.take_along_axis(offsets, best[..., None], 2), np.take_along_axis(costs, best, 2))


def distance_transform(candidates: Candidates, cells: np.ndarray) -> np.ndarray:
    """Eq. 4.12: the cost (steps, joints, cells) of a joint at each cell (steps, cells, 2), from where it is expected.

    Far from every feature the map is flat, so a limb without features stays where it is expected.
    """
    offsets = candidates.offsets / np.float32(DISTANCE_SIGMA)
    cells = cells.astype("f4") / np.float32(DISTANCE_SIGMA)
    # cost + |cell - offset|^2 / 2, multiplied out. The cell's own square is the same for all features.
    constants = candidates.costs + (offsets**2).sum(-1) / 2
    coefficients = np.concatenate([-offsets, constants[..., None]], -1)
    homogeneous_cells = np.concatenate([cells, np.ones_like(cells[..., :1])], -1).swapaxes(1, 2)
    costs = (coefficients @ homogeneous_cells[:, None]).min(2) + (cells**2).sum(-1)[:, None] / 2
    return np.minimum(costs, candidates.costs.min(-1, keepdims=True) + MAX_EXTRA_COST)
