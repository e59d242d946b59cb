"""The walker cut into level bands, from the floor up: where each begins and ends, and how it moves."""

import cv2
import numpy as np

from .crops import SIDE, Crops
from .walk import ROWS

_COLUMNS, _HALF_WIDTH = 100, 0.5
_CELL = 2 * _HALF_WIDTH / _COLUMNS
_FROM_GRID = np.array([[_CELL, 0, _CELL / 2 - _HALF_WIDTH], [0, 0.5 / ROWS, 0.25 / ROWS], [0, 0, 1]])


def measure_edges(views: Crops, to_squares: np.ndarray) -> np.ndarray:
    grids = (2 * _on_the_grid(views.outlines, to_squares) - 0.5).clip(0, 1)
    shown = grids / grids.max(2, keepdims=True).clip(0.05)
    backs = _HALF_WIDTH - _CELL * np.maximum.accumulate(shown, 2).sum(2)
    fronts = _CELL * np.maximum.accumulate(shown[..., ::-1], 2).sum(2) - _HALF_WIDTH
    return np.dstack([backs, fronts, _CELL * grids.sum(2)]) * (fronts > backs)[..., None]


def measure_velocities(views: Crops, to_squares: np.ndarray, flows: np.ndarray) -> np.ndarray:
    """The mean on the back and the front half of each band, from each view to the next."""
    to_own, pixels = (
        np.linalg.inv(to_squares)[:, :2].astype("f4"),
        np.indices((SIDE, SIDE), "f4")[::-1].transpose(1, 2, 0),
    )
    weighted = [
        (cv2.transform(pixels + flow, after) - cv2.transform(pixels, before)) * outline[..., None]
        for flow, before, after, outline in zip(flows, to_own, to_own[1:], views.outlines)
    ]
    shifts, filled = _on_the_grid(np.array(weighted), to_squares), _on_the_grid(views.outlines[:-1], to_squares)
    middles = (filled @ np.arange(_COLUMNS) / (filled.sum(2) + 1e-6))[..., None]
    front = np.clip(0.5 + (np.arange(_COLUMNS) - middles) / 4, 0, 1)
    halves = np.stack([1 - front, front], 2)
    return halves @ shifts / (halves @ filled[..., None] + 0.5) / np.diff(views.times)[:, None, None, None]


def _on_the_grid(squares: np.ndarray, to_squares: np.ndarray) -> np.ndarray:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    grids = np.array(
        [
            cv2.warpAffine(one, to[:2], (_COLUMNS, 2 * ROWS), flags=flags)
            for one, to in zip(squares, to_squares @ _FROM_GRID)
        ]
    )
    return (grids[:, ::2] + grids[:, 1::2]) / 2
