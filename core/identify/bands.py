"""The walker cut into level bands, from the floor up: where each begins and ends, and how it moves.

`to_squares` (pictures, 3, 3) take the walk's x and y, in body heights, to each square's pixels.
"""

import cv2
import numpy as np

from .crops import SIDE, Crops
from .walk import ROWS

_COLUMNS = 100  # cells along a band
_HALF_WIDTH = 0.5  # body heights that a band reaches to each side of the trunk
_CELL = 2 * _HALF_WIDTH / _COLUMNS  # body heights
_FROM_GRID = np.array([[_CELL, 0, _CELL / 2 - _HALF_WIDTH], [0, 0.5 / ROWS, 0.25 / ROWS], [0, 0, 1]])  # two rows a band
_FAINTEST_BAND = 0.05  # a band that is filled less than this anywhere is not brought to full strength
_HALVES_BLEND = 4  # cells over which a band's back half gives way to its front half


def measure_edges(crops: Crops, to_squares: np.ndarray) -> np.ndarray:
    """(pictures, ROWS, 3): the x of each band's back and front, and its filled length. Zeros for an empty one."""
    filled = (2 * _on_the_grid(crops.outlines, to_squares) - 0.5).clip(0, 1)
    normalised = filled / filled.max(2, keepdims=True).clip(_FAINTEST_BAND)
    # A running maximum is 1 from the first filled cell on, so its sum gives that edge to a fraction of a cell.
    backs = _HALF_WIDTH - _CELL * np.maximum.accumulate(normalised, 2).sum(2)
    fronts = _CELL * np.maximum.accumulate(normalised[..., ::-1], 2).sum(2) - _HALF_WIDTH
    edges = np.dstack([backs, fronts, _CELL * filled.sum(2)])
    return np.where((fronts > backs)[..., None], edges, 0)


def measure_velocities(crops: Crops, to_squares: np.ndarray, flows: np.ndarray) -> np.ndarray:
    """(pictures - 1, ROWS, 2 halves, 2): the mean on the back and the front half of each band, in heights a second.

    `flows` (pictures - 1, SIDE, SIDE, 2) lead from each square to the next.
    """
    from_squares = np.linalg.inv(to_squares)[:, :2].astype("f4")
    pixels = np.indices((SIDE, SIDE), "f4")[::-1].transpose(1, 2, 0)
    shifts_on_walker = [
        (cv2.transform(pixels + flow, after) - cv2.transform(pixels, before)) * outline[..., None]
        for flow, before, after, outline in zip(flows, from_squares, from_squares[1:], crops.outlines)
    ]
    shifts = _on_the_grid(np.array(shifts_on_walker), to_squares)
    filled = _on_the_grid(crops.outlines[:-1], to_squares)
    middles = (filled @ np.arange(_COLUMNS) / (filled.sum(2) + 1e-6))[..., None]
    front = np.clip(0.5 + (np.arange(_COLUMNS) - middles) / _HALVES_BLEND, 0, 1)
    halves = np.stack([1 - front, front], 2)  # (pictures - 1, ROWS, 2, _COLUMNS) weights
    mean_shifts = halves @ shifts / (halves @ filled[..., None] + 0.5)
    return mean_shifts / np.diff(crops.times)[:, None, None, None]


def _on_the_grid(squares: np.ndarray, to_squares: np.ndarray) -> np.ndarray:
    """From (pictures, SIDE, SIDE, ...) to (pictures, ROWS, _COLUMNS, ...)."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    grids = np.array(
        [
            cv2.warpAffine(square, to_square[:2], (_COLUMNS, 2 * ROWS), flags=flags)
            for square, to_square in zip(squares, to_squares @ _FROM_GRID)
        ]
    )
    return (grids[:, ::2] + grids[:, 1::2]) / 2
