"""Where somebody might stand to film a performance. Lengths are in body heights."""

import numpy as np

from footfall.core.base.geometry import heading
from footfall.core.base.signals import smooth

from .performance import Performance, wander

_USUAL_DISTANCE = 2.5
_DISTANCE_SIGMA = 0.45  # of its logarithm
_NEAREST = 0.95  # to the performer's path
_HAND_HELD_HEIGHTS = 0.15, 1.2
_RAISED_CHANCE = 0.2
_MOVING_CHANCE = 0.15
_MOST_SWAY = 0.1
_CLOSE_DISTANCES = 0.55, 1.5
_CLOSE_HEIGHTS = 0.6, 1.0
_CLOSE_BEARING_SIGMA = 0.6  # radians from straight in front


def camera_position(performance: Performance, rng: np.random.Generator) -> np.ndarray:
    """(3,), for a view of the whole body."""
    while True:
        distance = rng.lognormal(np.log(_USUAL_DISTANCE), _DISTANCE_SIGMA)
        bearing = rng.uniform(0, 2 * np.pi)
        raised = rng.random() < _RAISED_CHANCE
        height = 0.5 + distance * rng.uniform(0, 0.8) if raised else rng.uniform(*_HAND_HELD_HEIGHTS)
        position = np.array([distance * np.cos(bearing), distance * np.sin(bearing), height])
        if _keeps_clear(position, performance):
            return position


def camera_path(performance: Performance, rng: np.random.Generator) -> np.ndarray:
    """(frames, 3). Most cameras stand still; the others sway, and follow the performer some of the way."""
    hips = performance.points[:, 0]
    still = np.tile(camera_position(performance, rng), (len(hips), 1))
    if rng.random() >= _MOVING_CHANCE:
        return still
    sway = rng.uniform(0, _MOST_SWAY) * wander(rng, len(hips), (3,), 30)
    following = rng.random() * smooth(hips - hips.mean(0), 12) * [1, 1, 0]
    moving = still + sway + following
    return moving if _keeps_clear(moving, performance) else still


def close_camera_path(performance: Performance, rng: np.random.Generator) -> np.ndarray:
    """(frames, 3) of a still camera in front of somebody who stands, for a view from the waist up."""
    bearing = heading(performance.world[0, 0]) - np.pi / 2 + rng.normal(0, _CLOSE_BEARING_SIGMA)
    distance = rng.uniform(*_CLOSE_DISTANCES)
    position = [distance * np.cos(bearing), distance * np.sin(bearing), rng.uniform(*_CLOSE_HEIGHTS)]
    return np.tile(position, (len(performance.points), 1))


def _keeps_clear(positions: np.ndarray, performance: Performance) -> bool:
    return bool(np.linalg.norm((performance.points[:, 0] - positions)[:, :2], axis=1).min() > _NEAREST)
