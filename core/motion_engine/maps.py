"""Dense maps of where each joint may be, from sparse features (section 4.4)."""

from dataclasses import dataclass

import numpy as np

from ..model.evidence import RATE
from ..model.gait_model import at_phase
from .likelihood import Lifted, along_tracks, motion_costs
from .scene import Course, FeatureView

REACH = 0.04  # sigma of eq. 4.12, in body heights
FLAT = 3  # the cost, over the best feature's, at which a map levels off
_NEAREST = 8  # features that count for a joint
_OWN_VARIATION = 0.3  # the share of the model's variance that is left once the walker's style is known


@dataclass(frozen=True)
class Clues:
    """For each step and joint, the features that may ride on it."""

    offsets: np.ndarray  # (steps, joints, n, 2) from where the joint is expected
    costs: np.ndarray  # (steps, joints, n) of their motion, for that joint


def gather_clues(sight: FeatureView, course: Course, lifted: Lifted, places: np.ndarray, expected: np.ndarray) -> Clues:
    """The features' `places` (steps, slots, 2) and the joints' `expected` ones (steps, joints, 2) share any plane."""
    velocities = RATE * np.diff(course.own_joints(), axis=0)[..., 1:]
    covariances = _OWN_VARIATION * at_phase(course.model.motion_covariances, course.phases[:-1])
    costs = along_tracks(motion_costs(lifted.shifts, lifted.noise, velocities, covariances), sight.continued)
    costs = (costs + np.float32(1e4) * (sight.weights == 0)[..., None]).swapaxes(1, 2)
    offsets = places[:, None] - expected[:, :, None].astype("f4")
    ranks = costs + (offsets[..., 0] ** 2 + offsets[..., 1] ** 2) / (8 * REACH**2)
    best = np.argpartition(ranks, _NEAREST, axis=-1)[..., :_NEAREST]
    return Clues(np.take_along_axis(offsets, best[..., None], 2), np.take_along_axis(costs, best, 2))


def distance_transform(clues: Clues, cells: np.ndarray) -> np.ndarray:
    """Eq. 4.12: the cost (steps, joints, cells) of a joint at each cell (steps, cells, 2), from where it is expected.

    Far from every feature the map is flat, so a limb without features stays where it is expected.
    """
    offsets, cells = clues.offsets / np.float32(REACH), cells.astype("f4") / np.float32(REACH)
    factors = np.concatenate([-offsets, (clues.costs + (offsets**2).sum(-1) / 2)[..., None]], -1)
    terms = np.concatenate([cells, np.ones_like(cells[..., :1])], -1).swapaxes(1, 2)
    costs = (factors @ terms[:, None]).min(2) + (cells**2).sum(-1)[:, None] / 2
    return np.minimum(costs, clues.costs.min(-1, keepdims=True) + FLAT)
