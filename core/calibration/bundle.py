"""A camera that travels: bundle adjustment of the pictures that share one key, with each corner's inverse depth.

Axes are the key camera's. A corner with the ray r and the inverse depth d shows in a picture along R r + d t.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import median_filter

from ..base.geometry import rotate
from ..solve.rotations import CROSS, rotation_matrices, rotation_vectors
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
# The unknowns on which a corner's place in a picture depends: a turn and a translation, and its inverse depth.
_POSE = slice(0, 6)
_DEPTH = 6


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
    observed = np.nan_to_num(observed).swapaxes(1, 2).copy()  # (pictures, 2, corners), which is quicker
    for iteration, outlier_scale in enumerate(_OUTLIER_SCALES):
        if iteration == _RESTART:
            bundle = _like_their_neighbours(bundle)
        projected, slopes = _linearised(bundle, rays)
        residuals = observed - projected
        errors = np.sqrt(residuals[:, 0] ** 2 + residuals[:, 1] ** 2)
        scales = outlier_scale * pixel + quantiles(errors, known, 0.5)[:, None]
        weights = 2 * independence * known / (scales**2 + errors**2)  # Cauchy's

        weighted = weights[:, None, None] * slopes
        by_pose = slopes[:, _POSE].reshape(len(observed), 6, -1)
        weighted_by_pose = weighted[:, _POSE].reshape(by_pose.shape)
        pose_covariance = np.linalg.inv(weighted_by_pose @ by_pose.swapaxes(1, 2) + np.diag(pose_prior))
        pose_gradient = rotate(weighted_by_pose, residuals.reshape(len(observed), -1))
        pose_gradient[:, 3:] -= pose_prior[3:] * bundle.translations
        pose_step = rotate(pose_covariance, pose_gradient)

        depth_step = np.zeros(len(rays))
        if iteration >= _POSE_ITERATIONS:  # by the Schur complement, as each picture's pose has a block to itself
            with_depth = np.einsum("pukc,pkc->puc", slopes, weighted[:, _DEPTH])
            coupling = with_depth[:, _POSE].reshape(-1, len(rays))
            gain = pose_covariance @ with_depth[:, _POSE]
            hessian = np.diag(with_depth[:, _DEPTH].sum(0) + prior.sigma**-2)
            hessian -= coupling.T @ gain.reshape(coupling.shape)
            gradient = np.einsum("pkc,pkc->c", weighted[:, _DEPTH], residuals) - pose_step.ravel() @ coupling
            gradient += (prior.mean - bundle.inverse_depths) / prior.sigma**2
            depth_step = np.linalg.solve(hessian, gradient)
            pose_step -= gain @ depth_step

        bundle = replace(
            bundle,
            rotations=rotation_matrices(pose_step[:, :3]) @ bundle.rotations,
            translations=bundle.translations + pose_step[:, 3:],
            inverse_depths=np.maximum(bundle.inverse_depths + depth_step, 0),
        )
    return replace(bundle, errors=typical_errors(errors, known))


def _like_their_neighbours(bundle: Bundle) -> Bundle:
    """Two poses explain a flat wall equally well. A picture that chose the wrong one starts again from the others'."""
    poses = np.c_[rotation_vectors(bundle.rotations), bundle.translations]
    poses = median_filter(poses, (min(_NEIGHBOURS, len(poses)), 1), mode="mirror")
    return replace(bundle, rotations=rotation_matrices(poses[:, :3]), translations=poses[:, 3:])


def _linearised(bundle: Bundle, rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the corners project (pictures, 2, corners), and the slopes (pictures, unknowns, 2, corners) of that."""
    turned = bundle.rotations @ rays.T
    directions = turned + bundle.translations[..., None] * bundle.inverse_depths
    depths = np.maximum(directions[:, 2:], 0.1)
    projected = directions[:, :2] / depths

    moves = np.empty((len(turned), _DEPTH + 1, 3, len(rays)))  # of the directions, by each unknown
    moves[:, :3] = (CROSS.reshape(9, 3) @ turned).reshape(len(turned), 3, 3, -1)
    moves[:, 3:6] = np.eye(3)[..., None] * bundle.inverse_depths
    moves[:, _DEPTH] = bundle.translations[..., None]
    return projected, (moves[:, :, :2] - projected[:, None] * moves[:, :, 2:]) * (1 / depths[:, None])
