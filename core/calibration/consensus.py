"""Which corners are the background's, and in which pictures they show that the camera has moved.

The background is the largest area that moves as one.
"""

import numpy as np
from scipy.ndimage import median_filter

from ..base.parallel import over_windows
from ..model.scenery import FEWEST_CORNERS, STILL_PIXELS, Scenery

_FEWEST_AT_REST = 3  # corners that can show a camera at rest
_LEAST_EXTENT = 0.3  # of the picture's width, over which a moving background must show
_AGREEMENT = 0.6  # of its shift: how far a corner may lie from where the common motion puts it
_PLAIN_SHIFT = 4  # times `STILL_PIXELS`; a corner that rests while the background shifts this far is an overlay
_LAGGING = 0.15  # of the background's shift; an overlay's corner is dragged this far by what passes behind it
_CELLS = 8  # across the picture
_NEIGHBOURS = 6  # corners
_FEWEST_ALIKE = 2  # of those
_LIKENESS = 0.25  # of its shift, by which a corner may differ from a neighbour at another depth
_VOTERS = 5  # pictures in a row
_ITERATIONS = 5
_AT_ONCE = 512  # pictures


def background_corners(scenery: Scenery, width: float, pixel: float) -> np.ndarray:
    """`scenery.corners` without overlays. At rest they do not shift at all. A picture that shows nothing has none.

    `width` is that of the filmed picture, and `pixel` that of a working pixel.
    """
    corners = scenery.corners.astype(float)
    moving, overlays = _vote(corners, width, pixel)
    if (moving & overlays.any(1)).any():  # without them, the slow start of a pan shows too
        corners = _without_places(corners, corners[:, 0][overlays & moving[:, None]], pixel)
        moving = _vote(corners, width, pixel)[0]
    counts = np.isfinite(corners[:, 0, :, 0]).sum(1)
    resting = (np.linalg.norm(corners[:, 1] - corners[:, 0], axis=-1) < STILL_PIXELS * pixel).sum(1)
    telling = moving | (resting >= np.maximum(_FEWEST_AT_REST, counts / 4))
    corners[~moving, 1] = corners[~moving, 0]
    corners[~telling] = np.nan
    for picture in np.flatnonzero(moving):
        corners[picture, :, _strays(corners[picture], pixel)] = np.nan
    return corners


def _vote(corners: np.ndarray, width: float, pixel: float) -> tuple[np.ndarray, np.ndarray]:
    """Whether the camera has moved (pictures,), and the corners (pictures, corners) that stay behind if it has."""
    parts = over_windows(lambda rows: _votes_of_each(corners[rows], width, pixel), len(corners), _AT_ONCE, 0)
    moving, resting, overlays = map(np.concatenate, zip(*(part for _, part in parts)))
    moving &= median_filter(moving, _VOTERS, mode="mirror") | (resting.sum(1) < _FEWEST_AT_REST)
    return moving, overlays


def _votes_of_each(corners: np.ndarray, width: float, pixel: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By each picture alone: whether the camera has moved, the corners that rest, and those that stay behind."""
    places = corners[:, 0] @ [1, 1j]
    shifts = corners[:, 1] @ [1, 1j] - places
    distances = abs(shifts)
    resting = distances < STILL_PIXELS * pixel
    shifted = distances >= STILL_PIXELS * pixel
    common = _common_shifts(np.nan_to_num(places), np.nan_to_num(shifts), shifted, pixel)
    common_distances = abs(common)
    agreeing = shifted & (abs(shifts - common) < _AGREEMENT * distances)
    dissenting = resting & (common_distances >= STILL_PIXELS * pixel)

    enough = agreeing.sum(1) >= FEWEST_CORNERS
    prevailing = _area(places, agreeing, width) > _area(places, dissenting, width)
    extent = quantiles(places.real, agreeing, 0.85) - quantiles(places.real, agreeing, 0.15)
    moving = enough & prevailing & (extent > _LEAST_EXTENT * width)
    lagging = resting | (distances < _LAGGING * common_distances)
    return moving, resting, lagging & (common_distances > _PLAIN_SHIFT * STILL_PIXELS * pixel)


def _strays(pairs: np.ndarray, pixel: float) -> np.ndarray:
    """Indices of the corners that shift unlike their neighbours, as false matches do. `pairs` are (2, corners, 2)."""
    found = np.flatnonzero(np.isfinite(pairs[0, :, 0]))
    places, ends = pairs[:, found] @ [1, 1j]
    shifts = ends - places
    neighbours = abs(places[:, None] - places).argsort(1)[:, 1 : _NEIGHBOURS + 1]
    alike = abs(shifts[neighbours] - shifts[:, None]) < pixel + _LIKENESS * abs(shifts[:, None])
    return found[alike.sum(1) < _FEWEST_ALIKE]


def _area(places: np.ndarray, flags: np.ndarray, width: float) -> np.ndarray:
    """(pictures,): how many cells of a coarse grid hold a flagged corner. A caption has many corners in few cells."""
    cells = np.nan_to_num(places) * _CELLS / width
    numbers = np.sort(np.where(flags, np.floor(cells.real) + 1j * np.floor(cells.imag), -1), axis=1)
    return (np.diff(numbers, axis=1, prepend=-1) != 0).sum(1)


def _common_shifts(places: np.ndarray, shifts: np.ndarray, used: np.ndarray, pixel: float) -> np.ndarray:
    """What a robustly fitted similarity does to each place. All are (pictures, corners), with pixels as x + iy."""
    median = quantiles(shifts.real, used, 0.5) + 1j * quantiles(shifts.imag, used, 0.5)
    common = np.broadcast_to(median[:, None], shifts.shape)
    for _ in range(_ITERATIONS):
        weights = robust_weights(abs(shifts - common), used, pixel)
        weights /= weights.sum(1, keepdims=True) + 1e-12
        offsets = places - (weights * places).sum(1, keepdims=True)
        slope = (weights * shifts * offsets.conj()).sum(1) / ((weights * abs(offsets) ** 2).sum(1) + 1e-12)
        common = (weights * shifts).sum(1, keepdims=True) + slope[:, None] * offsets
    return common


def _without_places(corners: np.ndarray, places: np.ndarray, pixel: float) -> np.ndarray:
    """Without the corners that rest on one of `places` (n, 2), in whichever picture."""
    cells = np.rint(np.nan_to_num(corners[:, 0]) / pixel) @ [1, 1j]
    banned = np.isin(cells, np.rint(places / pixel) @ [1, 1j])
    return np.where(banned[:, None, :, None], np.nan, corners)


def robust_weights(errors: np.ndarray, used: np.ndarray, pixel: float) -> np.ndarray:
    """Geman-McClure weights for `errors` (pictures, corners), at a scale that each picture's median error sets."""
    scale = 1.5 * quantiles(errors, used, 0.5)[:, None] + 0.2 * pixel
    return used / (1 + (errors / scale) ** 2) ** 2


def typical_errors(errors: np.ndarray, used: np.ndarray) -> np.ndarray:
    """(pictures, 2): the median and the upper quartile of reprojection `errors` (pictures, corners)."""
    return np.c_[quantiles(errors, used, 0.5), quantiles(errors, used, 0.75)]


def quantiles(values: np.ndarray, used: np.ndarray, share: float) -> np.ndarray:
    """(pictures,) of those `values` (pictures, corners) that are `used`; 0 where none is."""
    ranked = np.sort(np.where(used, values, np.inf), axis=1)
    ranks = (share * used.sum(1)).astype(int)
    chosen = ranked[np.arange(len(values)), ranks]
    return np.where(np.isfinite(chosen), chosen, 0)
