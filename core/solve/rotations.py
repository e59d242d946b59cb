"""Between rotation matrices and rotation vectors. Each step of a solve needs them, and SciPy is much slower."""

import numpy as np
from scipy.spatial.transform import Rotation

from ..base.geometry import length

CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).swapaxes(1, 2)  # (3, 3, 3): the matrix of each axis's cross product
_NEAR_HALF_TURN = -0.9999  # a cosine; under it, the skew part of a matrix is too small to tell the axis


def rotation_vectors(rotations: np.ndarray) -> np.ndarray:
    """(..., 3) from matrices (..., 3, 3)."""
    flat = rotations.reshape(-1, 9)
    skew = flat @ CROSS.reshape(3, 9).T / 2  # the axis times the sine
    cosine = (flat @ np.eye(3).ravel() - 1) / 2
    sine = length(skew) + 1e-30
    vectors = skew * (np.arctan2(sine, cosine) / sine)[:, None]
    if (half_turns := cosine < _NEAR_HALF_TURN).any():
        vectors[half_turns] = Rotation.from_matrix(flat[half_turns].reshape(-1, 3, 3), assume_valid=True).as_rotvec()
    return vectors.reshape(rotations.shape[:-1])


def rotation_matrices(vectors: np.ndarray) -> np.ndarray:
    """(..., 3, 3) from rotation vectors (..., 3), by Rodrigues' formula."""
    flat = vectors.reshape(-1, 3)
    angles = length(flat)[:, None] + 1e-30
    axes = flat / angles
    cosine = np.cos(angles)
    matrices = np.einsum("ni,nj->nij", (1 - cosine) * axes, axes).reshape(-1, 9)
    matrices += (np.sin(angles) * axes) @ CROSS.reshape(3, 9)
    matrices[:, ::4] += cosine
    return matrices.reshape(*vectors.shape, 3)
