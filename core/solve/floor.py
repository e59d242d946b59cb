"""What planted feet tell before the solve: where the floor is, and how far the body travels over it.

Lengths are in body heights.
"""

import numpy as np

from ..model.evidence import RATE, WHOLLY_VISIBLE, Evidence

NEAR_THE_FLOOR = 0.055  # body heights; less than a stair
TILTED = np.sin(np.radians(30))  # the upward part of an axis that is no longer level
_DROP = 0.4  # body heights: somebody who ends so much lower has come down from something
_FOOTPRINT_PROBABILITY = 0.7
_FOOTPRINT_STEP = 4  # samples
_LIFTED_VELOCITY_WEIGHT = 0.05  # against a foot that is surely planted
_DRAWN_UP = 0.7  # the share of its standing height that a body spans
_FEWEST_WELL_PLACED = 8  # samples


def footprints(evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """Samples and points at which a sole in plain view is planted: a few for each step."""
    soles = evidence.skeleton.are_soles(evidence.contact_names)
    points = np.array(evidence.skeleton.indices(evidence.contact_names))[soles]
    planted = (evidence.contacts[:, soles] > _FOOTPRINT_PROBABILITY) & (evidence.visible[:, None] > WHOLLY_VISIBLE)
    planted &= _well_placed(evidence)[:, None]
    rows, columns = np.nonzero(planted[::_FOOTPRINT_STEP])
    return _FOOTPRINT_STEP * rows, points[columns]


def own_steps(evidence: Evidence) -> np.ndarray:
    """(samples - 1, 3): how far the body carries itself between samples. Planted feet tell that best."""
    soles = evidence.skeleton.are_soles(evidence.contact_names)
    points = evidence.from_camera()
    contacts = points[:, evidence.skeleton.indices(evidence.contact_names)]
    feet = contacts[:, soles] - points[:, :1]
    weights = np.minimum(evidence.contacts[1:], evidence.contacts[:-1])[:, soles, None] ** 4
    by_feet = -(weights * np.diff(feet, axis=0)).sum(1)
    by_lift = _LIFTED_VELOCITY_WEIGHT * evidence.velocity[1:] / RATE
    return (by_lift + by_feet) / (_LIFTED_VELOCITY_WEIGHT + weights.sum(1))


def floor_level(evidence: Evidence, points: np.ndarray) -> float:
    """The lowest level that the body keeps coming down to. Here the floor may be at any z."""
    heights = points[..., 2] - evidence.skeleton.clearances()
    visible = evidence.visible * _well_placed(evidence)
    lowest = heights[visible >= WHOLLY_VISIBLE * visible.max()].min(1)
    landing, low, usual = np.quantile(lowest, [0.03, 0.05, 0.15]).tolist()
    if landing < usual - _DROP:
        return landing
    prints = heights[footprints(evidence)]
    if not len(prints):
        return usual
    lowest_print = np.quantile(prints, 0.1)
    if lowest_print > low + 2 * NEAR_THE_FLOOR:  # they were all made on something higher
        return usual
    return float(np.median(prints[prints < lowest_print + NEAR_THE_FLOOR]))


def _well_placed(evidence: Evidence) -> np.ndarray:
    """(samples,): those in which the body is drawn up or crouches on its feet; or all, if it hardly ever does.

    Size in the picture tells the distance of a lying body poorly, and with that its height over the floor.
    """
    drawn_up = np.ptp(evidence.pose[..., 2], axis=1) > _DRAWN_UP * evidence.skeleton.length
    soles = evidence.skeleton.are_soles(evidence.contact_names)
    on_its_feet = evidence.contacts[:, soles].max(1, initial=0) > _FOOTPRINT_PROBABILITY
    reclines = evidence.rotations[:, 0, 2, 1] < -TILTED  # the body faces -Y
    well_placed = drawn_up | (on_its_feet & ~reclines)
    return well_placed if well_placed.sum() >= _FEWEST_WELL_PLACED else np.ones(len(well_placed), bool)
