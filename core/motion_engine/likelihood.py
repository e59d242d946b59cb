"""How well each feature's motion fits each joint and phase of a model (sections 3.2 to 3.4 and 5.3)."""

from dataclasses import dataclass

import numpy as np

from ..base.geometry import facing
from ..model.evidence import RATE
from .scene import FeatureView, GaitFit

MEMORY = 3.0  # lambda of eq. 3.12, in steps
_MIDDLE_HEIGHT = 0.5  # body heights
_MIN_SINE = 0.15  # of the angle between the line of sight and the plane of travel
_SIDEWAYS_SIGMA = 0.002  # body heights a step, of motion out of that plane
_MIN_SHIFT_SIGMA = 0.0025  # body heights a step
_MAX_MISFIT = 8.0  # half the squared Mahalanobis distance of one step


@dataclass(frozen=True)
class PlanarFeatures:
    """Features on the plane of travel, along the treadmill's Y and Z."""

    positions: np.ndarray  # (steps, slots, 2)
    shifts: np.ndarray  # (steps, slots, 2)
    shift_covariances: np.ndarray  # (steps, 2, 2) large where the plane is seen edge on


def onto_plane_of_travel(view: FeatureView, fit: GaitFit) -> PlanarFeatures:
    """Eq. 5.9, linear about the middle of the body."""
    middle = np.array([0, fit.model.poses[:, 0, :, 1].mean(), _MIDDLE_HEIGHT])
    (before, after), (depths, _) = view.project(fit.in_the_world(np.tile(middle, (len(fit.path), 1, 1))))
    # (steps, 2, 3): the treadmill's axes as they look in the view.
    axes = (view.rotations[:, :2] @ facing(fit.headings[:-1])) / (depths * view.sizes[:, None])[..., None]
    plane = axes[..., 1:].copy()
    plane[:, 0, 0] = np.copysign(np.maximum(abs(plane[:, 0, 0]), _MIN_SINE), plane[:, 0, 0])
    to_plane = np.linalg.inv(plane).swapaxes(1, 2).astype("f4")  # for row vectors
    sideways = axes[..., 0]
    covariances = _SIDEWAYS_SIGMA**2 * sideways[:, :, None] * sideways[:, None]
    covariances += np.multiply.outer(_MIN_SHIFT_SIGMA**2 + view.shift_sigmas**2, np.eye(2))
    return PlanarFeatures(
        positions=(view.positions - before.astype("f4")) @ to_plane + middle[1:].astype("f4"),
        shifts=(view.shifts - (after - before).astype("f4")) @ to_plane,
        shift_covariances=to_plane.swapaxes(1, 2) @ covariances @ to_plane,
    )


def motion_costs(shifts: np.ndarray, noise: np.ndarray, velocities: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """(steps, slots, models): the negative logarithm of eq. 3.18.

    `shifts` (steps, slots, 2) have the covariances `noise` (steps, 2, 2). Each model is a Gaussian of velocity, with
    `velocities` ([steps,] models, 2) and `covariances` ([steps,] models, 2, 2).
    """
    total = (covariances / RATE**2 + noise[:, None]).astype("f4")
    determinant = total[..., 0, 0] * total[..., 1, 1] - total[..., 0, 1] ** 2
    # The misfit is a (x - u)^2 + b (x - u)(y - v) + c (y - v)^2. Multiplied out, it is one product for all pairs.
    a = total[..., 1, 1] / determinant / 2
    b = -total[..., 0, 1] / determinant
    c = total[..., 0, 0] / determinant / 2
    u, v = np.moveaxis(velocities / RATE, -1, 0).astype("f4")
    x, y = np.moveaxis(shifts, -1, 0)
    coefficients = np.stack([a, b, c, -2 * a * u - b * v, -2 * c * v - b * u, a * u * u + b * u * v + c * v * v], 1)
    misfits = np.stack([x * x, x * y, y * y, x, y, np.ones_like(x)], -1) @ coefficients
    return misfits.clip(max=_MAX_MISFIT) + np.log(determinant / _MIN_SHIFT_SIGMA**4)[:, None] / 2


def along_tracks(costs: np.ndarray, continued: np.ndarray, advance: int = 0) -> np.ndarray:
    """Eq. 3.12, in place: each feature's costs (steps, slots, ...) as a running mean over its past.

    `continued` is (steps, slots). The last axis of the costs moves on by `advance` in each step, as phases do.
    """
    for step in range(1, len(costs)):
        remembered = np.where(continued[step], np.float32(1 - 1 / MEMORY), np.float32(0))
        remembered = remembered.reshape(-1, *[1] * (costs.ndim - 2))
        costs[step] += remembered * (np.roll(costs[step - 1], advance, -1) - costs[step])
    return costs
