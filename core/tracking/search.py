"""Where to look for people who are not being followed.

The detector only sees people who fill a good part of its input, so it is shown tiles as well as the whole.
"""

from collections.abc import Iterator
from itertools import cycle, product
from typing import NamedTuple

import cv2
import numpy as np

from ..footage.shot_detection import Overview
from ..model.cuts import TIME_TOLERANCE
from .boxes import within

_EMPTY_STEP = 0.12  # seconds between searches while nobody is followed
_BUSY_STEP = 0.3  # seconds between searches while somebody is
_GRID_STEP = 1.0  # seconds between the grid's tiles, meanwhile
_LEAST_CHANGE = 25  # changed pixels of the overview, summed since the place was last searched
_PATCH_GAP = (5, 3)  # rows and columns of the overview across which changed pixels form one patch
_TILE_PER_PATCH = 1.5  # a tile's side, in heights of its patch
_SMALLEST_TILE = 0.2  # of the picture's short side
_GRID_SIDES = (1, 0.55)  # of that side
_GRID_SPACING = 0.7  # of a tile's side
_MOST_GRID_STEPS = 8  # along one axis


class Tile(NamedTuple):
    """A square of the picture, in pixels."""

    centre: np.ndarray  # (2,)
    side: float


class Search:
    """A camera's first picture gets a whole grid of tiles. Later, what changes gets one, and the grid's take turns."""

    def __init__(self, size: np.ndarray) -> None:
        """`size` (2,) is the picture's width and height."""
        self._size = size
        self._grid = list(_grid(size))
        self._grid_in_turn = cycle(self._grid)
        self._change: np.ndarray | None = None  # (rows, columns) how often each pixel changed since it was searched
        self._new_camera = True
        self._search_due = -np.inf
        self._grid_due = -np.inf

    def notice(self, overview: Overview) -> None:
        """To be called for every picture."""
        self._change = overview.changed.astype("f4") if self._change is None else self._change + overview.changed
        if overview.cut:
            self._new_camera |= overview.cut.new_camera
            self._search_due = -np.inf

    def tiles(self, time: float, followed: list[np.ndarray]) -> list[Tile]:
        """Those to search now. `followed` holds a box around each person who is being followed."""
        assert self._change is not None
        for box in followed:
            within(self._change, box, self._size)[:] = 0
        if time < self._search_due:
            return []
        self._search_due = time + (_BUSY_STEP if followed else _EMPTY_STEP) - TIME_TOLERANCE
        if self._new_camera:
            self._new_camera = False
            self._change[:] = 0
            self._grid_due = time + _GRID_STEP
            return self._grid

        scale = self._change.shape[1] / self._size[0]
        patches = _take_most_changed(self._change, count=1 if followed else 2)
        tiles = [Tile(centre / scale, side / scale) for centre, side in patches]
        if time >= self._grid_due or not followed:
            self._grid_due = time + _GRID_STEP
            tiles.append(next(self._grid_in_turn))
        return tiles


def _take_most_changed(change: np.ndarray, count: int) -> Iterator[Tile]:
    """Tiles around the patches of `change` (rows, columns) that sum highest. Zeroes those, so others get a turn."""
    patches = cv2.dilate((change > 0).astype(np.uint8), np.ones(_PATCH_GAP, np.uint8))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(patches)
    sums = np.bincount(labels.ravel(), change.ravel())
    for patch in np.argsort(-sums)[:count]:
        if sums[patch] >= _LEAST_CHANGE:
            change[labels == patch] = 0
            corner = boxes[patch, :2]
            extent = boxes[patch, 2:4]
            side = np.clip(_TILE_PER_PATCH * extent[1], _SMALLEST_TILE * min(change.shape), max(change.shape))
            yield Tile(corner + extent / 2, float(side))


def _grid(size: np.ndarray) -> Iterator[Tile]:
    """The whole picture, then overlapping tiles of each of `_GRID_SIDES`."""
    yield Tile(size / 2, size.max())
    for share in _GRID_SIDES:
        side = share * size.min()
        steps = np.ceil((size - side) / (_GRID_SPACING * side)).astype(int).clip(max=_MOST_GRID_STEPS)
        along_axes = [np.linspace(side / 2, length - side / 2, count + 1) for length, count in zip(size, steps)]
        for centre in product(*along_axes):
            yield Tile(np.array(centre), side)
