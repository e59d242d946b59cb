"""Undoing the pose network's swaps of left and right, which are frequent in side views."""

import numpy as np

from ..model.evidence import stretches
from ..model.keypoints import LONGEST_GAP, Keypoints
from ..model.network_specs import LANDMARKS

# The landmarks that swap together: the legs, the arms and the torso.
_GROUPS = ("Leg", "Foot", "Heel", "Toe"), ("ForeArm", "Hand", "Pinky", "Index"), ("Arm", "UpLeg", "Ear", "Eye")
_LEFT = np.array([[LANDMARKS.index(f"Left{part}") for part in group] for group in _GROUPS])
_RIGHT = np.array([[LANDMARKS.index(f"Right{part}") for part in group] for group in _GROUPS])
_MOMENTUM = 0.5  # the share of its last step that a limb is expected to repeat
_OVERRULING_COST = 15.0  # for each second of overruling the network, in jumps across the gap between the two sides


def with_true_sides(keypoints: Keypoints) -> Keypoints:
    """With the landmarks in the order of `LANDMARKS`."""
    keypoints = keypoints.select(LANDMARKS)
    spans = stretches(keypoints.times, LONGEST_GAP, keypoints.cuts)
    sources = [true_sides(keypoints.times[span], keypoints.pixels[span]) for span in spans]
    return keypoints.relabelled(np.concatenate(sources))


def true_sides(times: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(pictures, LANDMARKS): which of the network's `points` (pictures, LANDMARKS, 2) is really each landmark."""
    return agreed_sides(times, points[None], np.ones((1, len(times))))[0]


def agreed_sides(times: np.ndarray, points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`true_sides` for each of several readings' `points` (readings, pictures, LANDMARKS, 2).

    A swap negates the gap between the two sides. For each group, this finds the signs that move that gap most smoothly
    while overruling the least of the `weights` (readings, pictures).
    """
    gaps = points[:, :, _LEFT] - points[:, :, _RIGHT]  # (readings, pictures, groups, parts, 2)
    leading = gaps[weights.argmax(0), np.arange(len(times))]
    opposed = (gaps * leading).sum((-1, -2)) < 0
    aligned = np.where(opposed[..., None, None], -gaps, gaps)
    mean_gaps = np.einsum("rp,rp...->p...", weights / weights.sum(0), aligned)

    stakes = weights[..., None] * np.linalg.norm(gaps, axis=-1).mean(-1)
    overruled = np.stack([stakes.sum(0, where=opposed), stakes.sum(0, where=~opposed)], -1)  # by keeping, by swapping
    if len(times) < 3:
        leading_swapped = overruled.argmin(-1) > 0
    else:
        leading_swapped = _cheapest_swaps(_OVERRULING_COST * np.median(np.diff(times)) * overruled, _jumps(mean_gaps))

    swapped = (leading_swapped != opposed)[..., None]
    sources = np.tile(np.arange(len(LANDMARKS)), (*weights.shape, 1))
    sources[..., _LEFT] = np.where(swapped, _RIGHT, _LEFT)
    sources[..., _RIGHT] = np.where(swapped, _LEFT, _RIGHT)
    return sources


def _jumps(gaps: np.ndarray) -> np.ndarray:
    """(pictures - 2, groups, 2, 2, 2): how far a gap is from where the two before lead, each kept or swapped."""
    signed = np.stack([gaps, -gaps], 2)  # (pictures, groups, 2, parts, 2)
    first = signed[:-2, :, :, None, None]
    second = signed[1:-1, :, None, :, None]
    third = signed[2:, :, None, None, :]
    expected = (1 + _MOMENTUM) * second - _MOMENTUM * first
    return np.linalg.norm(third - expected, axis=-1).mean(-1)


def _cheapest_swaps(costs: np.ndarray, jumps: np.ndarray) -> np.ndarray:
    """(pictures, groups) flags, given the `costs` (pictures, groups, 2) of keeping and of swapping each.

    This is Viterbi's algorithm, with the choices for two pictures in a row as its state.
    """
    totals = costs[0][:, :, None] + costs[1][:, None]  # (groups, the choice before, the choice now)
    best_before = []
    for jump, cost in zip(jumps, costs[2:]):
        candidates = totals[..., None] + jump
        best_before.append(candidates.argmin(1))
        totals = candidates.min(1) + cost[:, None]

    groups = np.arange(len(totals))
    last_but_one, last = np.divmod(totals.reshape(len(groups), -1).argmin(1), 2)
    backwards = [last, last_but_one]
    for choices in reversed(best_before):
        backwards.append(choices[groups, backwards[-1], backwards[-2]])
    return np.array(backwards[::-1], bool)
