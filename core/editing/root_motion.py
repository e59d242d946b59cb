"""A skeleton as game engines want it: one root bone on the floor, which carries the travel and the turns.

Transforms are matrices (..., 4, 4) in metres, with Z up and the character facing -Y from the origin.
"""

from dataclasses import dataclass

import numpy as np

from ..base.geometry import facing, heading, nearest_rotation
from ..base.signals import smooth, travel

ROOT = 0  # the root's index among the bones
# Within these the root stays put and does not turn, so that feet do not slide where root motion is switched off.
_LEAST_TRAVEL = 0.15  # of the skeleton's size
_LEAST_TURN = np.radians(35)
_LEAST_FLOOR_HEIGHT = 0.05  # of the skeleton's size; a floor nearer to z = 0 is taken to be there
_MOST_VEER = np.radians(15)  # a straight path this near to one of the body's axes is laid along it
_LEAST_WAY = 0.1  # metres, for a path to have a direction
_ON_THE_FLOOR = 0.05  # the share of frames for which a clip is taken to touch the floor, at least
_TREMOR_SECONDS = 0.05  # the sigma that steadies the heading before its full turns are counted
_TURN_SECONDS = 0.3  # the sigma that takes the swing of steps out of it


@dataclass(frozen=True)
class RootedSkeleton:
    names: list[str]
    parents: np.ndarray  # (bones,); the root is its own
    rest: np.ndarray  # (bones, 4, 4)
    hips: np.ndarray  # (4, 4) at rest

    @property
    def size(self) -> float:
        return float(np.ptp(self.rest[:, :3, 3], axis=0).max())


def similarities(matrices: np.ndarray, scale: float | np.ndarray = 1) -> np.ndarray:
    """The nearest transforms (..., 4, 4) that only turn and move, and then scale evenly by `scale` (...)."""
    result = matrices.copy()
    result[..., :3, :3] = nearest_rotation(matrices[..., :3, :3]) * np.asarray(scale)[..., None, None]
    return result


def transform(rotations: np.ndarray, positions: np.ndarray | float = 0) -> np.ndarray:
    """(..., 4, 4), from (..., 3, 3) and (..., 3)."""
    matrices = np.tile(np.eye(4), (*rotations.shape[:-2], 1, 1))
    matrices[..., :3, :3] = rotations
    matrices[..., :3, 3] = positions
    return matrices


def rooted_clip(
    skeleton: RootedSkeleton,
    readings: list[tuple[np.ndarray, np.ndarray]],
    metres_per_unit: float,
    riders: np.ndarray,
    fps: float,
    is_loop: bool,
) -> np.ndarray:
    """`with_root_motion`, from each frame's bones (bones, 4, 4) and their armature's place in the world (4, 4).

    Among those bones, the hips stand in the root's place.
    """
    poses, to_world = map(np.array, zip(*readings))
    to_metres = np.diag([metres_per_unit] * 3 + [1])
    scales = np.cbrt(np.linalg.det(poses[..., :3, :3]))  # engines would shear under an uneven one
    world = similarities(to_metres @ to_world[:, None] @ poses, scales)
    return with_root_motion(skeleton, world, similarities(world[:, ROOT]), riders, fps, is_loop)


def with_root_motion(
    skeleton: RootedSkeleton, posed: np.ndarray, hips: np.ndarray, riders: np.ndarray, fps: float, is_loop: bool
) -> np.ndarray:
    """The bones `posed` (frames, bones, 4, 4) in any world, as a clip that starts at the origin and faces forward.

    `hips` are (frames, 4, 4). `riders` (bones,) flag the bones that nothing animates, such as a prop's.
    They stay at rest on the new root.
    """
    rides = riders | (np.arange(len(riders)) == ROOT)
    headings = _headings(hips[:, :3, :3] @ skeleton.hips[:3, :3].T, fps, is_loop)
    ground = hips[:, :2, 3] - facing(headings)[:, :2, :2] @ skeleton.hips[:2, 3]
    path = _path(ground, fps, is_loop, _LEAST_TRAVEL * skeleton.size)
    goes_straight = not np.ptp(headings) and np.ptp(path, axis=0).any()
    if goes_straight:
        headings = headings + _veer(path[-1] - path[0], headings[0])
    floor = _floor(skeleton, posed, ~rides) if not rides.all() else 0
    carrier = transform(facing(headings), np.c_[path, np.full(len(path), floor)])
    clip = np.where(rides[:, None, None], carrier[:, None] @ skeleton.rest, posed)
    return np.linalg.inv(carrier[0]) @ clip


def own_channels(skeleton: RootedSkeleton, clip: np.ndarray) -> np.ndarray:
    """(frames, bones, 4, 4): what each bone adds to its rest pose under its parent."""
    deformations = clip @ np.linalg.inv(skeleton.rest)
    carried = deformations[:, skeleton.parents]
    carried[:, ROOT] = np.eye(4)
    return np.linalg.inv(carried @ skeleton.rest) @ clip


def _headings(hips: np.ndarray, fps: float, is_loop: bool) -> np.ndarray:
    """(frames,) about Z, from the hips' rotations (frames, 3, 3) away from rest."""
    angles = smooth(np.unwrap(heading(smooth(hips, _TREMOR_SECONDS * fps))), _TURN_SECONDS * fps)
    if is_loop or np.ptp(angles) < _LEAST_TURN:
        return np.full(len(hips), heading(hips.mean(0)))
    return angles


def _path(ground: np.ndarray, fps: float, is_loop: bool, least: float) -> np.ndarray:
    """(frames, 2), from the points under the hips. A loop goes evenly, so that its seam does not show."""
    if is_loop:  # it travels however short its stride is, or it would jump back
        line = np.linspace(ground[0], ground[-1], len(ground))
        return line + (ground - line).mean(0)
    path = travel(ground, fps)
    return path if np.linalg.norm(np.ptp(path, axis=0)) > least else np.tile(ground.mean(0), (len(ground), 1))


def _veer(way: np.ndarray, facing_angle: float) -> float:
    """The angle from the nearest of the body's level axes to a way (2,), if that is small. A loop in place has none."""
    quarter = np.pi / 2
    veer = (np.arctan2(way[1], way[0]) - facing_angle + quarter / 2) % quarter - quarter / 2
    return float(veer) if abs(veer) < _MOST_VEER and np.linalg.norm(way) > _LEAST_WAY else 0


def _floor(skeleton: RootedSkeleton, posed: np.ndarray, bones: np.ndarray) -> float:
    """Its height in the world, from how low these bones (bones,) come."""
    lowest = np.quantile(posed[:, bones, 2, 3].min(1), _ON_THE_FLOOR)
    height = float(lowest - skeleton.rest[bones, 2, 3].min())
    return height if abs(height) > _LEAST_FLOOR_HEIGHT * skeleton.size else 0
