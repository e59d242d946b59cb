"""From the hand network's points to wrist and finger rotations. A right hand is solved as a left one in a mirror.

A hand's pose is four angles for each finger: the spread of its root, and the bend of its three joints.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter
from scipy.spatial.transform import Rotation

from ..base.geometry import from_axes, looking, unit
from ..base.signals import interpolate, nearest, smooth, without_sign_jumps
from ..model.camera import Camera
from ..model.fingers import DIRECTIONS
from ..model.humanoid import SIDES
from ..model.motion import Motion
from ..model.view import View
from .best_views import from_best_views

# (fingers, 4), from the thumb on.
RELAXED = np.radians([[0, 8, 12, 12], [-3, 14, 22, 10], [0, 18, 27, 13], [2, 21, 31, 15], [5, 24, 33, 16]])
_LEAST = np.radians([[-40, -25, -15, -20], *[[-25, -20, 0, 0]] * 4])
_MOST = np.radians([[45, 50, 65, 85], *[[25, 95, 110, 80]] * 4])
_BEND_AXES = unit(np.cross(DIRECTIONS, [[0.2, 0.75, -0.65], *[[0, 0, -1]] * 4]))  # a thumb bends across the palm
_SPREAD_AXES = np.cross(DIRECTIONS, _BEND_AXES)
_KNUCKLES = [5, 9, 13, 17]  # the network's points, from the index finger on
_SHARP_BEND = 0.6  # radians; a joint that is bent further can only be bent forwards
_LEAST_SPREADING = 0.3  # the share of its measured spread that a fully bent finger keeps
_MOST_SWING = np.radians(85)  # of a wrist against its forearm
_MOST_TWIST = np.radians(135)
_SMOOTHING_SECONDS = 0.055
_FADING_SECONDS = 0.15
_FINGERS_HELD_SECONDS = 0.6  # after the last good reading
_WRIST_HELD_SECONDS = 0.15
_LEAST_SCORE = 0.5
_WRIST_SHARE = 0.8  # of the hand network, against the lift
_MIRROR = np.array([-1, 1, 1])


def solve_hands(motion: Motion, views: Sequence[View], first: int = 0) -> tuple[Motion, np.ndarray]:
    """The motion with better wrists, and the fingers' local quaternions (frames or 1, FINGER_BONES, 4).

    Each view has its camera. The motion starts at the first view's frame `first`, from 0.
    """
    views = [view for view in views if view.hands and view.hands.scores.any()]
    if not views:
        return motion, finger_quaternions(np.array([[RELAXED] * 2]))
    world = motion.world_rotations()
    rotations = motion.rotations.copy()
    angles = []
    for side, name in enumerate(SIDES):
        times, points, good = _best_readings(views, side)
        frames = times * motion.fps - first
        rows = np.rint(frames).astype(int).clip(0, len(motion.root) - 1)
        bone = motion.skeleton.names.index(f"{name}Hand")
        flip = _MIRROR**side
        on_forearm = points @ world[rows, motion.skeleton.parents[bone]] * flip
        palms = _palms(on_forearm)

        poses = _angles(on_forearm @ palms).reshape(len(palms), -1)
        measured, share = _steadied(poses, good, frames, motion, _FINGERS_HELD_SECONDS)
        angles.append(RELAXED + share[..., None] * (measured.reshape(-1, *RELAXED.shape) - RELAXED))

        wrists = Rotation.from_matrix(palms).as_quat(canonical=True)
        wrists[:, 1:3] *= flip[0]
        lifted = rotations[:, bone] * np.where(rotations[:, bone, 3:] < 0, -1, 1)
        measured, share = _steadied(wrists, good & _is_possible(wrists), frames, motion, _WRIST_HELD_SECONDS)
        rotations[:, bone] = unit(lifted + _WRIST_SHARE * share * (measured - lifted))
    return replace(motion, rotations=without_sign_jumps(rotations)), finger_quaternions(np.stack(angles, 1))


def _best_readings(views: list[View], side: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One hand, at each time from the view that reads it largest and surest.

    Gives the first view's times (pictures,), points (pictures, points, 3) in the world's axes, and which are good.
    """
    times, points, scores, worths = [], [], [], []
    for view in views:
        assert view.hands and view.camera
        pixels = view.hands.points[:, side]
        times.append(view.hands.times + view.time_offset)
        points.append(_in_the_world(pixels, view.hands.times * view.clip.fps, view.camera))
        scores.append(view.hands.scores[:, side])
        worths.append(scores[-1] * np.linalg.norm(np.ptp(pixels, axis=1), axis=1))
    chosen = from_best_views(times, worths)
    return np.concatenate(times)[chosen], np.concatenate(points)[chosen], np.concatenate(scores)[chosen] > _LEAST_SCORE


def _in_the_world(points: np.ndarray, frames: np.ndarray, camera: Camera) -> np.ndarray:
    """Points (pictures, points, 3) from the wrist. The network sees each crop as if the camera were aimed at it."""
    ups = -camera.rotations_at(frames)[:, 1]
    aims = camera.rays(points[:, :1, :2].astype(float), frames)[:, 0]
    return (points - points[:, :1]) @ looking(aims, ups)


def _palms(points: np.ndarray) -> np.ndarray:
    """Each hand's rotation from rest (pictures, 3, 3), from its points (pictures, points, 3)."""
    knuckles = points[:, _KNUCKLES]
    along = knuckles.mean(1) + [1e-6, 0, 0]
    across = knuckles[:, 2:].sum(1) - knuckles[:, :2].sum(1) + [0, 1e-6, 0]
    return from_axes(along, np.cross(along, across))


def _is_possible(wrists: np.ndarray) -> np.ndarray:
    """(pictures,) from quaternions (pictures, 4). The forearm lies along X."""
    swing = 2 * np.arcsin(np.hypot(*wrists[:, 1:3].T).clip(max=1))
    twist = 2 * np.arctan2(abs(wrists[:, 0]), wrists[:, 3])
    return (swing < _MOST_SWING) & (twist < _MOST_TWIST)


def _angles(points: np.ndarray) -> np.ndarray:
    """(pictures, fingers, 4) from points (pictures, points, 3) in the palm's axes."""
    bones = unit(np.diff(points[:, 1:].reshape(-1, 5, 4, 3), axis=2))
    ahead, aside, down = ((bones[:, :, 0] * axis).sum(-1) for axis in (DIRECTIONS, _BEND_AXES, -_SPREAD_AXES))
    root_bends = np.arctan2(down, ahead)
    spreads = np.arcsin(aside.clip(-1, 1)) * np.cos(root_bends).clip(_LEAST_SPREADING)
    turned = np.cross(bones[:, :, :-1], bones[:, :, 1:])
    bends = np.arccos((bones[:, :, :-1] * bones[:, :, 1:]).sum(-1).clip(-1, 1))
    backwards = ((turned * _BEND_AXES[:, None]).sum(-1) < 0) & (bends < _SHARP_BEND)
    return np.dstack([spreads, root_bends, np.where(backwards, -bends, bends)]).clip(_LEAST, _MOST)


def _steadied(
    values: np.ndarray, good: np.ndarray, frames: np.ndarray, motion: Motion, held: float
) -> tuple[np.ndarray, np.ndarray]:
    """Readings (pictures, n) on every frame, without tremble or lone mistakes, and the share (frames, 1) they deserve.

    That fades once the nearest good reading is `held` seconds away.
    """
    every_frame = np.arange(len(motion.root))
    if good.sum() < 2:
        return np.zeros((len(every_frame), values.shape[1])), np.zeros((len(every_frame), 1))
    good_frames = frames[good]
    kept = median_filter(values[good], (3, 1), mode="mirror")
    away = abs(good_frames[nearest(every_frame, good_frames)] - every_frame)
    share = smooth((away < held * motion.fps + 0.5).astype(float), _FADING_SECONDS * motion.fps)
    return smooth(interpolate(every_frame, good_frames, kept), _SMOOTHING_SECONDS * motion.fps), share[:, None]


def finger_quaternions(angles: np.ndarray) -> np.ndarray:
    """(frames, FINGER_BONES, 4) from angles (frames, sides, fingers, 4)."""
    quaternions = np.zeros((*angles.shape[:-1], 3, 4), "f4")
    spreads = Rotation.from_rotvec(angles[..., :1] * _SPREAD_AXES)
    for joint in range(3):
        bends = Rotation.from_rotvec(angles[..., 1 + joint, None] * _BEND_AXES)
        quaternions[..., joint, :] = (bends if joint else bends * spreads).as_quat()
    quaternions[:, 1, ..., 1:3] *= -1  # the right hand, back out of its mirror
    return quaternions.reshape(len(angles), -1, 4)
