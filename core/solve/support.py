"""Deciding what holds the body up at each moment: the floor, something else, or nothing.

`points` are a first guess (samples, points, 3) at the body, in body heights over a floor at z = 0.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_opening

from ..base.signals import change, runs, smooth
from ..model.evidence import RATE, Evidence
from ..model.skeleton import HUMAN, split_side
from .floor import NEAR_THE_FLOOR, TILTED
from .hops import find_hops

_SAME_SURFACE = 0.03  # body heights between two contacts on one surface
_STILL = 0.1  # body heights a second
_SHORTEST_REST = 6  # samples
_SHORTEST_FLIGHT = 6  # samples
_LONGEST_FLIGHT = 1.2 * RATE
_CLEAR_OF_THE_FLOOR = 0.04  # body heights
_FREE_FALL = 0.7, 1.3  # the downward acceleration, as a share of gravity
_CONTACT_EASING = 0.6  # samples; the sigma of a Gaussian, so that knees do not pop
_PLANTED_PROBABILITY = 0.3, 0.8  # at which a contact starts to hold, and holds in full
_LOW_TRUNK = 0.2  # body heights; less than a bed or a bench
_NEAR_REST = 0.4  # how firmly a part rests that is merely still and near the floor
_RESTING_PARTS = "Hips", "Spine2", "Arm", "ForeArm", "Leg"  # the seat, the back, shoulders, elbows and knees


@dataclass(frozen=True)
class Support:
    planted: np.ndarray  # (samples, contacts) from 0 to 1
    on_floor: np.ndarray  # (samples, contacts) planted on the floor, and not on a stair or a bar
    resting: np.ndarray  # (samples, points) from 0 to 1: other parts that lie on the floor
    flying: np.ndarray  # (samples,)

    def __getitem__(self, samples: slice) -> "Support":
        return Support(*(values[samples] for values in vars(self).values()))


def find_support(evidence: Evidence, points: np.ndarray, gravity: float) -> Support:
    """Of one unbroken stretch."""
    contacts = evidence.skeleton.indices(evidence.contact_names)
    heights = points[..., 2] - evidence.skeleton.clearances()
    still = _still_points(evidence, points)
    planted = _planted(evidence, points, still[:, contacts], gravity)

    can_rest = [split_side(name)[1] in _RESTING_PARTS for name in evidence.skeleton.names]
    seen_above = _seen_above_the_floor(evidence, heights)
    near_rest = _lasting(still & can_rest & (heights < NEAR_THE_FLOOR) & ~seen_above)
    resting = np.maximum(_NEAR_REST * near_rest, _lasting(_lying(evidence, heights)))
    return Support(
        planted,
        on_floor=_on_floor(planted, heights[:, contacts]) & ~seen_above[:, contacts],
        resting=smooth(resting, 3) ** 2,
        flying=_flying(evidence, planted, points, gravity),
    )


def _planted(evidence: Evidence, points: np.ndarray, still: np.ndarray, gravity: float) -> np.ndarray:
    """(samples, contacts) from 0 to 1. `still` (samples, contacts) flags those that do not move."""
    ruled_out = evidence.contacts < 0
    by_the_user = ruled_out | (evidence.contacts >= 1)
    probability = np.maximum(evidence.contacts, _bearing_hands(evidence, points, still) & ~ruled_out)
    for hop in find_hops(evidence, points):  # in a small hop, the lift often keeps the feet down
        if hop.acceleration > _FREE_FALL[0] * gravity:
            probability[hop.samples] *= by_the_user[hop.samples]
    return np.interp(smooth(probability, _CONTACT_EASING), _PLANTED_PROBABILITY, (0, 1)) ** 1.5


def _seen_above_the_floor(evidence: Evidence, heights: np.ndarray) -> np.ndarray:
    """(samples, points): parts other than soles which several views show clear of it, though they may be near."""
    not_soles = ~evidence.skeleton.are_soles(evidence.skeleton.names)
    return not_soles & (evidence.depth_guessed() < 0.5)[:, None] & (smooth(heights, RATE / 3) > _SAME_SURFACE)


def _lying(evidence: Evidence, heights: np.ndarray) -> np.ndarray:
    """(samples, points): the seat and the back, where the body lies low and does not face the floor."""
    skeleton = evidence.skeleton
    lying = np.zeros(heights.shape, bool)
    if skeleton.kind == HUMAN:
        trunk = skeleton.indices(["Hips", "Spine2"])
        chest = evidence.rotations[:, trunk[1]]
        is_level = abs(chest[:, 2, 2]) < TILTED
        faces_down = chest[:, 2, 1] > TILTED  # as in a plank; the body faces -Y
        lying[:, trunk] = (is_level & ~faces_down & (heights[:, trunk].max(1) < _LOW_TRUNK))[:, None]
    return lying


def _still_points(evidence: Evidence, points: np.ndarray) -> np.ndarray:
    """(samples, points), judged across the ray, as depth is too unsure to tell."""
    velocity = RATE * change(smooth(points, 2))
    sideways = np.linalg.norm(np.cross(velocity, evidence.rays.directions), axis=-1)
    return (sideways < _STILL) & (evidence.visible > 0.5)[:, None]


def _lasting(flags: np.ndarray) -> np.ndarray:
    return binary_opening(flags, np.ones((_SHORTEST_REST, 1), bool))


def _bearing_hands(evidence: Evidence, points: np.ndarray, still: np.ndarray) -> np.ndarray:
    """(samples, contacts). Mocap has few hand contacts to learn from, so they are found by rule.

    A still hand bears weight if it is on the floor, or if no foot does.
    """
    soles = evidence.skeleton.are_soles(evidence.contact_names)
    heights = smooth(points[:, evidence.skeleton.indices(evidence.contact_names), 2], 2)
    no_foot = evidence.contacts[:, soles].max(1, initial=0) < _PLANTED_PROBABILITY[0]
    aloft = no_foot & (points[..., 2].min(1) > 2 * NEAR_THE_FLOOR)
    return _lasting(~soles & still & ((heights < 1.5 * NEAR_THE_FLOOR) | aloft[:, None]))


def _on_floor(planted: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Judged for each whole contact. All three are (samples, contacts).

    The first guess may float a little. A contact that is level with a lasting one on the floor is on the floor too.
    """
    usual = _contact_medians(planted, heights)
    lowest = usual.min(1, keepdims=True, initial=np.inf)
    floating = np.where(_lasting(lowest < NEAR_THE_FLOOR), lowest.clip(0), 0)
    above_lowest = _contact_medians(planted, heights - floating)
    return (usual < NEAR_THE_FLOOR) | (above_lowest < _SAME_SURFACE)


def _contact_medians(planted: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(samples, contacts): the median of `values` over each whole contact, and infinity between contacts."""
    medians = np.full(planted.shape, np.inf)
    for column in range(planted.shape[1]):
        for start, stop in runs(planted[:, column] > 0):
            medians[start:stop, column] = np.median(values[start:stop, column])
    return medians


def _flying(evidence: Evidence, planted: np.ndarray, points: np.ndarray, gravity: float) -> np.ndarray:
    """(samples,): short stretches with no contact, in which the body already falls about as it should."""
    centre = points[..., 2] @ evidence.skeleton.mass_shares()
    clear = (planted.max(1) == 0) & (points[..., 2].min(1) > _CLEAR_OF_THE_FLOOR)
    found = np.zeros(len(points), bool)
    for start, stop in runs(clear):
        if _SHORTEST_FLIGHT <= stop - start <= _LONGEST_FLIGHT:
            acceleration = -2 * np.polyfit(np.arange(stop - start) / RATE, centre[start:stop], 2)[0]
            found[start + 1 : stop - 1] = _FREE_FALL[0] < acceleration / gravity < _FREE_FALL[1]
    return found
