"""Finding the animal in small overviews of the footage, and cutting close-ups that follow it."""

from dataclasses import dataclass, replace
from math import ceil

import cv2
import numpy as np
from scipy.ndimage import median_filter

from ...base.signals import fill_gaps, runs, smooth
from ...footage import Picture
from ..walker import without_short_gaps
from .background import Drift, background_shifts, drift_of, flows_of, is_still
from .masks import next_masks, surroundings, trunk_centres_and_sizes, trunks_of
from .separation import Scene, first_masks
from .stacks import per_picture

_MIN_PICTURES = 10  # of a passage
_BAR_LEVEL = 24  # of grey, that a black bar never exceeds
_MIN_SIDE = 24  # pixels of an overview, inside its bars
_MIN_TRUNK_SIZE = 4  # pixels of an overview
_SIZE_RANGE = 0.7, 1.5  # as factors on its usual size
_LONGEST_LOSS = 7  # pictures
_PATH_SMOOTHING = 2  # pictures
_SIZE_SMOOTHING = 15
_MAX_REACH = 3  # trunk sizes, from its centre to any part of the animal
_MIN_REACH = np.array([1.2, 0.6, 1.2, 1.5])  # to the left, up, to the right and down
_REACH_QUANTILE = 0.9
_MARGIN = 0.4  # trunk sizes
_AREA = 44_000  # pixels of a close-up
_MAX_CONVERTED_AREA = 1_000_000  # pixels of a whole picture


@dataclass(frozen=True)
class Passage:
    """An unbroken stretch in which the animal is in view. Pixels are the footage's."""

    times: np.ndarray  # (pictures,)
    origins: np.ndarray  # (pictures, 2) the top left corner of each close-up
    zooms: np.ndarray  # (pictures,) a close-up's pixels for each of the footage's
    masks: np.ndarray  # (pictures, rows, columns) roughly where the animal is in the close-ups
    shown: np.ndarray  # (pictures, rows, columns) whether a close-up's pixel lies in the footage
    travel: float  # trunk sizes to the right, against the scenery
    still_camera: bool

    def close_up(self, index: int, picture: Picture) -> np.ndarray:
        """(rows, columns, 3) in YCrCb. Shrinking the whole picture averages best, but is slow if it stays large."""
        rows, columns = self.masks.shape[1:]
        origin = self.origins[index]
        zoom = self.zooms[index]
        size = picture.clip.shrunk(self.zooms.max() * max(picture.clip.size))
        if np.prod(size) <= _MAX_CONVERTED_AREA:
            scales = picture.clip.size / size
            return _cut(as_ycrcb(picture, size), scales, np.zeros(2), origin, zoom, (rows, columns))
        to_picture = np.c_[np.eye(2) / zoom, origin - 0.5]
        square = picture.square(to_picture, side=4 * ceil(max(rows, columns) / 4))
        return cv2.cvtColor(square[:rows, :columns], cv2.COLOR_RGB2YCrCb)

    def drift(self, closeups: np.ndarray, flows: np.ndarray) -> Drift:
        """Of the scenery in its close-ups, which have these flows."""
        if self.still_camera:
            shifts = -np.diff(self.origins, axis=0) * self.zooms[0]
            return drift_of(shifts[:, None].repeat(closeups.shape[1], 1))
        scenery = self.shown & ~per_picture(surroundings, self.masks)
        return drift_of(background_shifts(closeups, flows, scenery))

    def to_footage(self, pixels: np.ndarray) -> np.ndarray:
        """Of the close-ups' pixels (pictures, points, 2)."""
        return self.origins[:, None] + (pixels + 0.5) / self.zooms[:, None, None] - 0.5


def as_ycrcb(picture: Picture, size: tuple[int, int]) -> np.ndarray:
    return cv2.cvtColor(picture.rgb(size), cv2.COLOR_RGB2YCrCb)


def find_passages(times: np.ndarray, overviews: np.ndarray, footage_size: np.ndarray) -> list[Passage]:
    """`overviews` (pictures, rows, columns, 3) are in YCrCb, and from one shot."""
    scales = footage_size / overviews.shape[2:0:-1]
    left, top, width, height = cv2.boundingRect((overviews[..., 0].max(0) > _BAR_LEVEL).view(np.uint8))
    if len(times) < _MIN_PICTURES or min(width, height) < _MIN_SIDE:
        return []
    overviews = np.ascontiguousarray(overviews[:, top : top + height, left : left + width])
    masks, shifts = _separated(overviews)
    centres, sizes = trunk_centres_and_sizes(trunks_of(masks))
    if not (sizes >= _MIN_TRUNK_SIZE).any():
        return []
    usual = np.median(sizes[sizes >= _MIN_TRUNK_SIZE])
    seen = (sizes > _SIZE_RANGE[0] * usual) & (sizes < _SIZE_RANGE[1] * usual)

    passages = []
    for start, stop in runs(without_short_gaps(seen, _LONGEST_LOSS)):
        if stop - start < _MIN_PICTURES:
            continue
        span = np.s_[start:stop]
        path = fill_gaps(times[span], centres[span], seen[span])
        size = median_filter(fill_gaps(times[span], sizes[span], seen[span]), _SIZE_SMOOTHING, mode="reflect")
        own_shifts = shifts[start : stop - 1]
        ground_rows = (path[:-1, 1] + usual).astype(int).clip(max=height - 1)
        scenery_travel = own_shifts[np.arange(len(own_shifts)), ground_rows, 0].sum()
        still = is_still(overviews[span])
        size = np.full_like(size, np.median(size)) if still else smooth(size, _SIZE_SMOOTHING)
        passage = _framed(times[span], masks[span], path, size, scales, np.array([left, top]))
        travel = (path[-1, 0] - path[0, 0] - scenery_travel) / usual
        passages.append(replace(passage, travel=travel, still_camera=still))
    return passages


def _separated(overviews: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The animal's masks (pictures, rows, columns), and the scenery's shifts (pictures - 1, rows, 2)."""
    flows = flows_of(overviews)
    off_centre = np.broadcast_to(np.linspace(-1, 1, overviews.shape[2]) ** 2, overviews.shape[:3])
    masks = first_masks(overviews, background_shifts(overviews, flows, off_centre))
    shifts = background_shifts(overviews, flows, ~per_picture(surroundings, masks))
    scene = Scene.around(overviews, drift_of(shifts), masks, is_still(overviews))
    return next_masks(scene.rough_beliefs(masks), masks), shifts


def _framed(
    times: np.ndarray, masks: np.ndarray, path: np.ndarray, sizes: np.ndarray, scales: np.ndarray, corner: np.ndarray
) -> Passage:
    """Close-ups that hold the whole animal. The `masks` start at this `corner` (2,) of overviews of these `scales`."""
    boxes = np.array([cv2.boundingRect(mask.view(np.uint8)) for mask in masks])
    reaches = np.c_[path - boxes[:, :2], boxes[:, :2] + boxes[:, 2:] - path] / sizes[:, None]
    reach = np.quantile(reaches, _REACH_QUANTILE, axis=0).clip(_MIN_REACH, _MAX_REACH) + _MARGIN
    extent = reach[:2] + reach[2:]
    trunk_pixels = np.sqrt(_AREA / extent.prod())
    columns, rows = np.rint(extent * trunk_pixels).astype(int).tolist()
    origins = (corner + smooth(path, _PATH_SMOOTHING) + 0.5 - sizes[:, None] * reach[:2]) * scales
    zooms = trunk_pixels / (sizes * scales[0])
    origins = np.rint(origins * zooms[:, None]) / zooms[:, None]  # so that scenery at rest is sampled alike

    def cut(mask: np.ndarray, origin: np.ndarray, zoom: float) -> np.ndarray:
        padded = np.pad(mask.view(np.uint8), 1)  # so that nothing lies beyond the border
        return _cut(padded, scales, corner - 1, origin, zoom, (rows, columns)) > 0

    close_masks = per_picture(cut, masks, origins, zooms)
    shown = per_picture(cut, np.ones_like(masks), origins, zooms)
    return Passage(times, origins, zooms, close_masks, shown, travel=0, still_camera=False)


def _cut(
    image: np.ndarray, scales: np.ndarray, corner: np.ndarray, origin: np.ndarray, zoom: float, shape: tuple[int, ...]
) -> np.ndarray:
    """A close-up from an image that starts at this `corner` of the footage, which is shrunk by these `scales` (2,)."""
    steps = 1 / (zoom * scales)
    to_image = np.c_[np.diag(steps), origin / scales + steps / 2 - 0.5 - corner]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, to_image, shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
