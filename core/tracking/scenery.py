"""What the footage shows of the camera: how corners in the background move, and where straight edges lie."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from ..footage import Picture
from ..footage.shot_detection import Overview
from ..model.keypoints import Keypoints
from ..model.scenery import WORKING_SIDE, Scenery

CORNERS = 100
_STILL_PIXELS, _STILL_STEP_SECONDS = 0.3, 0.15  # a camera at rest is checked less often
_EDGE_PICTURES, _EDGES, _EDGE_SIDE = 2, 200, 900


class SceneryWatcher:
    """Looks at pictures as they pass on their way to something else."""

    def __init__(self, seconds: float) -> None:
        self._edge_step = seconds / _EDGE_PICTURES
        self._times: list[float] = []
        self._keys: list[int] = []
        self._corners: list[np.ndarray] = []
        self._edges: list[np.ndarray] = [np.zeros((0, 5))]
        self._key: tuple[int, np.ndarray, np.ndarray] | None = None  # its number, picture and corners
        self._latest = np.zeros((0, 2), "f4")
        self._corners_due = self._edges_due = -np.inf

    def watching(self, overviews: Iterable[Overview]) -> Iterator[Overview]:
        for overview in overviews:
            yield overview
            picture = overview.picture
            if overview.cut and overview.cut.new_camera:
                self._key, self._corners_due, self._edges_due = None, -np.inf, -np.inf
            if picture.time >= self._corners_due:
                self._follow_corners(picture)
            if picture.time >= self._edges_due:
                self._find_edges(picture)

    def scenery(self, people: list[Keypoints]) -> Scenery:
        """`people` are everybody who was followed meanwhile."""
        edges, corners = np.concatenate(self._edges), np.array(self._corners, "f4")
        return Scenery(
            np.array(self._times), np.array(self._keys), corners, edges[:, 0], edges[:, 1:].reshape(-1, 2, 2)
        )

    def _follow_corners(self, picture: Picture) -> None:
        grey, factor = _shrunk(picture, WORKING_SIDE)
        key, key_grey, start = self._key or self._new_key(grey)
        pairs, kept, shift = np.full((2, CORNERS, 2), np.nan), np.zeros(0, bool), np.zeros(1)
        if len(start):
            flags = cv2.OPTFLOW_USE_INITIAL_FLOW
            self._latest, found, error = cv2.calcOpticalFlowPyrLK(
                key_grey, grey, start, self._latest, winSize=(16, 16), flags=flags
            )
            kept = (found.ravel() > 0) & (error.ravel() < 16)
            pairs[:, : kept.sum()] = (np.array([start[kept], self._latest[kept]]) + 0.5) * factor - 0.5
            shift = np.linalg.norm(self._latest - start, axis=1)
        if kept.sum() <= 0.6 * len(kept) or np.median(shift) > 0.1 * max(grey.shape):
            self._new_key(grey)
        self._times.append(picture.time)
        self._keys.append(key)
        self._corners.append(pairs)
        still = len(self._times) > 3 + key and np.median(shift) < _STILL_PIXELS
        self._corners_due = picture.time + (_STILL_STEP_SECONDS if still else 0.025)

    def _new_key(self, grey: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
        found = cv2.goodFeaturesToTrack(grey, CORNERS, 0.005, max(grey.shape) / 22)
        self._latest = np.zeros((0, 2), "f4") if found is None else found.reshape(-1, 2)
        self._key = len(self._times), grey, self._latest.copy()
        return self._key

    def _find_edges(self, picture: Picture) -> None:
        grey, factor = _shrunk(picture, _EDGE_SIDE)
        found = cv2.createLineSegmentDetector(cv2.LSD_REFINE_NONE, 0.7).detect(grey)[0]
        if found is not None:
            ends = (found.reshape(-1, 4) + 0.5) * np.tile(factor, 2) - 0.5
            longest = ends[np.argsort(-np.linalg.norm(ends[:, :2] - ends[:, 2:], axis=1))[:_EDGES]]
            self._edges.append(np.c_[np.full(len(longest), picture.time), longest])
        self._edges_due = picture.time + self._edge_step


def _shrunk(picture: Picture, side: int) -> tuple[np.ndarray, np.ndarray]:
    """In grey, smaller by about a whole factor, and the exact one along each axis."""
    size = picture.clip.shrunk(max(picture.clip.size) / max(round(max(picture.clip.size) / side), 1))
    return picture.grey(size), picture.clip.size / size
