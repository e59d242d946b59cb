"""Invented motion of the arms, for what people film and the mocap lacks.

A wrist's goal is measured from its shoulder, in the chest's axes and in arm lengths.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import arc, rotate, unit
from footfall.core.base.signals import sigmoid
from footfall.core.model.humanoid import BONES, POINTS, SIDES
from footfall.core.model.skeleton import Skeleton

from .performance import wander

# For the left wrist: the two corners of the box in which the middle of its motion lies, and the motion's greatest size.
_ONE_HANDED = {
    "talking": ([-0.1, -0.65, -0.65], [0.3, -0.3, -0.2], 0.22),
    "overhead": ([-0.1, -0.4, 0.75], [0.5, 0.15, 1.15], 0.3),
    "reaching": ([-0.3, -0.9, -0.9], [0.9, 0.2, 0.6], 0.45),
}
_TWO_HANDED = [-0.15, -0.75, -0.85], [0.15, -0.35, 0.4], 0.5  # likewise, from between the shoulders
ACTS = *_ONE_HANDED, "two-handed"

_PERIODS = 8, 40  # frames from one turn of the motion to the next
_REACH = 0.36, 0.995  # of the wrist from the shoulder
_CHEST_DEPTH = 0.33  # a wrist stays this far in front of the shoulders where the body or the head is in its way
_NEUTRAL_DIRECTION = np.array([0.4, -0.9, 0])  # of the left wrist; there the elbow points straight down
_ELBOW_FLARE = 0.1, 1.1  # radians outward from that
_MOST_FOREARM_TWIST = 1.0  # radians


def act(local: np.ndarray, skeleton: Skeleton, name: str, tempo: float, rng: np.random.Generator) -> None:
    """Give the local rotations (frames, bones, 3, 3) the arms of one of `ACTS`, throughout or now and then."""
    frames = len(local)
    period = rng.uniform(*_PERIODS) / tempo
    if name == "two-handed":
        goals = _two_handed_goals(frames, period, skeleton, rng)
    else:
        goals = _one_handed_goals(frames, period, name, rng)
    throughout = rng.random() < 0.5
    share = np.ones(frames) if throughout else sigmoid(2 + 5 * wander(rng, frames, (), 3 * period))
    for side, goal in goals.items():
        bones = [BONES.index(side + bone) for bone in ("Arm", "ForeArm", "Hand")]
        own = Rotation.from_matrix(local[:, bones], assume_valid=True)
        invented = Rotation.from_matrix(_reaching(goal, skeleton, side, rng), assume_valid=True)
        difference = (own.inv() * invented).as_rotvec()
        local[:, bones] = (own * Rotation.from_rotvec(share[:, None, None] * difference)).as_matrix()


def _path(frames: int, period: float, box: tuple[list, list, float], rng: np.random.Generator) -> np.ndarray:
    low, high, size = box
    return rng.uniform(low, high) + size * rng.uniform(0.1, 1) * wander(rng, frames, (3,), period)


def _one_handed_goals(frames: int, period: float, name: str, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """By side, (frames, 3) as if it were the left. One arm acts, or both alike, or each in its own way."""
    first, second = (_path(frames, period, _ONE_HANDED[name], rng) for _ in SIDES)
    match rng.integers(3):
        case 0:
            return {SIDES[rng.integers(2)]: first}
        case 1:
            return dict.fromkeys(SIDES, first)
        case _:
            return dict(zip(SIDES, (first, second)))


def _two_handed_goals(
    frames: int, period: float, skeleton: Skeleton, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Both hands hold one thing, such as a club, a phone or a box."""
    shoulder = skeleton.rest_points()[POINTS.index("LeftArm"), 0] / sum(_arm_bones(skeleton))
    half_gap = 0.05 + 0.3 * rng.random() ** 3
    thing = _path(frames, period, _TWO_HANDED, rng)
    thing[:, 1] = np.minimum(thing[:, 1], -_CHEST_DEPTH)
    for _ in range(3):  # draw it in until the further arm reaches it
        further = np.linalg.norm(abs(thing) + [shoulder - half_gap, 0, 0], axis=1, keepdims=True)
        thing /= np.maximum(further, 1)
    return {side: thing * [outward, 1, 1] + [half_gap - shoulder, 0, 0] for side, outward in zip(SIDES, (1, -1))}


def _arm_bones(skeleton: Skeleton) -> np.ndarray:
    """The lengths of the upper arm and the forearm."""
    return np.linalg.norm(skeleton.offsets[skeleton.indices(["LeftForeArm", "LeftHand"])], axis=1)


def _reaching(goal: np.ndarray, skeleton: Skeleton, side: str, rng: np.random.Generator) -> np.ndarray:
    """Local rotations (frames, 3, 3, 3) of upper arm, forearm and hand that put the wrist at its goal (frames, 3)."""
    upper, lower = _arm_bones(skeleton) / sum(_arm_bones(skeleton))
    in_the_way = sigmoid(-20 * goal[:, 0]) * sigmoid(20 * (0.65 - goal[:, 2]))
    goal = goal - np.outer(in_the_way * (goal[:, 1] + _CHEST_DEPTH).clip(0), [0, 1, 0])
    distance = np.linalg.norm(goal, axis=1).clip(*_REACH)
    direction = unit(goal)

    flared = Rotation.from_rotvec(rng.uniform(*_ELBOW_FLARE) * unit(_NEUTRAL_DIRECTION)).apply([0, 0, -1])
    towards_elbow = rotate(arc(_NEUTRAL_DIRECTION, direction), flared)
    along = (upper**2 + distance**2 - lower**2) / (2 * upper * distance)
    x_axis = along[:, None] * direction + np.sqrt(1 - along**2)[:, None] * towards_elbow
    z_axis = np.cross(direction, towards_elbow)
    bend = np.arccos((distance**2 - upper**2 - lower**2) / (2 * upper * lower))
    twist = rng.uniform(-_MOST_FOREARM_TWIST, _MOST_FOREARM_TWIST)

    rotations = np.empty((len(goal), 3, 3, 3))
    rotations[:, 0] = np.stack([x_axis, np.cross(z_axis, x_axis), z_axis], -1)
    rotations[:, 1] = Rotation.from_rotvec(np.outer(bend, [0, 0, -1])).as_matrix()
    rotations[:, 2] = Rotation.from_rotvec([twist, 0, 0]).as_matrix()
    return rotations if side == "Left" else rotations * np.outer([-1, 1, 1], [-1, 1, 1])
