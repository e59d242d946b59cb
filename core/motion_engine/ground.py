"""The walker's path over the ground, and their height against the camera's (section 5.2)."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ..base.geometry import unit
from ..model.gait_model import GaitModel
from .scene import FeatureView, per_sample

_BOX_SIGMAS = np.array([0.04, 0.03, 0.05])  # body heights: of the box's middle sideways, its top and its bottom
_CORRELATED_STEPS = 8  # that share one error
_MIN_DISTANCE = 0.5  # body heights from the camera
_MIN_VARIANCE = 1e-4  # of a position, in body heights squared
_UNMEASURED = 1e6  # a factor on the variance of the last sample, which has no box
_ACCELERATION_SIGMA = 0.003  # body heights a step squared


def floor_under(view: FeatureView, model: GaitModel) -> float:
    """Its z, if the highest feature is the top of the walker and the lowest is on the ground."""
    top, bottom = _slopes(view.ends).T
    _, height = model.extent
    return float(np.median(view.camera_positions[:-1, 2] + bottom * height / (top - bottom + 1e-4)))


def ground_path(view: FeatureView, model: GaitModel, floor: float) -> np.ndarray:
    """(samples, 2) of the middle of the walker's box."""
    cameras = view.camera_positions[:-1]
    ahead = unit(view.ends.mean(1)[:, :2])
    right = ahead[:, ::-1] * [1, -1]
    _, height = model.extent
    rises = np.array([height, 0]) + floor - cameras[:, 2:]  # (steps, 2) from the camera to the top and the bottom

    def on_the_ground(boxes: np.ndarray) -> np.ndarray:
        """(..., steps, 2), from an angle to the right and the slopes of top and bottom (..., steps, 3)."""
        sideways = boxes[..., :1]
        slopes = boxes[..., 1:]
        distances = (rises * slopes).sum(-1, keepdims=True) / ((slopes**2).sum(-1, keepdims=True) + 1e-9)
        return cameras[:, :2] + distances.clip(_MIN_DISTANCE) * (ahead + sideways * right)

    measured = np.c_[np.zeros(len(ahead)), _slopes(view.ends)]
    positions, covariances = unscented(on_the_ground, measured, np.outer(view.sizes, _BOX_SIGMAS))
    covariances = per_sample(covariances + _MIN_VARIANCE * np.eye(2))
    covariances[-1] *= _UNMEASURED
    return smooth_fit(per_sample(positions), _CORRELATED_STEPS * covariances, _ACCELERATION_SIGMA)


def unscented(
    transform: Callable[[np.ndarray], np.ndarray], means: np.ndarray, sigmas: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Gaussians (n, d) with independent axes, carried through a function: means (n, e) and covariances (n, e, e)."""
    axes = np.sqrt(means.shape[1]) * np.eye(means.shape[1])
    sigma_points = transform(means + np.r_[axes, -axes][:, None] * sigmas)
    offsets = sigma_points - sigma_points.mean(0)
    return sigma_points.mean(0), np.einsum("sni,snj->nij", offsets, offsets) / len(sigma_points)


def smooth_fit(positions: np.ndarray, covariances: np.ndarray, acceleration_sigma: float) -> np.ndarray:
    """A path (n, d) near `positions` (n, d) with `covariances` (n, d, d), by weighted least squares (eq. 5.8).

    A penalty on acceleration replaces the polynomial, so any path fits.
    """
    count, axes = positions.shape
    precisions = sparse.bsr_array((np.linalg.inv(covariances), np.arange(count), np.arange(count + 1)))
    prior = sparse.kron(roughness(count, 2) / acceleration_sigma**2, np.eye(axes))
    return sparse.linalg.spsolve((precisions + prior).tocsc(), precisions @ positions.ravel()).reshape(count, axes)


def roughness(count: int, order: int) -> sparse.csr_array:
    """(count, count): the quadratic form of the sum of a signal's squared differences of this order."""
    differences = sparse.eye_array(count, format="csr")
    for _ in range(order):
        differences = differences[1:] - differences[:-1]
    return (differences.T @ differences).tocsr()


def _slopes(rays: np.ndarray) -> np.ndarray:
    """(...): the rise of rays (..., 3) over their run."""
    return rays[..., 2] / np.linalg.norm(rays[..., :2], axis=-1)
