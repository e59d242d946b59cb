"""The walker's path over the ground, and their height against the camera's (section 5.2)."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ..base.geometry import unit
from ..model.gait_model import GaitModel
from .scene import FeatureView

_END_DOUBTS = np.array([0.04, 0.03, 0.05])  # body heights: across, at the top and at the bottom
_CORRELATION = 8  # steps that share one error
_SWERVE = 0.003  # body heights a sample squared


def floor_under(sight: FeatureView, model: GaitModel) -> float:
    """Its z, if the highest feature is the top of the walker and the lowest is on the ground."""
    top, bottom = _slopes(sight.ends).T
    return float(np.median(sight.cameras[:-1, 2] + bottom * model.extent[1] / (top - bottom + 1e-4)))


def ground_path(sight: FeatureView, model: GaitModel, floor: float) -> np.ndarray:
    """(samples, 2) of the middle of the walker's box."""
    ahead = unit(sight.ends.mean(1)[:, :2])
    rises = np.array([model.extent[1], 0]) + floor - sight.cameras[:-1, 2:]

    def on_the_ground(seen: np.ndarray) -> np.ndarray:
        away = (rises * seen[..., 1:]).sum(-1, keepdims=True) / ((seen[..., 1:] ** 2).sum(-1, keepdims=True) + 1e-9)
        return sight.cameras[:-1, :2] + away.clip(0.5) * (ahead + seen[..., :1] * ahead[:, ::-1] * [1, -1])

    seen = np.c_[np.zeros(len(ahead)), _slopes(sight.ends)]
    places, covariances = unscented(on_the_ground, seen, np.outer(sight.sizes, _END_DOUBTS))
    covariances += 1e-4 * np.eye(2)
    return smooth_fit(np.r_[places, places[-1:]], _CORRELATION * np.r_[covariances, 1e6 * covariances[-1:]], _SWERVE)


def unscented(
    transform: Callable[[np.ndarray], np.ndarray], means: np.ndarray, spreads: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Gaussians (n, d) with independent axes, carried through a function: the new means and covariances."""
    axes = np.sqrt(means.shape[1]) * np.eye(means.shape[1])
    moved = transform(means + np.r_[axes, -axes][:, None] * spreads)
    offsets = moved - moved.mean(0)
    return moved.mean(0), np.einsum("sni,snj->nij", offsets, offsets) / len(moved)


def smooth_fit(places: np.ndarray, covariances: np.ndarray, swerve: float) -> np.ndarray:
    """Weighted least squares (eq. 5.8). A penalty on acceleration replaces the polynomial, so any path fits."""
    count, axes = places.shape
    weights = sparse.bsr_array((np.linalg.inv(covariances), np.arange(count), np.arange(count + 1)))
    stiffness = sparse.kron(roughness(count, 2) / swerve**2, np.eye(axes))
    return sparse.linalg.spsolve((weights + stiffness).tocsc(), weights @ places.ravel()).reshape(count, axes)


def roughness(count: int, order: int) -> sparse.csr_array:
    """The matrix of the sum of a signal's squared differences of this order."""
    differences = sparse.eye_array(count, format="csr")
    for _ in range(order):
        differences = differences[1:] - differences[:-1]
    return differences.T @ differences


def _slopes(rays: np.ndarray) -> np.ndarray:
    return rays[..., 2] / np.linalg.norm(rays[..., :2], axis=-1)
