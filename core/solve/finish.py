"""Last touches to solved motion."""

import numpy as np
from scipy.spatial.transform import Rotation

from ..base.geometry import UP, rotate, unit
from ..base.signals import smooth
from ..model.evidence import RATE
from .parameters import Pose

_FASTEST_TURN = np.radians(1650) / RATE  # a sample
_FLIP_SMOOTHING = 2  # samples; the sigma of a Gaussian
_FLIP_GAIN = 8  # so that the smoothing takes over wholly around a single flip


def without_flips(quaternions: np.ndarray) -> np.ndarray:
    """Where the evidence changes its mind, a bone may turn faster than any joint can. Spread such turns over time.

    The quaternions (samples, bones, 4) have no sign jumps.
    """
    turned = 2 * np.arccos((quaternions[1:] * quaternions[:-1]).sum(-1, keepdims=True).clip(max=1))
    too_fast = np.pad(turned > _FASTEST_TURN, [(0, 1), (0, 0), (0, 0)]).astype(float)
    share = (_FLIP_GAIN * smooth(too_fast, _FLIP_SMOOTHING)).clip(max=1)
    return unit(quaternions + share * (smooth(quaternions, _FLIP_SMOOTHING) - quaternions))


def tips_above_floor(pose: Pose) -> np.ndarray:
    """Local rotations (samples, bones, 3, 3) in which toes and hands stay out of the floor. The solve leaves them."""
    skeleton = pose.parameters.skeleton
    world = pose.world.copy()
    ends = np.setdiff1d(np.arange(skeleton.bone_count), pose.parameters.free)
    along = rotate(world[:, ends], unit(skeleton.tails[ends]))
    room = (pose.points[:, ends, 2] - skeleton.clearances()[ends]).clip(0)
    lowest_slope = -np.arcsin((room / np.linalg.norm(skeleton.tails[ends], axis=1)).clip(max=1))
    rise = (lowest_slope - np.arcsin(along[..., 2].clip(-1, 1))).clip(0)
    axis = unit(np.cross(along, UP + world[:, ends][..., 2]))  # also defined for a tip that points straight down
    world[:, ends] = Rotation.from_rotvec(rise[..., None] * axis).as_matrix() @ world[:, ends]
    return skeleton.to_local(world)
