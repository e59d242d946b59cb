"""What the background shows of the camera."""

from dataclasses import dataclass

import numpy as np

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
        """Of one camera."""
        first, end = np.searchsorted(self.times, [start, stop])
        edges = (self.edge_times >= start) & (self.edge_times < stop)
        followed = self.times[first:end], self.keys[first:end] - first, self.corners[first:end]
        return Scenery(*followed, self.edge_times[edges], self.edges[edges])
