"""A travelling camera's path, in the heights of the person whom it films."""

import numpy as np
from scipy.ndimage import minimum_filter1d

from ..base.geometry import UP
from ..base.signals import interpolate, smooth
from ..model.camera import Camera
from ..model.clip import Clip
from ..model.evidence import RATE, Evidence
from ..solve.floor import floor_level, own_steps

_FAR = 3  # heights of the camera over the floor; over less, the background's errors do not add up
_UNDER_WAY = 0.15  # body heights a second, for which a hand that merely sways is too slow
_TELLING_TRAVEL = 0.5  # body heights, over which steps tell the scale as well as a guess does
_SCALES = 0.3, 3  # the least and most by which they may change it
_LONGEST_FLIGHT = 2  # seconds between the body's visits to the floor
_SLOW = 1.0  # seconds, as a Gaussian's sigma, over which single steps average out
_JITTER = 0.1  # seconds, likewise


def travels_far(camera: Camera) -> bool:
    """Of a camera whose lengths are in its heights over the floor."""
    return bool(np.ptp(camera.positions, axis=0).max() > _FAR)


def path_in_body_heights(camera: Camera, evidence: Evidence, clip: Clip, shows_floor: bool) -> np.ndarray:
    """(frames, 3), from a path that the background gave in the camera's heights over the floor.

    The path keeps its shape. The body only lends its size, and mends the slow drift of a camera that is under way.
    """
    points = evidence.from_camera()
    path = -floor_level(evidence, points) * camera.positions
    sampled = interpolate(evidence.times, clip.times, path)
    velocity = _slow_velocity(sampled, evidence)[:, :2]
    speed = np.linalg.norm(velocity, axis=1)
    under_way = speed**4 / (speed**4 + _UNDER_WAY**4)

    scale = 1 if shows_floor else _scale_by_steps(evidence, velocity, under_way)

    # A small error in the way up makes a level path climb, so the ground is taken to be flat.
    lowest = scale * sampled[:, 2] + points[..., 2].min(1)
    ground = minimum_filter1d(lowest, _LONGEST_FLIGHT * RATE)
    climb = np.cumsum(under_way * _slow_velocity(ground[:, None], evidence)[:, 0]) / RATE
    return scale * path - np.outer(np.interp(clip.times, evidence.times, climb), UP)


def _scale_by_steps(evidence: Evidence, velocity: np.ndarray, weights: np.ndarray) -> float:
    """The factor that brings the camera's level `velocity` (samples, 2) nearest to what the person's steps imply."""
    implied = _slow_velocity(beside_the_walker(evidence), evidence)[:, :2]
    ratio = weights @ (implied * velocity).sum(1) / (weights @ (velocity**2).sum(1) + 1e-12)
    distance = weights @ np.linalg.norm(velocity, axis=1) / RATE
    return float(1 + (np.clip(ratio, *_SCALES) - 1) * distance**2 / (distance**2 + _TELLING_TRAVEL**2))


def _slow_velocity(positions: np.ndarray, evidence: Evidence) -> np.ndarray:
    """(samples, n) a second, of `positions` (samples, n). A step over a cut or an absence does not count."""
    steps = np.where(follows_on(evidence)[:, None], np.diff(positions, axis=0, prepend=positions[:1]), 0)
    return RATE * smooth(steps, _SLOW * RATE)


def follows_on(evidence: Evidence) -> np.ndarray:
    """(samples,): whether each comes right after the one before, with no cut or absence in between."""
    return ~np.isin(np.arange(len(evidence.times)), [span.start for span in evidence.stretches()])


def beside_the_walker(evidence: Evidence) -> np.ndarray:
    """(samples, 3): where the person's own steps took them, less the way from the camera to them."""
    points = evidence.from_camera()
    positions = np.cumsum(np.r_[np.zeros((1, 3)), own_steps(evidence)], 0) - points[:, 0]
    for span in evidence.stretches()[1:]:
        positions[span.start :] += positions[span.start - 1] - positions[span.start]
    # Steps say little about climbing, so the ground is taken to be flat.
    lowest = smooth(positions[:, 2] + points[..., 2].min(1), _SLOW * RATE)
    return smooth(positions - lowest[:, None] * UP, _JITTER * RATE)
