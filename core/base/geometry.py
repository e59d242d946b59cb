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


def facing(angles: np.ndarray) -> np.ndarray:
    """Rotations (..., 3, 3) about Z, by these angles."""
    cos, sin, zero = np.cos(angles), np.sin(angles), np.zeros_like(angles)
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


def arc(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The shortest rotations (..., 3, 3) that take directions to others: two reflections."""
    start = unit(start)
    middle = unit(start + unit(end) + 1e-7 * np.cross(start, [0.6, 0.48, 0.64]))
    first, second = (np.eye(3) - 2 * axis[..., None] * axis[..., None, :] for axis in (start, middle))
    return second @ first


def heading(turns: np.ndarray) -> np.ndarray:
    """The angle about Z by which rotations (..., 3, 3) have turned a body's left, which is +X."""
    return np.arctan2(turns[..., 1, 0], turns[..., 0, 0])


def flipped_pixels(pixels: np.ndarray, width: int) -> np.ndarray:
    """Points (..., 2 or more) whose first number is x, in a picture that is flipped from left to right."""
    return np.concatenate([width - 1 - pixels[..., :1], pixels[..., 1:]], -1)
