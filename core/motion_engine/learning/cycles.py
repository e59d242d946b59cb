"""Cutting a recorded gait into cycles of one length, as if walked on a treadmill (sections 3.1.3 and 5.5.2)."""

import logging
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.signal import find_peaks

from ...base.geometry import facing, nearest_rotation, unit
from ...base.signals import change, smooth
from ...editing.treadmill import belt_velocity
from ...model.gait_model import PHASES
from ...model.skeleton import Skeleton

logger = logging.getLogger(__name__)

# Lengths are in body heights.
_MIN_TRAVEL_SPEED = 0.15  # a second
_ENOUGH_TRAVEL = 1  # however long that takes
_MAX_FOOT_HEIGHT = 0.04  # over the lowest joint, which a foot gets down to
_MIN_SWING = 0.08  # of a foot, fore and aft
_MIN_PROMINENCE = 0.03  # of a foot's furthest reach, as a share of its swing
_MAX_SEAM = 0.09  # the mean distance between the joints at a cycle's two ends
_MIN_PERIOD_SECONDS = 0.15
_MAX_PERIOD_SECONDS = 4.0
_HEADING_SMOOTHING_SECONDS = 0.25
_MIN_FRAMES = 6
_FLOOR_QUANTILE = 0.2  # of the lowest joint's heights
_SAME_HEIGHT = 1e-3

# From an animation's last pose to its first, in the motion of one frame there.
_MAX_LOOP_SEAM = 1.3  # for it to be a loop
_MAX_CLOSED_SEAM = 0.3  # for its last frame to be its first again
_MIN_LOOP_FRAMES = 4
_LOOP_LAPS = 3


@dataclass(frozen=True)
class Exemplar:
    """Any skeleton in motion, with Z up, in the units of that skeleton."""

    skeleton: Skeleton
    fps: float
    root: np.ndarray  # (frames, 3)
    world: np.ndarray  # (frames, bones, 3, 3) rotations


@dataclass(frozen=True)
class Cycle:
    """In body heights, facing -Y, over a floor at z = 0."""

    skeleton: Skeleton
    period: float  # seconds
    stride: float
    joints: np.ndarray  # (PHASES, joints, 3)
    world: np.ndarray  # (PHASES, bones, 3, 3) rotations


def cut_cycles(exemplar: Exemplar, foot: str | None = None) -> list[Cycle]:
    """Each runs from one moment at which `foot` is furthest forward to the next. By default that is the first foot."""
    size = exemplar.skeleton.with_tips().length
    exemplar = replace(exemplar, skeleton=exemplar.skeleton.scaled(1 / size), root=exemplar.root / size)
    exemplar = _repeated_if_a_loop(exemplar)
    if len(exemplar.root) < _MIN_FRAMES:
        return []
    figure = exemplar.skeleton.with_tips()
    joints = _travelling(figure.points(exemplar.root, exemplar.world), exemplar.fps)
    ahead = unit(smooth(change(joints[:, 0]), _HEADING_SMOOTHING_SECONDS * exemplar.fps) * [1, 1, 0])
    reaches = np.einsum("tji,ti->tj", joints - joints[:, :1], ahead)  # how far each joint is ahead of the root
    lowest = joints[..., 2].min(0)
    are_feet = (lowest < lowest.min() + _MAX_FOOT_HEIGHT) & (np.ptp(reaches, axis=0) > _MIN_SWING)
    if not are_feet.any():
        logger.debug("no joint both swings and gets down to the floor")
        return []
    leading_foot = figure.names.index(foot) if foot else are_feet.argmax()

    joints_at = CubicSpline(np.arange(len(joints)), joints)
    rotations_at = CubicSpline(np.arange(len(joints)), exemplar.world)
    cycles = []
    for start, stop in pairwise(_peak_frames(reaches[:, leading_foot])):
        frames = np.linspace(start, stop, PHASES + 1)
        if cycle := _cycle(exemplar.skeleton, (stop - start) / exemplar.fps, joints_at(frames), rotations_at(frames)):
            cycles.append(cycle)
    return cycles


def _peak_frames(reach: np.ndarray) -> np.ndarray:
    """The fractional frame of the highest peak in each forward swing of a foot's reach (frames,)."""
    median = np.median(reach)
    peaks = find_peaks(reach, height=median, prominence=_MIN_PROMINENCE * np.ptp(reach))[0]
    swings = np.cumsum(reach < median)[peaks]  # the same number until the foot has gone back
    peaks = np.array([max(peaks[swings == swing], key=reach.__getitem__) for swing in np.unique(swings)], int)
    curvatures = reach[peaks - 1] - 2 * reach[peaks] + reach[peaks + 1]
    return peaks + (reach[peaks - 1] - reach[peaks + 1]) / (2 * np.minimum(curvatures, -1e-12))  # a parabola's top


def _repeated_if_a_loop(exemplar: Exemplar) -> Exemplar:
    """Animators key one cycle, with or without its closing frame. Play such a loop several times."""
    poses = exemplar.skeleton.with_tips().points(exemplar.root * [0, 0, 1], exemplar.world)
    if len(poses) < _MIN_LOOP_FRAMES:
        return exemplar
    end_steps = np.linalg.norm(np.diff(poses, axis=0), axis=-1).mean(1)[[0, -1]]
    seam = np.linalg.norm(poses[-1] - poses[0], axis=-1).mean()
    if seam > _MAX_LOOP_SEAM * end_steps.max():
        return exemplar
    period = len(poses) - 1 if seam < _MAX_CLOSED_SEAM * end_steps.min() else len(poses)
    logger.debug("the motion is a loop of %d frames", period)
    travel = (exemplar.root[-1] - exemplar.root[0]) * [1, 1, 0] * period / (len(poses) - 1)
    laps, frames = np.divmod(np.arange(_LOOP_LAPS * period), period)
    return replace(exemplar, root=exemplar.root[frames] + np.outer(laps, travel), world=exemplar.world[frames])


def _travelling(joints: np.ndarray, fps: float) -> np.ndarray:
    """The joints (frames, joints, 3) over a floor that stands still, also if they walk in place."""
    frames = np.arange(len(joints))
    if np.linalg.norm(np.ptp(joints[:, 0, :2], axis=0)) > min(_MIN_TRAVEL_SPEED * len(joints) / fps, _ENOUGH_TRAVEL):
        return joints
    lowest = joints[..., 2].argmin(1)
    heights = joints[frames, lowest, 2]
    belt = belt_velocity(change(joints)[frames, lowest][heights <= np.median(heights)])
    return joints - np.outer(frames, belt)[:, None]


def _cycle(skeleton: Skeleton, period: float, joints: np.ndarray, rotations: np.ndarray) -> Cycle | None:
    """From `joints` (PHASES + 1, joints, 3) and `rotations` (PHASES + 1, bones, 3, 3). None if they do not close."""
    travel = (joints[-1, 0] - joints[0, 0])[:2]
    stride = float(np.linalg.norm(travel))
    seam = np.linalg.norm(joints[-1] - joints[0] - np.append(travel, 0), axis=-1).mean()
    if seam > _MAX_SEAM or not _MIN_PERIOD_SECONDS < period < _MAX_PERIOD_SECONDS or stride < _MIN_SWING:
        logger.debug("no cycle: %.2f s, a stride of %.2f and a seam of %.2f body heights", period, stride, seam)
        return None
    heading = facing(np.arctan2(travel[0], -travel[1]))
    joints = _closed(joints)
    joints = (joints - joints[:, 0].mean(0) * [1, 1, 0]) @ heading

    rest_heights = skeleton.with_tips().rest_points()[:, 2]
    points = len(skeleton.names)
    stands_on_tips = rest_heights[:points].min() >= rest_heights.min() + _SAME_HEIGHT
    heights = joints[..., 2] if stands_on_tips else joints[:, :points, 2]
    joints[..., 2] -= np.quantile(heights.min(1), _FLOOR_QUANTILE) - rest_heights.min()
    return Cycle(skeleton, period, stride, joints, heading.T @ nearest_rotation(_closed(rotations)))


def _closed(values: np.ndarray) -> np.ndarray:
    """(PHASES, ...): values (PHASES + 1, ...) without the steady change from their first to their last."""
    return values[:-1] - np.multiply.outer(np.arange(PHASES) / PHASES, values[-1] - values[0])
