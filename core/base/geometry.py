"""Small pieces of geometry that several parts share."""

import numpy as np

UP = np.array([0.0, 0.0, 1.0])
_SKEW = np.array([0.6, 0.48, 0.64])  # a unit vector along no axis


def unit(vectors: np.ndarray) -> np.ndarray:
    """Vectors (..., n) of length 1. Zero stays zero."""
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-18)[..., None]


def dot(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """(...) of vectors (..., n). For short vectors, this is several times as quick as a product and a sum."""
    return np.einsum("...i,...i", one, other)


def length(vectors: np.ndarray) -> np.ndarray:
    """(...) of vectors (..., n)."""
    return np.sqrt(dot(vectors, vectors))


def looking(forward: np.ndarray, up: np.ndarray = UP) -> np.ndarray:
    """Rotations (..., 3, 3) into a level camera that looks along `forward`: rows right, down and forward."""
    forward = unit(forward)
    right = unit(np.cross(forward, up) + [1e-9, 0, 0])
    return np.stack([right, np.cross(forward, right), forward], -2)


def facing(angles: np.ndarray) -> np.ndarray:
    """Rotations (..., 3, 3) about Z, by these angles."""
    cos, sin, zero = np.cos(angles), np.sin(angles), np.zeros_like(angles)
    return np.stack([cos, -sin, zero, sin, cos, zero, zero, zero, zero + 1], -1).reshape(*cos.shape, 3, 3)


def rotate(rotations: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Matrices (..., 3, 3) times vectors (..., 3)."""
    return np.einsum("...ij,...j->...i", rotations, vectors)


def from_axes(x: np.ndarray, z: np.ndarray) -> np.ndarray:
    """The rotations (..., 3, 3) whose X and Z axes are nearest to these (..., 3), favouring neither."""
    middle = unit(unit(x) + unit(z))
    across = unit(unit(x) - unit(z))
    x = (middle + across) / np.sqrt(2)
    z = (middle - across) / np.sqrt(2)
    return np.stack([x, np.cross(z, x), z], -1)


def nearest_rotation(matrices: np.ndarray) -> np.ndarray:
    """For each of the matrices (..., 3, 3)."""
    u, _, vt = np.linalg.svd(matrices)
    u[..., 2] *= np.sign(np.linalg.det(u @ vt))[..., None]
    return u @ vt


def arc(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The shortest rotations (..., 3, 3) that take directions (..., 3) to others: two reflections."""
    start = unit(start)
    middle = unit(start + unit(end) + 1e-7 * np.cross(start, _SKEW))  # defined for opposite directions too
    first, second = (np.eye(3) - 2 * axis[..., None] * axis[..., None, :] for axis in (start, middle))
    return second @ first


def heading(rotations: np.ndarray) -> np.ndarray:
    """The angle about Z by which rotations (..., 3, 3) have turned a body's left, which is +X."""
    return np.arctan2(rotations[..., 1, 0], rotations[..., 0, 0])


def flipped_pixels(pixels: np.ndarray, width: int) -> np.ndarray:
    """Points (..., 2 or more) whose first number is x, in a picture that is flipped from left to right."""
    return np.concatenate([width - 1 - pixels[..., :1], pixels[..., 1:]], -1)
