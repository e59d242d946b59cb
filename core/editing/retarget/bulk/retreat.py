"""Where the search for the arms' change starts: with each arm drawn out of where it is deep inside.

The nearest way out of a large head may be upwards or backwards, where no arm reaches. So the arms come from outside.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from ....base.geometry import arc, unit
from ...easing import envelope
from ...parts import in_parts
from .chains import ARMS, ELBOW, SIZE, UPPER_ARM
from .problem import ArmProblem

_CLEAR_DIRECTION = unit(np.array([1.0, -0.8, -0.1]))  # of a left arm that is clear of any body: out and ahead
_SHARES = 0.0, 0.25, 0.5, 0.75  # of the way there that are tried, before all of it
_SHALLOW = 0.08  # arm lengths; from this depth a limb finds the right way out
_SMOOTHING_SECONDS = 0.06


def starts(problem: ArmProblem) -> tuple[np.ndarray, np.ndarray]:
    """Two changes (frames, SIZE). In the first, each arm is drawn no further than it must be.

    Hands that touch may then be on two sides of the head, or behind it. There the second has both all the way ahead.
    """
    whole_way = np.zeros((problem.frame_count, SIZE))
    for arm, columns, outwards in zip(problem.arms, ARMS, (1, -1)):
        swing = arc(arm.joints[:, 1] - arm.joints[:, 0], _CLEAR_DIRECTION * [outwards, 1, 1])
        whole_way[:, columns][:, UPPER_ARM] = Rotation.from_matrix(swing, assume_valid=True).as_rotvec()
        whole_way[:, columns][:, ELBOW] = -arm.bend

    parts = in_parts(lambda frames: _least_shares(problem[frames], whole_way[frames]), problem.frame_count)
    least = np.concatenate(parts)
    joined = np.zeros(problem.frame_count, bool)
    for touch in problem.touches:
        if len(touch.points) == len(ARMS):
            joined |= touch.weights > 1
    caught = joined & least.any(1)
    both_ahead = np.where(caught[:, None], 1.0, least)
    return _part_way(whole_way, least, problem.fps), _part_way(whole_way, both_ahead, problem.fps)


def _part_way(whole_way: np.ndarray, shares: np.ndarray, fps: float) -> np.ndarray:
    """Shares (frames, arms) of a change (frames, SIZE), eased in and out."""
    change = whole_way.copy()
    for columns, share in zip(ARMS, envelope(shares, _SMOOTHING_SECONDS * fps).T):
        change[:, columns] *= share[:, None]
    return change


def _least_shares(problem: ArmProblem, whole_way: np.ndarray) -> np.ndarray:
    """(frames, arms) of that change, with which each arm is no longer deep inside."""
    shares = np.ones((problem.frame_count, len(ARMS)))
    for share in _SHARES:
        depths = np.zeros_like(shares)
        moved = problem.moved(share * whole_way)
        for limb in problem.limbs:
            depths[:, limb.arm] = np.maximum(depths[:, limb.arm], problem.pushes(limb, moved).depths)
        shares = np.where(depths < _SHALLOW, shares.clip(max=share), shares)
        if shares.max() < 1:
            break
    return shares
