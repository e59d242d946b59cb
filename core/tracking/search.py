"""Where to look for people who are not being followed.

The detector only sees people who fill a good part of its input, so it is shown tiles as well as the whole.
"""

from collections.abc import Iterator
from itertools import cycle, product

import cv2
import numpy as np

from ..footage.shot_detection import Overview

_ALONE_STEP, _STIR_STEP, _ROUND_STEP = 0.12, 0.3, 1.0  # seconds between looks: while nobody is followed, and otherwise
_LEAST_STIR = 25  # changed pixels of the overview, summed since the place was last looked at
_SMALLEST_TILE = 0.2  # of the picture's short side

Tile = tuple[np.ndarray, float]  # its centre and side


class Search:
    """The first picture of a view gets all tiles. Later, whatever stirs gets one, and the others take turns."""

    def __init__(self, size: np.ndarray) -> None:
        self._size, self._tiles = size, list(_tiles(size))
        self._in_turn = cycle(self._tiles)
        self._stir: np.ndarray | None = None
        self._new_view, self._stir_due, self._round_due = True, -np.inf, -np.inf

    def notice(self, overview: Overview) -> None:
        self._stir = overview.changed.astype("f4") if self._stir is None else self._stir + overview.changed
        if overview.cut:
            self._new_view |= overview.cut.new_camera
            self._stir_due = -np.inf

    def tiles(self, time: float, boxes: list[np.ndarray]) -> list[Tile]:
        """`boxes` are two corners around each person who is being followed."""
        assert self._stir is not None
        scale = self._stir.shape[1] / self._size[0]
        for box in boxes:
            within(self._stir, box, self._size)[:] = 0
        if time < self._stir_due:
            return []
        self._stir_due = time + (_STIR_STEP if boxes else _ALONE_STEP) - 1e-3
        if self._new_view:
            self._new_view, self._stir, self._round_due = False, 0 * self._stir, time + _ROUND_STEP
            return self._tiles
        tiles = [(centre / scale, side / scale) for centre, side in _liveliest(self._stir, 1 if boxes else 2)]
        if time >= self._round_due or not boxes:
            self._round_due = time + _ROUND_STEP
            tiles.append(next(self._in_turn))
        return tiles


def within(overview: np.ndarray, box: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The part of an overview that shows this box of a picture of this size."""
    (left, top), (right, bottom) = (box * overview.shape[1] / size[0]).clip(0).astype(int)
    return overview[top : bottom + 1, left : right + 1]


def _liveliest(stir: np.ndarray, most: int) -> Iterator[Tile]:
    """Tiles around the patches that have changed most. Those are then forgotten, so that the next get their turn."""
    patches = cv2.dilate((stir > 0).astype(np.uint8), np.ones((5, 3), np.uint8))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(patches)
    amounts = np.bincount(labels.ravel(), stir.ravel())
    for patch in np.argsort(-amounts)[:most]:
        if amounts[patch] >= _LEAST_STIR:
            corner, extent = boxes[patch, :2], boxes[patch, 2:4]
            stir[labels == patch] = 0
            yield (
                corner + extent / 2,
                float(np.clip(1.5 * extent[1], _SMALLEST_TILE * min(stir.shape), max(stir.shape))),
            )


def _tiles(size: np.ndarray) -> Iterator[Tile]:
    yield size / 2, size.max()
    for side in (size.min(), 0.55 * size.min()):
        counts = np.ceil((size - side) / (0.7 * side)).astype(int).clip(max=8) + 1
        for centre in product(*(np.linspace(side / 2, length - side / 2, n) for length, n in zip(size, counts))):
            yield np.array(centre), side
