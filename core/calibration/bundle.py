"""A camera that travels: bundle adjustment of the pictures that share one key, with each corner's inverse depth.

Axes are the key camera's. A corner with the ray r and the inverse depth d shows in a picture along R r + d t.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import median_filter
from scipy.spatial.transform import Rotation

from ..base.geometry import rotate
from .consensus import quantiles, typical_errors

_INDEPENDENT_PICTURES = 4  # a corner's errors repeat, so more pictures than these add no certainty
_TRANSLATION_SIGMA = 1.0  # in the unit of depth
_ROTATION_SIGMA = 1.0  # radians in one step
_POSE_ITERATIONS = 3  # before the depths are set free
_RESTART = 6  # the iteration at which each pose is taken from its neighbours in time
_NEIGHBOURS = 15  # pictures
# Working pixels of error beyond which a corner counts as an outlier, for each iteration. It starts wide, or else a
# flat wall settles on a wrong pose that makes outliers of the few corners in front of it.
_OUTLIER_SCALES = np.geomspace(8, 0.3, 14)


@dataclass(frozen=True)
class DepthPrior:
    mean: np.ndarray  # (corners,) inverse depths
    sigma: np.ndarray  # (corners,)


@dataclass(frozen=True)
class Bundle:
    rotations: np.ndarray  # (pictures, 3, 3) R
    translations: np.ndarray  # (pictures, 3) t
    inverse_depths: np.ndarray  # (corners,)
    errors: np.ndarray  # (pictures, 2) as `typical_errors` gives them, in focal lengths

    def directions(self, rays: np.ndarray) -> np.ndarray:
        """(pictures, corners, 3): the corners in each picture's axes, times their inverse depths in the key."""
        return rays @ self.rotations.swapaxes(1, 2) + self.inverse_depths[:, None] * self.translations[:, None]


def adjust(rays: np.ndarray, observed: np.ndarray, rotations: np.ndarray, prior: DepthPrior, pixel: float) -> Bundle:
    """Gauss-Newton from these `rotations` (pictures, 3, 3) and no travel.

    `rays` (corners, 3) have z = 1. `observed` (pictures, corners, 2) has NaN for lost corners. Like `pixel`, which
    is a working pixel's width, it is in focal lengths.
    """
    known = np.isfinite(observed[..., 0])
    bundle = Bundle(rotations, np.zeros((len(observed), 3)), prior.mean, np.zeros((len(observed), 2)))
    independence = min(_INDEPENDENT_PICTURES / len(observed), 1)
    pose_prior = np.repeat([_ROTATION_SIGMA**-2, _TRANSLATION_SIGMA**-2], 3) / len(observed)
    for iteration, outlier_scale in enumerate(_OUTLIER_SCALES):
        if iteration == _RESTART:
            bundle = _like_their_neighbours(bundle)
        residuals, by_pose, by_depth = _linearised(bundle, rays, observed)
        errors = np.linalg.norm(residuals, axis=-1)
        scales = outlier_scale * pixel + quantiles(errors, known, 0.5)[:, None]
        weights = (2 * independence * known / (scales**2 + errors**2))[..., None]  # Cauchy's

        weighted = (weights[..., None] * by_pose).reshape(len(observed), -1, 6).swapaxes(1, 2)
        pose_covariance = np.linalg.inv(weighted @ by_pose.reshape(len(observed), -1, 6) + np.diag(pose_prior))
        pose_gradient = rotate(weighted, residuals.reshape(len(observed), -1))
        pose_gradient[:, 3:] -= pose_prior[3:] * bundle.translations
        pose_step = rotate(pose_covariance, pose_gradient)

        depth_step = np.zeros(len(rays))
        if iteration >= _POSE_ITERATIONS:  # by the Schur complement, as each picture's pose has a block to itself
            coupling = np.einsum("pcki,pck->pic", by_pose, weights * by_depth)  # (pictures, 6, corners)
            gain = pose_covariance @ coupling
            hessian = np.diag((weights * by_depth**2).sum((0, 2)) + prior.sigma**-2)
            hessian -= coupling.reshape(-1, len(rays)).T @ gain.reshape(-1, len(rays))
            gradient = (weights * by_depth * residuals).sum((0, 2)) - np.einsum("pic,pi->c", coupling, pose_step)
            gradient += (prior.mean - bundle.inverse_depths) / prior.sigma**2
            depth_step = np.linalg.solve(hessian, gradient)
            pose_step -= gain @ depth_step

        bundle = Bundle(
            rotations=Rotation.from_rotvec(pose_step[:, :3]).as_matrix() @ bundle.rotations,
            translations=bundle.translations + pose_step[:, 3:],
            inverse_depths=(bundle.inverse_depths + depth_step).clip(0),
            errors=typical_errors(errors, known),
        )
    return bundle


def _like_their_neighbours(bundle: Bundle) -> Bundle:
    """Two poses explain a flat wall equally well. A picture that chose the wrong one starts again from the others'."""
    poses = np.c_[Rotation.from_matrix(bundle.rotations).as_rotvec(), bundle.translations]
    poses = median_filter(poses, (min(_NEIGHBOURS, len(poses)), 1), mode="mirror")
    return replace(bundle, rotations=Rotation.from_rotvec(poses[:, :3]).as_matrix(), translations=poses[:, 3:])


def _linearised(bundle: Bundle, rays: np.ndarray, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Residuals (pictures, corners, 2), and the projection's slopes by the pose (..., 2, 6) and the depth (..., 2)."""
    directions = bundle.directions(rays)
    depths = directions[..., 2:].clip(0.1)
    projected = directions[..., :2] / depths
    by_direction = np.zeros((*projected.shape, 3))
    by_direction[..., :2] = np.eye(2)
    by_direction[..., 2] = -projected
    by_direction /= depths[..., None]
    turned = rays @ bundle.rotations.swapaxes(1, 2)
    by_rotation = np.cross(turned[:, :, None], by_direction)
    by_translation = by_direction * bundle.inverse_depths[:, None, None]
    by_depth = rotate(by_direction, bundle.translations[:, None])
    return np.nan_to_num(observed - projected), np.concatenate([by_rotation, by_translation], -1), by_depth
