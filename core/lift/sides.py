"""Undoing the pose network's swaps of left and right, which are frequent in side views."""

import numpy as np

from ..model.evidence import stretches
from ..model.keypoints import LONGEST_GAP, Keypoints
from ..model.network_specs import LANDMARKS

_GROUPS = ("Leg", "Foot", "Heel", "Toe"), ("ForeArm", "Hand", "Pinky", "Index"), ("Arm", "UpLeg", "Ear", "Eye")
_LEFT, _RIGHT = (
    np.array([[LANDMARKS.index(side + part) for part in group] for group in _GROUPS]) for side in ("Left", "Right")
)
_MOMENTUM = 0.5  # the share of its last step that a limb is expected to repeat
_LOYALTY = 15.0  # the cost of a second of overruling the network, in jumps across the gap between the two sides


def with_true_sides(track: Keypoints) -> Keypoints:
    """With the landmarks in the order of `LANDMARKS`."""
    track = track.select(LANDMARKS)
    spans = stretches(track.times, LONGEST_GAP, track.cuts)
    return track.relabelled(np.concatenate([true_sides(track.times[span], track.pixels[span]) for span in spans]))


def true_sides(times: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(pictures, LANDMARKS): which of the network's points is really each landmark.

    A swap negates the gap between the two sides. Viterbi's algorithm finds, for the legs, the arms and the torso, the
    signs that move that gap most smoothly while overruling the network least.
    """
    order = np.tile(np.arange(len(LANDMARKS)), (len(times), 1))
    if len(times) < 3:
        return order
    gaps = points[:, _LEFT] - points[:, _RIGHT]  # pictures, groups, parts, axes
    sign = np.array([1, -1])[:, None, None]
    older, old, new = (gaps[start : len(gaps) - 2 + start, :, None] * sign for start in range(3))
    expected = (1 + _MOMENTUM) * old[:, :, None] - _MOMENTUM * older[:, :, :, None]
    costs = np.linalg.norm(new[:, :, None, None] - expected[:, :, :, :, None], axis=-1).mean(-1)
    loyalty = _LOYALTY * np.median(np.diff(times)) * np.linalg.norm(gaps, axis=-1).mean(-1)[..., None] * [0, 1]

    best, choices = loyalty[0][:, :, None] + loyalty[1][:, None], []  # groups, sign before, sign now
    for cost, overruling in zip(costs, loyalty[2:]):
        totals = best[..., None] + cost
        choices.append(totals.argmin(1))
        best = totals.min(1) + overruling[:, None]
    groups = np.arange(len(_GROUPS))
    swapped = list(np.divmod(best.reshape(len(groups), -1).argmin(1), 2))[::-1]
    for choice in reversed(choices):
        swapped.append(choice[groups, swapped[-1], swapped[-2]])
    flags = np.array(swapped[::-1], bool)[..., None]
    order[:, _LEFT], order[:, _RIGHT] = np.where(flags, _RIGHT, _LEFT), np.where(flags, _LEFT, _RIGHT)
    return order
