"""An armature's motion, from its bones' matrices (bones, 4, 4) on each frame."""

import numpy as np
from scipy.spatial.transform import Rotation

from ..base.geometry import nearest_rotation
from ..base.signals import without_sign_jumps
from ..model.armature import Armature, Posing
from ..model.motion import Motion
from ..model.skeleton import BoneAnimation, Skeleton

_MIN_BODY_SHARE = 0.3  # of all bones, which the hips carry
_MIN_BODY_SHIFT = 0.01  # as a share of the armature's size; a spine that stretches a little is no travel


def as_posing(armature: Armature, poses: list[np.ndarray]) -> Posing:
    """The matrices are in the armature's space."""
    posed = np.array(poses)
    rotations = nearest_rotation(posed[..., :3, :3]) @ armature.axes.swapaxes(1, 2)
    posing = Posing(armature, len(posed))
    posing.rotations = dict(enumerate(rotations.swapaxes(0, 1)))
    posing.positions = dict(enumerate(posed[..., :3, 3].swapaxes(0, 1)))
    return posing


def as_animation(skeleton: Skeleton, fps: float, rest: np.ndarray, poses: list[np.ndarray]) -> BoneAnimation:
    """The matrices are in the world.

    In a BVH file only the first bone has a position. So if hips shift under a root bone, that bone goes with them.
    """
    posed = np.array(poses)
    rotations = nearest_rotation(posed[..., :3, :3] @ np.linalg.inv(rest[:, :3, :3]))
    positions = posed[..., :3, 3].copy()
    positions[:, 0] += _body_shift(skeleton, positions, rotations)
    return BoneAnimation(skeleton, fps, positions, rotations)


def as_motion(animation: BoneAnimation) -> Motion:
    local = Rotation.from_matrix(animation.skeleton.to_local(animation.world))
    return Motion.keyed(animation.skeleton, animation.fps, animation.heads[:, 0], without_sign_jumps(local.as_quat()))


def _body_shift(skeleton: Skeleton, positions: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """(frames, 3): how far the body is from where the first bone alone would carry it.

    `positions` are (frames, bones, 3), and `rotations` (frames, bones, 3, 3).
    """
    shifts = positions - skeleton.points(positions[:, 0], rotations)
    own_shifts = np.linalg.norm(shifts - shifts[:, skeleton.parents], axis=-1).max(0)
    own_shifts[0] = _MIN_BODY_SHIFT * np.ptp(skeleton.rest_points(), axis=0).max()
    carries_the_body = skeleton.carried().mean(0) > _MIN_BODY_SHARE
    return shifts[:, np.where(carries_the_body, own_shifts, 0).argmax()]
