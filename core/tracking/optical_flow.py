"""KLT features on whatever moves against the background, replaced as they are lost (Daubney, section 3.3).

Dense flow gives each search its start, as KLT alone loses a swinging foot.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from ..base.parallel import CORES, in_order
from ..footage import Picture
from ..model.features import Features

SLOTS = 200
_MIN_STEP_SECONDS = 1 / 45
_MAX_STEP_SECONDS = 0.3
_MAX_CONVERTED_AREA = 1920 * 1080  # pixels of a whole picture
_STEPS_AHEAD = CORES + 3  # that other threads prepare

# The background's motion is found in an overview of the whole picture. Lengths are in its pixels.
_OVERVIEW_SIDE = 320
_CHANGED_LEVELS = 9  # of grey
_MAX_REPEAT_CHANGES = 8  # pixels that may change in a picture that is a repeat
_NOISE_LEVELS = 4  # of grey
_MIN_CAMERA_CHANGE = 0.08  # the share of pixels that change by more than that, if the camera moves
_BACKGROUND_CORNERS = 80
_MIN_BACKGROUND_CORNERS = 8
_BACKGROUND_QUALITY = 0.002  # as a share of the best corner's
_BACKGROUND_GRID = 14  # corners along the longer side
_BACKGROUND_PATCH = 13, 13
_RANSAC_TOLERANCE = 0.4
_MIN_NOISE = 0.03
_MIN_CHANGED_AREA = 16
_MARGIN_SHARE = 0.12  # of the changed region's size, around it
_MARGIN = 3  # on top of that

# Features are found in a window around what changed. Lengths are in its pixels.
_WINDOW_AREA = 70_000
_MIN_WINDOW_SIDE = 32
_MAX_ZOOM = 2
_ERROR_PATCH = 5, 5
_FLOW_ADVANTAGE = 2  # on the foreground, the background's motion leaves this many times the flow's error
_FLOW_ADVANTAGE_LEVELS = 2  # of grey, on top of that
_CORNER_QUALITY = 0.001
_AREA_PER_FEATURE = 1.6  # in squared spacings
_MIN_SPACING = 3
_MIN_OLD_SPACING = 0.6  # in spacings, between features that are followed
_MIN_NEW_SPACING = 0.8  # between a new one and those
_KLT_PATCH = 9, 9
_MAX_KLT_CORRECTION = 2.0  # to the dense flow
_MAX_KLT_ERROR = 22  # grey levels
_MIN_OWN_MOTION = 0.15
_OWN_MOTION_SIGMAS = 3  # of the noise, on top of that
_MAX_REST_SECONDS = 0.8  # for which a feature that has moved may rest, as on a planted foot


@dataclass(frozen=True)
class _Frame:
    picture: Picture
    overview: np.ndarray  # (height, width) the same, grey and shrunk

    @property
    def time(self) -> float:
        return self.picture.time


@dataclass(frozen=True)
class Step:
    """Two pictures, cut down to a window around what moves. Arrays are in the window's pixels."""

    times: tuple[float, float]
    origin: np.ndarray  # (2,) of the window in the picture
    zoom: float  # the window's pixels for each of the picture's
    before: np.ndarray  # (height, width)
    after: np.ndarray
    flow: np.ndarray  # (height, width, 2)
    background: np.ndarray  # (2, 3) where the background's pixels go
    noise: float  # the standard deviation of the background's features from that
    foreground: np.ndarray  # (height, width) where the flow explains the change and the background's motion does not
    corners: np.ndarray  # (n, 2) on the foreground, best first
    spacing: float  # between the corners

    def from_picture(self, pixels: np.ndarray) -> np.ndarray:
        return (pixels - self.origin + 0.5) * self.zoom - 0.5

    def to_picture(self, points: np.ndarray) -> np.ndarray:
        return (points + 0.5) / self.zoom - 0.5 + self.origin


def dense_flow(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """(height, width, 2), between two grey pictures."""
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
    points = points.astype("f4")
    guess = carried(step.flow, points)
    options = {"winSize": _KLT_PATCH, "maxLevel": 0, "flags": cv2.OPTFLOW_USE_INITIAL_FLOW}
    after, found, errors = cv2.calcOpticalFlowPyrLK(step.before, step.after, points, guess.copy(), **options)
    followed = (found.ravel() > 0) & (errors.ravel() < _MAX_KLT_ERROR)
    followed &= np.linalg.norm(after - guess, axis=1) < _MAX_KLT_CORRECTION
    return np.where(followed[:, None], after, np.nan)


def track_features(pictures: Iterable[Picture]) -> Features | None:
    """None if nothing moves. A jump in the pictures' times ends all tracks."""
    rows: list[tuple] = []  # the fields of `Features` for each step
    pixels = np.full((SLOTS, 2), np.nan)
    pixels_time = None
    births = np.zeros(SLOTS, "i4")
    last_moved = np.zeros(SLOTS)  # the time; minus infinity for never
    for step in _steps(pictures):
        now = step.times[0]
        points = step.from_picture(pixels)
        in_window = ((points >= 0) & (points <= np.array(step.before.shape[::-1]) - 1)).all(1)
        in_use = (pixels_time == now) & in_window & (now - last_moved < _MAX_REST_SECONDS)
        in_use[in_use] = _oldest_in_their_cells(points[in_use], births[in_use], _MIN_OLD_SPACING * step.spacing)

        crowded = (np.abs(step.corners[:, None] - points[in_use]).max(-1) < _MIN_NEW_SPACING * step.spacing).any(1)
        new_points = step.corners[~crowded][: SLOTS - in_use.sum()]
        new_slots = np.flatnonzero(~in_use)[: len(new_points)]
        points[new_slots] = new_points
        births[new_slots] = len(rows)
        last_moved[new_slots] = -np.inf
        in_use[new_slots] = True
        if not in_use.any():
            continue

        after = np.full_like(points, np.nan)
        after[in_use] = _follow(step, points[in_use])
        own_motion = np.linalg.norm(after - points @ step.background[:, :2].T - step.background[:, 2], axis=1)
        moving = own_motion > _MIN_OWN_MOTION + _OWN_MOTION_SIGMAS * step.noise  # eq. 3.14
        last_moved[moving] = now
        ends = step.to_picture(np.stack([points, after], 1))
        ends[np.isnan(after[:, 0]) | np.isinf(last_moved)] = np.nan
        rows.append((step.times, ends.astype("f4"), births.copy(), moving, step.noise / step.zoom))
        pixels = ends[:, 1]
        pixels_time = step.times[1]
    return Features(*map(np.array, zip(*rows))) if rows else None


def _oldest_in_their_cells(points: np.ndarray, births: np.ndarray, cell_size: float) -> np.ndarray:
    """(n,): which of the points (n, 2) to keep, one in each cell of a grid. Features gather at occluding edges."""
    oldest_first = births.argsort(kind="stable")
    cells = np.floor(points[oldest_first] / cell_size) @ [1, 1j]
    kept = np.zeros(len(points), bool)
    kept[oldest_first[np.unique(cells, return_index=True)[1]]] = True
    return kept


def _steps(pictures: Iterable[Picture]) -> Iterator[Step]:
    pairs = (pair for pair in pairwise(_frames(pictures)) if pair[1].time - pair[0].time < _MAX_STEP_SECONDS)
    return filter(None, in_order(lambda pair: _step(*pair), pairs, _STEPS_AHEAD))


def _frames(pictures: Iterable[Picture]) -> Iterator[_Frame]:
    """Not faster than needed, and without the repeated pictures of footage that was converted to a higher rate."""
    due = -np.inf
    latest = None
    for picture in pictures:
        if picture.time < due:
            continue
        due = picture.time + _MIN_STEP_SECONDS
        overview = _overview_of(picture)
        if latest is None or (cv2.absdiff(overview, latest) > _CHANGED_LEVELS).sum() > _MAX_REPEAT_CHANGES:
            latest = overview
            yield _Frame(picture, overview)


def _overview_of(picture: Picture) -> np.ndarray:
    """OpenCV averages more exactly. FFmpeg shrinks a large picture without converting all of it first."""
    size = picture.clip.shrunk(_OVERVIEW_SIDE)
    if picture.size.prod() > _MAX_CONVERTED_AREA:
        return picture.grey(size)
    return cv2.resize(picture.grey_box(np.s_[:], np.s_[:]), size, interpolation=cv2.INTER_AREA)


def _step(before: _Frame, after: _Frame) -> Step | None:
    """None if too little moves against the background."""
    background, noise = background_motion(before.overview, after.overview)
    changed = cv2.blur(_difference(before.overview, after.overview, background), (3, 3)) > _CHANGED_LEVELS
    x, y, width, height = cv2.boundingRect(cv2.medianBlur(changed.astype(np.uint8), 3))
    if width * height < _MIN_CHANGED_AREA:
        return None
    size = before.picture.size
    scale = size[0] / before.overview.shape[1]  # the picture's pixels for each of the overview's
    margin = _MARGIN_SHARE * max(width, height) + _MARGIN
    low = np.maximum(scale * (np.array([x, y]) - margin), 0).astype(int)
    high = np.minimum(scale * (np.array([x + width, y + height]) + margin), size).astype(int)
    zoom = min(float(np.sqrt(_WINDOW_AREA / np.prod(high - low))), _MAX_ZOOM)
    if zoom * (high - low).min() < _MIN_WINDOW_SIDE:
        return None
    interpolation = cv2.INTER_AREA if zoom < 0.5 else cv2.INTER_LINEAR
    boxes = (frame.picture.grey_box(np.s_[low[1] : high[1]], np.s_[low[0] : high[0]]) for frame in (before, after))
    first, second = (cv2.resize(box, None, fx=zoom, fy=zoom, interpolation=interpolation) for box in boxes)
    to_window = np.array([[scale * zoom, 0, -zoom * low[0]], [0, scale * zoom, -zoom * low[1]], [0, 0, 1]])
    background = (to_window @ np.r_[background, [[0, 0, 1]]] @ np.linalg.inv(to_window))[:2]

    flow = dense_flow(first, second)
    foreground = _foreground(first, second, flow, background)
    spacing = max(float(np.sqrt(cv2.countNonZero(foreground) / (_AREA_PER_FEATURE * SLOTS))), _MIN_SPACING)
    corners = cv2.goodFeaturesToTrack(first, 2 * SLOTS, _CORNER_QUALITY, spacing, mask=foreground)
    return Step(
        times=(before.time, after.time),
        origin=low,
        zoom=zoom,
        before=first,
        after=second,
        flow=flow,
        background=background,
        noise=noise * scale * zoom,
        foreground=foreground,
        corners=np.zeros((0, 2), "f4") if corners is None else corners[:, 0],
        spacing=spacing,
    )


def _foreground(before: np.ndarray, after: np.ndarray, flow: np.ndarray, background: np.ndarray) -> np.ndarray:
    """A mask (height, width) of where the flow explains the change clearly better than the background's motion."""
    grid = np.indices(before.shape, "f4")[::-1].transpose(1, 2, 0)
    warped = cv2.remap(after, flow + grid, None, cv2.INTER_LINEAR)
    flow_error = cv2.blur(cv2.absdiff(before, warped), _ERROR_PATCH)
    background_error = cv2.blur(_difference(before, after, background), _ERROR_PATCH)
    threshold = cv2.convertScaleAbs(flow_error, alpha=_FLOW_ADVANTAGE, beta=_FLOW_ADVANTAGE_LEVELS)
    return cv2.compare(background_error, threshold, cv2.CMP_GT)


def background_motion(before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, float]:
    """The affine map (2, 3) that most corners of a grey picture follow, by RANSAC, and their sigma (section 3.3.1)."""
    still = np.eye(2, 3), _MIN_NOISE
    if (cv2.absdiff(before, after) > _NOISE_LEVELS).mean() < _MIN_CAMERA_CHANGE:
        return still
    spacing = max(before.shape) / _BACKGROUND_GRID
    corners = cv2.goodFeaturesToTrack(before, _BACKGROUND_CORNERS, _BACKGROUND_QUALITY, spacing)
    if corners is None or len(corners) < _MIN_BACKGROUND_CORNERS:
        return still
    moved = cv2.calcOpticalFlowPyrLK(before, after, corners, None, winSize=_BACKGROUND_PATCH)[0]
    motion, inliers = cv2.estimateAffine2D(corners, moved, ransacReprojThreshold=_RANSAC_TOLERANCE)
    if motion is None:
        return still
    residuals = (cv2.transform(corners, motion) - moved)[inliers.ravel() > 0]
    return motion, max(float(residuals.std()), _MIN_NOISE)


def _difference(before: np.ndarray, after: np.ndarray, background: np.ndarray) -> np.ndarray:
    """(height, width) grey levels between two pictures, once the background's motion (2, 3) is undone."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warped = cv2.warpAffine(after, background, before.shape[::-1], before.copy(), flags, cv2.BORDER_TRANSPARENT)
    return cv2.absdiff(before, warped)
