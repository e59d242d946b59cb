"""What the background shows of the camera."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..base.geometry import flipped_pixels
from ..base.signals import interpolate, nearest
from .clip import Clip
from .keypoints import Keypoints

WORKING_SIDE = 480  # about the long side of the pictures that corners are followed in
STILL_PIXELS = 0.4  # of those pictures; a corner that shifts less is at rest
FEWEST_CORNERS = 8  # that can show a camera's motion
_BODY_MARGIN = 0.12  # of a body's size, around its keypoints
_BODY_LINGERS = 1.0  # seconds before and after it was seen, as it enters or leaves the picture


@dataclass(frozen=True)
class Scenery:
    """Corners are followed from key pictures, not from neighbours, so that errors do not add up. All in pixels."""

    times: np.ndarray  # (pictures,)
    keys: np.ndarray  # (pictures,) the earlier picture that each is compared with; a camera's first is its own
    corners: np.ndarray  # (pictures, 2, CORNERS, 2) in the key, and in the picture; NaN where lost
    edge_times: np.ndarray  # (edges,)
    edges: np.ndarray  # (edges, 2, 2) both ends
    bars: np.ndarray | None = None  # (pictures, 2) the width of those left and right, and of those above and below
    upright: bool = False  # sideways footage was turned before it was looked at; older takes leave that to the solve

    def filmed_size(self, clip: Clip) -> np.ndarray:
        """(2,): the width and height of what the camera filmed, which is the frame less its bars."""
        return clip.size if self.bars is None else (clip.size - 2 * np.median(self.bars, axis=0)).clip(1)

    def without_people(self, bodies: Iterable[Keypoints]) -> "Scenery":
        scenery = self
        for body in bodies:
            scenery = scenery.without(body.times, body.pixels)
        return scenery

    def without(self, times: np.ndarray, body: np.ndarray) -> "Scenery":
        """Without the corners and edges on a body. `body` (times, n, 2) are pixels all over it."""
        boxes = np.stack([body.min(1), body.max(1)], 1)

        def covered(pixels: np.ndarray, at: np.ndarray) -> np.ndarray:
            """(at, n) for `pixels` (at, n, 2)."""
            box = interpolate(at, times, boxes)
            margin = _BODY_MARGIN * np.ptp(box, axis=1).max(1)[:, None, None]
            inside = ((pixels > box[:, :1] - margin) & (pixels < box[:, 1:] + margin)).all(-1)
            present = abs(times[nearest(at, times)] - at) < _BODY_LINGERS
            return inside & present[:, None]

        hidden = covered(self.corners[:, 0], self.times[self.keys]) | covered(self.corners[:, 1], self.times)
        clear = ~covered(self.edges.mean(1, keepdims=True), self.edge_times)[:, 0]
        corners = np.where(hidden[:, None, :, None], np.nan, self.corners)
        return replace(self, corners=corners, edges=self.edges[clear], edge_times=self.edge_times[clear])

    def during(self, start: float, stop: float) -> "Scenery":
        """Pictures whose key lies before `start` are taken for being at rest."""
        rows = slice(*np.searchsorted(self.times, [start, stop]))
        keys = self.keys[rows] - rows.start
        edges = (self.edge_times >= start) & (self.edge_times < stop)
        return replace(
            self,
            times=self.times[rows],
            keys=keys.clip(0),
            corners=np.where(keys[:, None, None, None] < 0, np.nan, self.corners[rows]),
            edge_times=self.edge_times[edges],
            edges=self.edges[edges],
            bars=None if self.bars is None else self.bars[rows],
        )

    def retimed(self, speed: float) -> "Scenery":
        return replace(self, times=self.times / speed, edge_times=self.edge_times / speed)

    def mirrored(self, width: int) -> "Scenery":
        return replace(self, corners=flipped_pixels(self.corners, width), edges=flipped_pixels(self.edges, width))
