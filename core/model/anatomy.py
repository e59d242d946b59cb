"""Facts about the human body, by the names of its bones. Any other skeleton has no limits, and an even mass."""

import numpy as np

from .humanoid import POINTS
from .skeleton import Skeleton, split_side

# Degrees, least and most. A ball joint has a pair for each of X, Y and Z, on the left side.
_LIMITS = {
    "Spine": [(-40, 60), (-35, 35), (-30, 30)],
    "Spine1": [(-30, 45), (-30, 30), (-30, 30)],
    "Spine2": [(-30, 40), (-30, 30), (-35, 35)],
    "Neck": [(-55, 60), (-40, 40), (-55, 55)],
    "Shoulder": [(-15, 15), (-45, 15), (-30, 30)],
    "Foot": [(-50, 70), (-40, 40), (-50, 50)],
    "ForeArm": [(0, 155)],
    "Leg": [(0, 160)],
}
# Shares of the body's mass, each segment's split between its ends.
_MASSES = dict(Hips=0.1, Spine=0.08, Spine1=0.1, Spine2=0.13, Neck=0.03, Head=0.07)
_MASSES |= dict(Arm=0.025, ForeArm=0.02, Hand=0.013, UpLeg=0.075, Leg=0.075, Foot=0.032, ToeBase=0.005)
_FLESH = 0.015  # body heights between a joint and a floor that it lies on


def limits(skeleton: Skeleton, bone: int) -> np.ndarray:
    """Radians (axes, 2)."""
    side, part = split_side(skeleton.names[bone] if skeleton.names == POINTS else "")  # other rigs have other axes
    pairs = np.radians(_LIMITS.get(part, [(-360, 360)] * (1 if skeleton.hinges[bone].any() else 3)))
    if side == "Right":
        pairs[1:] = -pairs[1:, ::-1]
    return pairs


def masses(skeleton: Skeleton) -> np.ndarray:
    shares = np.array([_MASSES.get(part, 0) for _, part in map(split_side, skeleton.names)])
    shares = shares if skeleton.names == POINTS else np.ones(len(shares))
    return shares / shares.sum()


def clearances(skeleton: Skeleton) -> np.ndarray:
    """How high each point of a skeleton of height 1 is when it touches the floor."""
    return np.minimum(skeleton.rest_points()[:, 2], _FLESH)


def soles(skeleton: Skeleton, contact_names: tuple[str, ...]) -> np.ndarray:
    """Which of the contacts touch the floor at rest."""
    return skeleton.rest_points()[skeleton.indices(contact_names), 2] < 0.05
