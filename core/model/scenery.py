"""What the background shows of the camera."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.geometry import flipped_pixels

WORKING_SIDE = 480  # about the long side of the pictures that corners are followed in


@dataclass(frozen=True)
class Scenery:
    """Corners are followed from key pictures, not from neighbours, so that errors do not add up. All in pixels."""

    times: np.ndarray  # (pictures,)
    keys: np.ndarray  # (pictures,) the earlier picture that each is compared with; a camera's first is its own
    corners: np.ndarray  # (pictures, 2, CORNERS, 2) in the key, and in the picture; NaN where lost
    edge_times: np.ndarray  # (edges,)
    edges: np.ndarray  # (edges, 2, 2) both ends

    def during(self, start: float, stop: float) -> "Scenery":
        """Pictures whose key lies before `start` are taken for being at rest."""
        rows = slice(*np.searchsorted(self.times, [start, stop]))
        keys = self.keys[rows] - rows.start
        corners = np.where(keys[:, None, None, None] < 0, np.nan, self.corners[rows])
        edges = (self.edge_times >= start) & (self.edge_times < stop)
        return Scenery(self.times[rows], keys.clip(0), corners, self.edge_times[edges], self.edges[edges])

    def retimed(self, speed: float) -> "Scenery":
        return replace(self, times=self.times / speed, edge_times=self.edge_times / speed)

    def mirrored(self, width: int) -> "Scenery":
        return replace(self, corners=flipped_pixels(self.corners, width), edges=flipped_pixels(self.edges, width))
