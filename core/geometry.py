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
