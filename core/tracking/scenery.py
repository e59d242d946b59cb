"""What the footage shows of the camera: how corners in the background move, and where straight edges lie."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

import cv2
import numpy as np

from ..footage import Picture
from ..footage.shot_detection import Overview
from ..model.scenery import STILL_PIXELS, WORKING_SIDE, Scenery
from .bars import find_bars
from .corners import CORNERS, KeyPicture
from .line_segments import find_edges

_BLANK = 3  # grey levels: the standard deviation of a picture that shows nothing
_FADED_IN = 2  # times the contrast of an earlier picture, which is then worth replacing
_MOVING_STEP = 0.025  # seconds between the pictures that are looked at
_RESTING_STEP = 0.15  # the same for a camera at rest
_CLOSE_UP_STEP = 0.5  # the same in a close-up, where the camera is taken to rest
_SETTLING = 3  # pictures at rest before the longer step is taken
_KEPT = 0.6  # of its corners, without which a key is worn out
_FARTHEST_SHIFT = 0.1  # of the long side, from the key
_OCCLUSION_SECONDS = 2.0  # for which a resting camera's key is kept while something covers it
_DROPOUT_SECONDS = 0.15  # for which any key is kept while none of it is found, as in a flash
_EDGE_PICTURES = 2
_EDGE_SIDE = 900  # pixels
_SEAM = 3  # pixels of that picture; an edge this near to a bar is the bar's own


class SceneryWatcher:
    """It is shown every picture in turn."""

    def __init__(self, span: tuple[float, float], start: float = -inf) -> None:
        """`span` is that of all the footage, in seconds. With a `start`, this watcher takes over from another there."""
        self._corners = _CornerWatcher()
        self._edges = _EdgeWatcher(span, start)

    def notice(self, overview: Overview, is_close_up: bool = False, is_last: bool = False) -> None:
        """`is_last` is for the picture at which another watcher takes over."""
        if overview.cut and overview.cut.new_camera:
            self._corners.restart()
            self._edges.restart()
        picture = overview.picture
        contrast = cv2.meanStdDev(overview.grey)[1].item()
        if is_last or picture.time >= self._corners.due:
            self._corners.look_at(picture, contrast, _CLOSE_UP_STEP if is_close_up else 0)
        if not is_last:
            self._edges.look_at(picture, contrast)

    def scenery(self) -> Scenery:
        return Scenery(
            times=np.array(self._corners.times),
            keys=np.array(self._corners.keys),
            corners=np.array(self._corners.pairs, "f4"),
            edge_times=np.array(self._edges.times),
            edges=np.array(self._edges.ends).reshape(-1, 2, 2),
            bars=np.array(self._corners.bars),
            upright=True,
        )


def joined_scenery(parts: Sequence[Scenery]) -> Scenery:
    """Each part starts with the picture with which the one before it ends. That row of the earlier part is kept."""
    first, *later = parts
    shifts = np.cumsum([len(part.times) - 1 for part in parts])
    return replace(
        first,
        times=np.concatenate([first.times, *(part.times[1:] for part in later)]),
        keys=np.concatenate([first.keys, *(part.keys[1:] + shift for part, shift in zip(later, shifts))]),
        corners=np.concatenate([first.corners, *(part.corners[1:] for part in later)]),
        bars=np.concatenate([part.bars[bool(index) :] for index, part in enumerate(parts) if part.bars is not None]),
        edge_times=np.concatenate([part.edge_times for part in parts]),
        edges=np.concatenate([part.edges for part in parts]),
    )


class _CornerWatcher:
    """Its lists have a row for each picture that it looked at, as in `Scenery`."""

    def __init__(self) -> None:
        self.times: list[float] = []
        self.keys: list[int] = []
        self.pairs: list[np.ndarray] = []
        self.bars: list[np.ndarray] = []
        self.restart()

    def restart(self) -> None:
        self._key: KeyPicture | None = None
        self.due = -np.inf
        self._pictures_at_rest = 0
        self._most_shifted = 0  # of the key's corners, in any picture so far
        self._bars_of_keys: list[np.ndarray] = []

    def look_at(self, picture: Picture, contrast: float, least_step: float) -> None:
        grey, scale = _shrunk(picture, WORKING_SIDE)
        key = self._key or self._new_key(grey, picture.time, contrast, row=len(self.times))
        key.follow_into(grey, picture.time - self.times[-1] if self.times else 0)
        self._record(picture.time, key, scale)
        self._pictures_at_rest = 0 if key.is_under_way() else self._pictures_at_rest + 1
        step = _RESTING_STEP if self._pictures_at_rest > _SETTLING else _MOVING_STEP
        self.due = picture.time + max(step, least_step)
        worn_out = self._is_worn_out(key, picture.time, max(grey.shape))
        if contrast > _BLANK and (worn_out or contrast > _FADED_IN * self._key_contrast):
            self._new_key(grey, picture.time, contrast, row=len(self.times) - 1)

    def _is_worn_out(self, key: KeyPicture, time: float, side: int) -> bool:
        """A resting camera's key is kept while something covers it: a new one would have corners on that thing."""
        shifts = key.shifts()
        if len(shifts) > _KEPT * len(key.corners):
            self._whole_at = time
        if not key.is_under_way():
            covered = (shifts < STILL_PIXELS).any() and not self._most_shifted
            return time - self._whole_at > (_OCCLUSION_SECONDS if covered else _DROPOUT_SECONDS)
        shifted = shifts[shifts > STILL_PIXELS]
        self._most_shifted = max(self._most_shifted, len(shifted))
        thinned = time > self._whole_at or len(shifted) < _KEPT * self._most_shifted
        return bool(thinned or np.median(shifted) > _FARTHEST_SHIFT * side)

    def _new_key(self, grey: np.ndarray, time: float, contrast: float, row: int) -> KeyPicture:
        if contrast > _BLANK:
            self._bars_of_keys.append(find_bars(grey))
        self._key_bars = np.quantile(self._bars_of_keys or np.zeros((1, 2), int), 0.5, axis=0, method="higher")
        self._key = KeyPicture(grey, self._key_bars, self._key)
        self._key_row = row
        self._key_contrast = contrast
        self._whole_at = time  # when most of the key's corners were last found
        self._most_shifted = 0
        return self._key

    def _record(self, time: float, key: KeyPicture, scale: np.ndarray) -> None:
        """A working pixel is `scale` (2,) of the clip's."""
        pairs = np.full((2, CORNERS, 2), np.nan, "f4")
        pairs[:, : key.found.sum()] = (np.stack([key.corners, key.pixels])[:, key.found] + 0.5) * scale - 0.5
        self.times.append(time)
        self.keys.append(self._key_row)
        self.pairs.append(pairs)
        self.bars.append(self._key_bars * scale)


class _EdgeWatcher:
    def __init__(self, span: tuple[float, float], start: float) -> None:
        self.times: list[float] = []
        self.ends: list[np.ndarray] = []  # each (2, 2)
        self._step = (span[1] - span[0]) / _EDGE_PICTURES  # seconds
        self.restart()
        if start > span[0]:
            self._due = start + (span[0] - start) % self._step
            self._contrast = inf

    def restart(self) -> None:
        self._due = -np.inf
        self._contrast = 0.0

    def look_at(self, picture: Picture, contrast: float) -> None:
        if contrast < _BLANK or (picture.time < self._due and contrast < _FADED_IN * self._contrast):
            return
        self._due = picture.time + self._step
        self._contrast = contrast
        grey, scale = _shrunk(picture, _EDGE_SIDE)
        ends = (find_edges(grey) + 0.5) * scale - 0.5
        small, small_scale = _shrunk(picture, WORKING_SIDE)
        bars = find_bars(small) * small_scale
        margin = np.where(bars > 0, bars + _SEAM * scale, 0)
        middles = ends.mean(1)
        ends = ends[((middles >= margin) & (middles < picture.clip.size - margin)).all(1)]
        self.ends.extend(ends)
        self.times.extend([picture.time] * len(ends))


def _shrunk(picture: Picture, side: int) -> tuple[np.ndarray, np.ndarray]:
    """In grey, smaller by about a whole factor, and the exact factor (2,) along each axis."""
    long_side = max(picture.clip.size)
    size = picture.clip.shrunk(long_side / max(round(long_side / side), 1))
    return picture.grey(size), picture.clip.size / size
