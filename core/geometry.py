"""Small pieces of geometry that several parts share."""

import numpy as np

UP = np.array([0.0, 0.0, 1.0])


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-18)[..., None]


def looking(forward: np.ndarray, up: np.ndarray = UP) -> np.ndarray:
    """Rotations (..., 3, 3) into a level camera that looks along `forward`: rows right, down and forward."""
    forward = unit(forward)
    right = unit(np.cross(forward, up) + [1e-9, 0, 0])
    return np.stack([right, np.cross(forward, right), forward], -2)


def facing(heading: np.ndarray) -> np.ndarray:
    """Rotations (..., 3, 3) about Z, by these angles."""
    cos, sin, zero = np.cos(heading), np.sin(heading), np.zeros_like(heading)
    return np.stack([cos, -sin, zero, sin, cos, zero, zero, zero, zero + 1], -1).reshape(*cos.shape, 3, 3)


def rotate(turns: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.einsum("...ij,...j->...i", turns, vectors)


def from_axes(x: np.ndarray, z: np.ndarray) -> np.ndarray:
    """The rotations whose X and Z axes are nearest to these, favouring neither."""
    middle, across = unit(unit(x) + unit(z)), unit(unit(x) - unit(z))
    x, z = (middle + across) / np.sqrt(2), (middle - across) / np.sqrt(2)
    return np.stack([x, np.cross(z, x), z], -1)


def nearest_rotation(matrices: np.ndarray) -> np.ndarray:
    u, _, vt = np.linalg.svd(matrices)
    u[..., 2] *= np.sign(np.linalg.det(u @ vt))[..., None]
    return u @ vt
