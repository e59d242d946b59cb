"""What straight edges say: nearly upright ones are upright, and in built places the rest meet at right angles.

Directions are in the axes of a first guess at the camera's world. A `zoom` is a factor on that camera's focal length.
"""

import numpy as np

from ..base.geometry import unit
from ..model.camera import Camera
from ..model.scenery import Scenery

DOUBT = np.radians(0.6)
_FULL_LENGTH = 0.12  # radians; shorter edges count for less
_TILTS = np.radians(np.mgrid[-21:22:1.5, -12:13:1.0]).reshape(2, -1).T
_ZOOMS, _HEADINGS = np.geomspace(0.45, 2.8, 25), np.radians(np.arange(0, 90, 1.5))


class Edges:
    def __init__(self, scenery: Scenery, camera: Camera, fps: float) -> None:
        self._turns = camera.rotations_at(scenery.edge_times * fps)
        rays = camera.rays(scenery.edges, scenery.edge_times * fps) @ self._turns.swapaxes(1, 2)
        ends = rays[..., :2] / rays[..., 2:]
        self._middles, self._along = ends.mean(1), unit(ends[:, 1] - ends[:, 0])
        lengths = np.linalg.norm(rays[:, 0] - rays[:, 1], axis=1)
        self.weights = (lengths / _FULL_LENGTH).clip(max=1) / max(len(set(scenery.edge_times)), 1)

    def lean(self, directions: np.ndarray, zoom: float = 1) -> np.ndarray:
        """(..., edges): the angle in the picture between each edge and a line that runs in each direction (..., 3)."""
        x, y, z = np.moveaxis(np.tensordot(directions, self._turns, (-1, -1)), -1, 0)
        x, y = zoom * x - z * self._middles[:, 0], zoom * y - z * self._middles[:, 1]
        return (self._along[:, 0] * y - self._along[:, 1] * x) / np.sqrt(x * x + y * y + 1e-12)

    def upright_near(self, up: np.ndarray, doubt: float) -> np.ndarray:
        """The direction near `up` in which most edges run."""
        candidates = unit(up + np.c_[_TILTS[:, 1], _TILTS[:, 0], np.zeros(len(_TILTS))])
        score = _fit(self.lean(candidates)) @ self.weights - (_TILTS**2).sum(1) / (2 * doubt**2)
        return candidates[score.argmax()]

    def lens(self, up: np.ndarray, doubt: float) -> tuple[float, float]:
        """The mean and spread of the zoom's logarithm, which was 0 and `doubt` before the level edges were heard."""
        others, scores = self.weights * (1 - _fit(self.lean(up))), []
        for zoom in _ZOOMS:
            top = unit(up * [1, zoom, 1])
            right = unit(np.cross([0, 1, 0], top))
            level = np.outer(np.cos(_HEADINGS), right) + np.outer(np.sin(_HEADINGS), np.cross(top, right))
            fit = _fit(self.lean(np.array([level, np.cross(top, level)]), zoom)).max(0)
            scores.append((fit @ others).max() - np.log(zoom) ** 2 / (2 * doubt**2))
        belief = np.exp(scores - np.max(scores))
        mean = np.average(np.log(_ZOOMS), weights=belief)
        return float(mean), float(np.sqrt(np.average((np.log(_ZOOMS) - mean) ** 2, weights=belief) + 0.05**2))


def _fit(lean: np.ndarray) -> np.ndarray:
    return 1 / (1 + (lean / (2 * DOUBT)) ** 2) ** 2
