"""KLT features on whatever moves against the background, replaced as they are lost (Daubney, section 3.3).

Dense flow gives each search its start, as KLT alone loses a swinging foot.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from ..base.parallel import in_order
from ..footage import Picture
from ..model.features import Features

SLOTS = 200
_SHORTEST_STEP, _LONGEST_STEP = 1 / 45, 0.3  # seconds
_OVERVIEW_SIDE, _WINDOW_PIXELS = 320, 70_000  # the background is found in the first, the features in a window
_RANSAC_TOLERANCE, _LEAST_NOISE = 0.4, 0.03  # pixels of the overview
_CHANGED = 9  # grey levels
_KLT_WINDOW, _LONGEST_CORRECTION, _WORST_MATCH = (9, 9), 2.0, 22
_LONGEST_REST = 0.8  # seconds for which a feature that has moved may rest, as on a planted foot
_AHEAD = 5  # steps that other threads prepare


@dataclass(frozen=True)
class _Frame:
    time: float
    grey: np.ndarray
    overview: np.ndarray


@dataclass(frozen=True)
class Step:
    """Two pictures, cut down to a window around what moves. Arrays are in the window's pixels."""

    times: tuple[float, float]
    origin: np.ndarray  # (2,) of the window in the picture
    zoom: float  # the window's pixels for each of the picture's
    before: np.ndarray
    after: np.ndarray
    flow: np.ndarray  # (height, width, 2)
    background: np.ndarray  # (2, 3) where the background's pixels go
    noise: float
    foreground: np.ndarray  # (height, width) where the flow explains the change and the background's motion does not
    corners: np.ndarray  # (n, 2) on the foreground, best first
    spacing: float

    def from_picture(self, pixels: np.ndarray) -> np.ndarray:
        return (pixels - self.origin + 0.5) * self.zoom - 0.5

    def to_picture(self, points: np.ndarray) -> np.ndarray:
        return (points + 0.5) / self.zoom - 0.5 + self.origin


def dense_flow(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    dense = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    dense.setFinestScale(1)
    dense.setPatchStride(3)
    return dense.calc(before, after, None)


def carried(flow: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Where the flow takes points (n, 2)."""
    points = points.astype("f4")
    return points + cv2.remap(flow, points[None], None, cv2.INTER_LINEAR)[0]


def _follow(step: Step, points: np.ndarray) -> np.ndarray:
    """Where points (n, 2) of the window go. NaN for those that are lost."""
    points, guess = points.astype("f4"), carried(step.flow, points)
    options = {"winSize": _KLT_WINDOW, "maxLevel": 0, "flags": cv2.OPTFLOW_USE_INITIAL_FLOW}
    after, found, error = cv2.calcOpticalFlowPyrLK(step.before, step.after, points, guess.copy(), **options)
    near = np.linalg.norm(after - guess, axis=1) < _LONGEST_CORRECTION
    return np.where((near & (found.ravel() > 0) & (error.ravel() < _WORST_MATCH))[:, None], after, np.nan)


def track_features(pictures: Iterable[Picture]) -> Features | None:
    """None if nothing moves. A jump in the pictures' times ends all tracks."""
    rows: list[tuple] = []
    pixels, births, moved_at = np.full((SLOTS, 2), np.nan), np.zeros(SLOTS, "i4"), np.zeros(SLOTS)
    for step in _steps(pictures):
        now, points = step.times[0], step.from_picture(pixels)
        unbroken = bool(rows) and rows[-1][0][1] == now
        kept = unbroken & ((points >= 0) & (points <= np.array(step.before.shape[::-1]) - 1)).all(1)
        kept &= now - moved_at < _LONGEST_REST
        kept[kept] = _first_in_their_cells(points[kept], births[kept], 0.6 * step.spacing)
        crowded = (np.abs(step.corners[:, None] - points[kept]).max(-1) < 0.8 * step.spacing).any(1)
        fresh = step.corners[~crowded][: SLOTS - kept.sum()]
        slots = np.flatnonzero(~kept)[: len(fresh)]
        points[slots], births[slots], moved_at[slots], kept[slots] = fresh, len(rows), -np.inf, True
        if not kept.any():
            continue
        after = np.full_like(points, np.nan)
        after[kept] = _follow(step, points[kept])
        unexplained = np.linalg.norm(after - points @ step.background[:, :2].T - step.background[:, 2], axis=1)
        moving = unexplained > 0.15 + 3 * step.noise  # eq. 3.14
        moved_at[moving] = now
        ends = step.to_picture(np.stack([points, after], 1))
        ends[np.isnan(after[:, 0]) | np.isinf(moved_at)] = np.nan
        rows.append((step.times, ends.astype("f4"), births.copy(), moving, step.noise / step.zoom))
        pixels = ends[:, 1]
    return Features(*map(np.array, zip(*rows))) if rows else None


def _first_in_their_cells(points: np.ndarray, births: np.ndarray, cell: float) -> np.ndarray:
    """Features gather at edges that cover them. Keep the oldest of each cell of a grid."""
    order, kept = births.argsort(kind="stable"), np.zeros(len(points), bool)
    kept[order[np.unique(np.floor(points[order] / cell) @ [1, 4096], return_index=True)[1]]] = True
    return kept


def _steps(pictures: Iterable[Picture]) -> Iterator[Step]:
    pairs = (pair for pair in pairwise(_frames(pictures)) if pair[1].time - pair[0].time < _LONGEST_STEP)
    return filter(None, in_order(lambda pair: _step(*pair), pairs, _AHEAD))


def _frames(pictures: Iterable[Picture]) -> Iterator[_Frame]:
    """Not faster than needed, and without the repeated pictures of footage that was converted to a higher rate."""
    due, latest = -np.inf, None
    for picture in pictures:
        if picture.time >= due:
            due, grey = picture.time + _SHORTEST_STEP, picture.grey()
            overview = cv2.resize(grey, picture.clip.shrunk(_OVERVIEW_SIDE), interpolation=cv2.INTER_AREA)
            if latest is None or (cv2.absdiff(overview, latest) > _CHANGED).sum() > 8:
                latest = overview
                yield _Frame(picture.time, grey, overview)


def _step(before: _Frame, after: _Frame) -> Step | None:
    background, noise = background_motion(before.overview, after.overview)
    changed = cv2.blur(_difference(before.overview, after.overview, background), (3, 3)) > _CHANGED
    x, y, width, height = cv2.boundingRect(cv2.medianBlur(changed.astype(np.uint8), 3))
    if width * height < 16:
        return None
    factor, margin = before.grey.shape[1] / before.overview.shape[1], 0.12 * max(width, height) + 3
    low = np.maximum(factor * (np.array([x, y]) - margin), 0).astype(int)
    high = np.minimum(factor * (np.array([x + width, y + height]) + margin), before.grey.shape[::-1]).astype(int)
    zoom = min(float(np.sqrt(_WINDOW_PIXELS / np.prod(high - low))), 2)
    if zoom * (high - low).min() < 32:
        return None
    shrink = cv2.INTER_AREA if zoom < 0.5 else cv2.INTER_LINEAR
    first, second = (
        cv2.resize(frame.grey[low[1] : high[1], low[0] : high[0]], None, fx=zoom, fy=zoom, interpolation=shrink)
        for frame in (before, after)
    )
    to_window = np.array([[factor * zoom, 0, -zoom * low[0]], [0, factor * zoom, -zoom * low[1]], [0, 0, 1]])
    background = (to_window @ np.r_[background, [[0, 0, 1]]] @ np.linalg.inv(to_window))[:2]

    flow = dense_flow(first, second)
    pulled = cv2.remap(second, flow + np.indices(first.shape, "f4")[::-1].transpose(1, 2, 0), None, cv2.INTER_LINEAR)
    by_flow, by_background = (
        cv2.blur(miss, (5, 5)) for miss in (cv2.absdiff(first, pulled), _difference(first, second, background))
    )
    foreground = cv2.compare(by_background, cv2.addWeighted(by_flow, 2, by_flow, 0, 2), cv2.CMP_GT)
    spacing = max(float(np.sqrt(cv2.countNonZero(foreground) / (1.6 * SLOTS))), 3)
    corners = cv2.goodFeaturesToTrack(first, 2 * SLOTS, 0.001, spacing, mask=foreground)
    corners = np.zeros((0, 2), "f4") if corners is None else corners[:, 0]
    times, noise = (before.time, after.time), noise * factor * zoom
    return Step(times, low, zoom, first, second, flow, background, noise, foreground, corners, spacing)


def background_motion(before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, float]:
    """What most features spread over the picture do, by RANSAC, and how far they stray from it (section 3.3.1)."""
    rest = np.eye(2, 3), _LEAST_NOISE
    if (cv2.absdiff(before, after) > 4).mean() < 0.08:
        return rest
    corners = cv2.goodFeaturesToTrack(before, 80, 0.002, max(before.shape) / 14)
    if corners is None or len(corners) < 8:
        return rest
    moved = cv2.calcOpticalFlowPyrLK(before, after, corners, None, winSize=(13, 13))[0]
    motion, inliers = cv2.estimateAffine2D(corners, moved, ransacReprojThreshold=_RANSAC_TOLERANCE)
    if motion is None:
        return rest
    misses = (cv2.transform(corners, motion) - moved)[inliers.ravel() > 0]
    return motion, max(float(misses.std()), _LEAST_NOISE)


def _difference(before: np.ndarray, after: np.ndarray, background: np.ndarray) -> np.ndarray:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    pulled = cv2.warpAffine(after, background, before.shape[::-1], before.copy(), flags, cv2.BORDER_TRANSPARENT)
    return cv2.absdiff(before, pulled)
