"""Cutting a recorded gait into cycles of one length, as if walked on a treadmill (sections 3.1.3 and 5.5.2)."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.signal import find_peaks

from ...base.geometry import facing, nearest_rotation, unit
from ...base.signals import change, smooth
from ...model.gait_model import PHASES
from ...model.skeleton import Skeleton

_TRAVELLING = 0.15  # body heights a second
_NEAR_THE_FLOOR = 0.04
_SHORTEST_SWING = 0.08  # of a foot, fore and aft
_WIDEST_SEAM = 0.09  # the mean distance between the joints at a cycle's two ends
_PERIODS = 0.15, 4.0


@dataclass(frozen=True)
class Exemplar:
    """Any skeleton in motion, with Z up, in the units of that skeleton."""

    skeleton: Skeleton
    fps: float
    root: np.ndarray  # (frames, 3)
    world: np.ndarray  # (frames, bones, 3, 3)


@dataclass(frozen=True)
class Cycle:
    """In body heights, facing -Y, over a floor at z = 0."""

    skeleton: Skeleton
    period: float
    stride: float
    joints: np.ndarray  # (PHASES, joints, 3)
    world: np.ndarray  # (PHASES, bones, 3, 3)


def cut_cycles(exemplar: Exemplar, foot: str | None = None) -> list[Cycle]:
    """Each runs from one moment at which `foot` is furthest forward to the next. By default that is the first foot."""
    size = exemplar.skeleton.with_tips().length
    exemplar = _repeated(replace(exemplar, skeleton=exemplar.skeleton.scaled(1 / size), root=exemplar.root / size))
    figure, fps = exemplar.skeleton.with_tips(), exemplar.fps
    if len(exemplar.root) < 6:
        return []
    joints = figure.points(exemplar.root, exemplar.world)
    joints = joints - np.multiply.outer(np.arange(len(joints)), _belt(joints, fps))[:, None]
    ahead = unit(smooth(change(joints[:, 0]), 0.25 * fps) * [1, 1, 0])
    reach = np.einsum("tji,ti->tj", joints - joints[:, :1], ahead)
    lowest, swing = joints[..., 2].min(0), np.ptp(reach, axis=0)
    feet = (lowest < lowest.min() + _NEAR_THE_FLOOR) & (swing > _SHORTEST_SWING)
    if not feet.any():
        return []
    signal = reach[:, figure.names.index(foot) if foot else feet.argmax()]
    peaks = find_peaks(signal, height=np.median(signal), prominence=0.03 * np.ptp(signal))[0]
    peaks = _one_for_each_swing(signal, peaks)
    bend = signal[peaks - 1] - 2 * signal[peaks] + signal[peaks + 1]
    starts = peaks + (signal[peaks - 1] - signal[peaks + 1]) / (2 * np.minimum(bend, -1e-12))
    paths = [CubicSpline(np.arange(len(joints)), values) for values in (joints, exemplar.world)]
    cycles = (
        _cycle(exemplar.skeleton, (stop - start) / fps, *(path(np.linspace(start, stop, PHASES + 1)) for path in paths))
        for start, stop in pairwise(starts)
    )
    return [cycle for cycle in cycles if cycle]


def _one_for_each_swing(signal: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    swings = np.cumsum(signal < np.median(signal))[peaks]
    return np.array([max(peaks[swings == swing], key=signal.__getitem__) for swing in np.unique(swings)], int)


def _repeated(exemplar: Exemplar) -> Exemplar:
    """Animators key one cycle, with or without its closing frame. Play such a loop three times."""
    poses = exemplar.skeleton.with_tips().points(exemplar.root * [0, 0, 1], exemplar.world)
    if len(poses) < 4:
        return exemplar
    step, seam = np.linalg.norm(np.diff(poses, axis=0), axis=-1).mean(1), np.linalg.norm(poses[-1] - poses[0], axis=-1)
    if seam.mean() > 1.3 * max(step[0], step[-1]):
        return exemplar
    count = len(poses) - int(seam.mean() < 0.3 * min(step[0], step[-1]))
    travel = (exemplar.root[-1] - exemplar.root[0]) * [1, 1, 0] * count / (len(poses) - 1)
    lap, frame = np.divmod(np.arange(3 * count), count)
    return replace(exemplar, root=exemplar.root[frame] + np.outer(lap, travel), world=exemplar.world[frame])


def _belt(joints: np.ndarray, fps: float) -> np.ndarray:
    """How far the floor moves in a frame, under a gait that stays in place."""
    if np.linalg.norm(np.ptp(joints[:, 0, :2], axis=0)) > min(_TRAVELLING * len(joints) / fps, 1):
        return np.zeros(3)
    heights = joints[..., 2].min(1)
    lowest = change(joints)[np.arange(len(joints)), joints[..., 2].argmin(1)]
    return np.median(lowest[heights <= np.median(heights)], axis=0) * [1, 1, 0]


def _cycle(skeleton: Skeleton, period: float, joints: np.ndarray, world: np.ndarray) -> Cycle | None:
    travel = (joints[-1, 0] - joints[0, 0])[:2]
    turn = facing(np.arctan2(travel[0], -travel[1]))
    seam = np.linalg.norm(joints[-1] - joints[0] - np.append(travel, 0), axis=-1).mean()
    stride = float(np.linalg.norm(travel))
    if seam > _WIDEST_SEAM or not _PERIODS[0] < period < _PERIODS[1] or stride < _SHORTEST_SWING:
        return None
    share = np.arange(PHASES) / PHASES
    joints, world = (values[:-1] - np.multiply.outer(share, values[-1] - values[0]) for values in (joints, world))
    joints = (joints - joints[:, 0].mean(0) * [1, 1, 0]) @ turn
    rest = skeleton.with_tips().rest_points()[:, 2]
    soles = joints[:, : len(skeleton.names)] if rest[: len(skeleton.names)].min() < rest.min() + 1e-3 else joints
    joints[..., 2] -= np.quantile(soles[..., 2].min(1), 0.2) - rest.min()
    return Cycle(skeleton, period, stride, joints, turn.T @ nearest_rotation(world))
