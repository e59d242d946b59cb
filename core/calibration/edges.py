"""What straight edges say: nearly upright ones are upright, and in built places the rest meet at right angles.

Directions are in the axes of a first guess at the camera's world. A `zoom` is a factor on that camera's focal length.
"""

import numpy as np

from ..base.geometry import unit
from ..model.camera import Camera
from ..model.scenery import Scenery

EDGE_SIGMA = np.radians(0.6)
_FULL_LENGTH = 0.12  # radians; shorter edges count for less
_PITCHES = np.radians(np.arange(-21, 22, 1.5))
_ROLLS = np.radians(np.arange(-12, 13, 1.0))
_HEADINGS = np.radians(np.arange(0, 90, 1.5))
_ZOOMS = np.geomspace(0.45, 2.8, 25)
_LEAST_ZOOM_SIGMA = 0.05  # of its logarithm


class Edges:
    def __init__(self, scenery: Scenery, camera: Camera, fps: float) -> None:
        frames = scenery.edge_times * fps
        self._rotations = camera.rotations_at(frames)
        rays = camera.rays(scenery.edges, frames) @ self._rotations.swapaxes(1, 2)  # in the camera's axes
        ends = rays[..., :2] / rays[..., 2:]
        self._middles = ends.mean(1)
        self._along = unit(ends[:, 1] - ends[:, 0])
        lengths = np.linalg.norm(rays[:, 0] - rays[:, 1], axis=1)
        pictures = max(len(set(scenery.edge_times)), 1)
        self.weights = (lengths / _FULL_LENGTH).clip(max=1) / pictures

    def lean(self, directions: np.ndarray, zoom: float = 1) -> np.ndarray:
        """(..., edges): the angle in the picture between each edge and a line that runs in each direction (..., 3)."""
        x, y, z = np.moveaxis(np.tensordot(directions, self._rotations, (-1, -1)), -1, 0)
        x = zoom * x - z * self._middles[:, 0]  # from the edge's middle towards the vanishing point
        y = zoom * y - z * self._middles[:, 1]
        return (self._along[:, 0] * y - self._along[:, 1] * x) / np.sqrt(x * x + y * y + 1e-12)

    def upright_near(self, up: np.ndarray, sigma: float) -> np.ndarray:
        """The direction (3,) in which most edges run, given that it is about `sigma` radians from `up`."""
        tilts = np.stack(np.meshgrid(_ROLLS, _PITCHES, [0]), -1).reshape(-1, 3)
        candidates = unit(up + tilts)
        scores = _agreement(self.lean(candidates)) @ self.weights - (tilts**2).sum(1) / (2 * sigma**2)
        return candidates[scores.argmax()]

    def log_zoom(self, up: np.ndarray, sigma: float) -> tuple[float, float]:
        """Its mean and sigma by the level edges. Without them, those are 0 and `sigma`."""
        not_upright = self.weights * (1 - _agreement(self.lean(up)))
        log_zooms = np.log(_ZOOMS)
        scores = np.array([self._level_score(up, zoom, not_upright) for zoom in _ZOOMS])
        scores -= log_zooms**2 / (2 * sigma**2)
        posterior = np.exp(scores - scores.max())
        mean = np.average(log_zooms, weights=posterior)
        variance = np.average((log_zooms - mean) ** 2, weights=posterior)
        return float(mean), float(np.sqrt(variance + _LEAST_ZOOM_SIGMA**2))

    def _level_score(self, up: np.ndarray, zoom: float, weights: np.ndarray) -> float:
        """The sum of the `weights` (edges,) of those that run along the walls of a room, at its best heading."""
        up = unit(up * [1, zoom, 1])  # upright edges keep their vanishing point
        right = unit(np.cross([0, 1, 0], up))
        along_a_wall = np.outer(np.cos(_HEADINGS), right) + np.outer(np.sin(_HEADINGS), np.cross(up, right))
        walls = np.array([along_a_wall, np.cross(up, along_a_wall)])
        return float((_agreement(self.lean(walls, zoom)).max(0) @ weights).max())


def _agreement(lean: np.ndarray) -> np.ndarray:
    """1 for an edge that runs in the direction, and 0 for one that does not."""
    return 1 / (1 + (lean / (2 * EDGE_SIGMA)) ** 2) ** 2
