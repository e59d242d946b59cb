"""The body on which trials are grounded: one of MakeHuman's adults."""

from functools import cache

import numpy as np

from footfall.core.model.humanoid import POINTS, humanoid
from footfall.core.model.skeleton import Skeleton, split_side

_LEFT_OFFSETS = {  # in body heights
    "Hips": (0.0, 0.0, 0.5244),
    "Spine": (0.0, 0.0184, 0.0599),
    "Spine1": (0.0, 0.0, 0.0804),
    "Spine2": (0.0, 0.0124, 0.0783),
    "Neck": (0.0, -0.0356, 0.1194),
    "Head": (0.0, -0.0199, 0.0559),
    "Shoulder": (0.0131, -0.0423, 0.0764),
    "Arm": (0.085, 0.0032, -0.0137),
    "ForeArm": (0.154, 0.0, 0.0),
    "Hand": (0.1566, 0.0, 0.0),
    "UpLeg": (0.0649, 0.0061, -0.0024),
    "Leg": (0.0, 0.0, -0.2307),
    "Foot": (0.0, 0.0, -0.2498),
    "ToeBase": (0.0087, -0.0816, -0.0259),
    "Heel": (0.0, 0.02, -0.0259),
}


@cache
def reference_skeleton() -> Skeleton:
    """Of height 1."""
    offsets = np.array([_LEFT_OFFSETS[split_side(name)[1]] for name in POINTS])
    offsets[[split_side(name)[0] == "Right" for name in POINTS], 0] *= -1
    return humanoid(offsets)
