"""From the hand network's points to wrist and finger rotations. A right hand is solved as a left one in a mirror.

A hand's pose is four angles for each finger: the spread of its root, and the bend of its three joints.
"""

from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter
from scipy.spatial.transform import Rotation

from ..base.geometry import from_axes, looking, unit
from ..base.signals import interpolate, smooth, without_sign_jumps
from ..model.camera import Camera
from ..model.fingers import DIRECTIONS
from ..model.hand_keypoints import HandKeypoints
from ..model.humanoid import SIDES
from ..model.motion import Motion

_RELAXED = np.radians([[0, 8, 12, 12], [-3, 14, 22, 10], [0, 18, 27, 13], [2, 21, 31, 15], [5, 24, 33, 16]])
_LEAST = np.radians([[-40, -25, -15, -20], *[[-25, -20, 0, 0]] * 4])
_MOST = np.radians([[45, 50, 65, 85], *[[25, 95, 110, 80]] * 4])
_BEND_AXES = unit(np.cross(DIRECTIONS, [[0.2, 0.75, -0.65], *[[0, 0, -1]] * 4]))  # a thumb bends across the palm
_SPREAD_AXES = np.cross(DIRECTIONS, _BEND_AXES)
_MOST_SWING, _MOST_TWIST = np.radians(85), np.radians(135)  # of a wrist against its forearm
_STEADY, _EASING = 0.055, 0.15  # seconds
_FINGERS_HELD, _WRIST_HELD = 0.6, 0.15  # seconds
_SURE, _WRIST_TRUST = 0.5, 0.8  # the sureness from which a reading counts; its share against the lift
_MIRROR = np.array([-1, 1, 1])


def solve_hands(
    motion: Motion, hands: HandKeypoints | None, camera: Camera, first: int = 0
) -> tuple[Motion, np.ndarray]:
    """The motion with better wrists, and the fingers' local quaternions (frames or 1, FINGER_BONES, 4).

    The motion starts at the clip's frame `first`, from 0.
    """
    if hands is None or not hands.scores.any():
        return motion, _quaternions(np.array([[_RELAXED] * 2]))
    frames, rotations, angles = hands.times * motion.fps - first, motion.rotations.copy(), []
    rows = np.rint(frames).astype(int).clip(0, len(motion.root) - 1)
    world = motion.skeleton.to_world(Rotation.from_quat(motion.rotations[rows]).as_matrix())
    for side, name in enumerate(SIDES):
        bone, flip = motion.skeleton.names.index(f"{name}Hand"), _MIRROR**side
        on_forearm = (
            _in_the_world(hands.points[:, side], frames + first, camera)
            @ world[:, motion.skeleton.parents[bone]]
            * flip
        )
        palms = _palms(on_forearm)
        wrists = Rotation.from_matrix(palms).as_quat(canonical=True)
        sure, poses = hands.scores[:, side] > _SURE, _angles(on_forearm @ palms)
        seen, share = _steadied(poses.reshape(len(poses), -1), sure, frames, motion, _FINGERS_HELD)
        angles.append(_RELAXED + share[..., None] * (seen.reshape(-1, *_RELAXED.shape) - _RELAXED))

        wrists[:, 1:3] *= flip[0]
        own = rotations[:, bone] * np.where(rotations[:, bone, 3:] < 0, -1, 1)
        seen, share = _steadied(wrists, sure & _is_possible(wrists), frames, motion, _WRIST_HELD)
        rotations[:, bone] = unit(own + _WRIST_TRUST * share * (seen - own))
    return replace(motion, rotations=without_sign_jumps(rotations)), _quaternions(np.stack(angles, 1))


def _in_the_world(points: np.ndarray, frames: np.ndarray, camera: Camera) -> np.ndarray:
    """From the wrist, in pixels. The network sees each crop as if the camera were aimed at it."""
    ups = -camera.rotations_at(frames)[:, 1]
    return (points - points[:, :1]) @ looking(camera.rays(points[:, :1, :2].astype(float), frames)[:, 0], ups)


def _palms(points: np.ndarray) -> np.ndarray:
    """Each hand's rotation from rest."""
    along = points[:, [5, 9, 13, 17]].mean(1) + [1e-6, 0, 0]
    across = points[:, [13, 17]].sum(1) - points[:, [5, 9]].sum(1) + [0, 1e-6, 0]
    return from_axes(along, np.cross(along, across))


def _is_possible(wrists: np.ndarray) -> np.ndarray:
    swing, twist = (
        2 * np.arcsin(np.hypot(*wrists[:, 1:3].T).clip(max=1)),
        2 * np.arctan2(abs(wrists[:, 0]), wrists[:, 3]),
    )
    return (swing < _MOST_SWING) & (twist < _MOST_TWIST)


def _angles(points: np.ndarray) -> np.ndarray:
    """(pictures, fingers, 4) from points in the palm's axes."""
    bones = unit(np.diff(points[:, 1:].reshape(-1, 5, 4, 3), axis=2))
    ahead, aside, down = ((bones[:, :, 0] * axis).sum(-1) for axis in (DIRECTIONS, _BEND_AXES, -_SPREAD_AXES))
    root_bends = np.arctan2(down, ahead)
    spreads = np.arcsin(aside.clip(-1, 1)) * np.cos(root_bends).clip(0.3)  # bent fingers cannot spread
    turned = np.cross(bones[:, :, :-1], bones[:, :, 1:])
    bends = np.arccos((bones[:, :, :-1] * bones[:, :, 1:]).sum(-1).clip(-1, 1))
    backwards = ((turned * _BEND_AXES[:, None]).sum(-1) < 0) & (bends < 0.6)  # a sharp bend can only be forwards
    return np.dstack([spreads, root_bends, np.where(backwards, -bends, bends)]).clip(_LEAST, _MOST)


def _steadied(
    values: np.ndarray, good: np.ndarray, frames: np.ndarray, motion: Motion, held: float
) -> tuple[np.ndarray, np.ndarray]:
    """On every frame: the values without tremble and lone mistakes, and the share (frames, 1) that they deserve.

    That fades once the nearest good reading is `held` seconds away.
    """
    at = np.arange(len(motion.root))
    if good.sum() < 2:
        return np.zeros((len(at), values.shape[1])), np.zeros((len(at), 1))
    kept, own = median_filter(values[good], (3, 1), mode="mirror"), frames[good]
    nearest = np.rint(np.interp(at, own, np.arange(len(own)))).astype(int)
    share = smooth(1.0 * (abs(own[nearest] - at) < held * motion.fps + 0.5), _EASING * motion.fps)
    return smooth(interpolate(at, own, kept), _STEADY * motion.fps), share[:, None]


def _quaternions(angles: np.ndarray) -> np.ndarray:
    """From angles (frames, sides, fingers, 4)."""
    turns = Rotation.from_rotvec(angles[..., 1:, None] * _BEND_AXES[:, None]).as_quat()
    roots = Rotation.from_quat(turns[..., 0, :]) * Rotation.from_rotvec(angles[..., :1] * _SPREAD_AXES)
    turns[..., 0, :] = roots.as_quat()
    turns[:, 1, ..., 1:3] *= -1
    return turns.reshape(len(angles), -1, 4).astype("f4")
