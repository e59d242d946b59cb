"""How well each feature's motion fits each joint and phase of a model (sections 3.2 to 3.4 and 5.3)."""

from dataclasses import dataclass

import numpy as np

from ..base.geometry import facing
from ..model.evidence import RATE
from .scene import Course, FeatureView

MEMORY = 3.0  # lambda of eq. 3.12, in steps
_LEAST_SINE = 0.15  # of the angle between the line of sight and the plane of travel
_SIDEWAYS, _LEAST_NOISE = 0.002, 0.0025  # body heights a step
_WORST = 8.0  # the most that a step's misfit counts


@dataclass(frozen=True)
class Lifted:
    """Features on the plane of travel, along the walker's own Y and Z, as if they walked on a treadmill."""

    places: np.ndarray  # (steps, slots, 2)
    shifts: np.ndarray  # (steps, slots, 2)
    noise: np.ndarray  # (steps, 2, 2) the covariance of a shift; large where the plane is seen edge on


def onto_plane_of_travel(sight: FeatureView, course: Course) -> Lifted:
    """Eq. 5.9, linear about the middle of the body."""
    middle = np.array([0, course.model.poses[:, 0, :, 1].mean(), 0.5])
    (before, after), depths = sight.project(course.in_the_world(np.tile(middle, (len(course.places), 1, 1))))
    axes = (sight.turns[:, :2] @ facing(course.headings[:-1])) / (depths[0] * sight.sizes[:, None])[..., None]
    plane = axes[..., 1:].copy()
    plane[:, 0, 0] = np.copysign(np.maximum(abs(plane[:, 0, 0]), _LEAST_SINE), plane[:, 0, 0])
    lift = np.linalg.inv(plane).swapaxes(1, 2).astype("f4")
    noise = _SIDEWAYS**2 * axes[..., :1] * axes[:, None, :, 0]
    noise += np.multiply.outer(_LEAST_NOISE**2 + sight.noise**2, np.eye(2))
    return Lifted(
        (sight.places - before.astype("f4")) @ lift + middle[1:].astype("f4"),
        (sight.shifts - (after - before).astype("f4")) @ lift,
        lift.swapaxes(1, 2) @ noise @ lift,
    )


def motion_costs(shifts: np.ndarray, noise: np.ndarray, velocities: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """(steps, slots, models): eq. 3.18's negative logarithm. The models' Gaussians are ([steps,] models, ...)."""
    total = (covariances / RATE**2 + noise[:, None]).astype("f4")
    a, b, c = total[..., 0, 0], total[..., 0, 1], total[..., 1, 1]
    determinant = a * c - b * b
    a, b, c = c / determinant / 2, -b / determinant, a / determinant / 2
    u, v = np.moveaxis(velocities / RATE, -1, 0).astype("f4")
    factors = np.stack([a, b, c, -2 * a * u - b * v, -2 * c * v - b * u, a * u * u + b * u * v + c * v * v], 1)
    x, y = np.moveaxis(shifts, -1, 0)
    misfit = np.stack([x * x, x * y, y * y, x, y, np.ones_like(x)], -1) @ factors
    return misfit.clip(max=_WORST) + np.log(determinant / _LEAST_NOISE**4)[:, None] / 2


def along_tracks(costs: np.ndarray, continued: np.ndarray, advance: int = 0) -> np.ndarray:
    """Eq. 3.12: each feature's costs (steps, slots, ...) over its past. The last axis moves on by `advance`."""
    for step in range(1, len(costs)):
        share = (continued[step] * np.float32(1 - 1 / MEMORY)).reshape(-1, *[1] * (costs.ndim - 2))
        costs[step] += share * (np.roll(costs[step - 1], advance, -1) - costs[step])
    return costs
