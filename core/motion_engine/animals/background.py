"""What lies behind an animal: how the background moves, and what it looked like before and after it was hidden.

A camera that follows from the side sees each row of the background slide at a speed of its own, by its distance.
"""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...base.parallel import in_threads
from ...tracking.optical_flow import dense_flow
from .stacks import per_picture

_BAND_ROWS = 8
_BAND_SMOOTHING = 0.5  # bands
_FLOW_SAMPLING = 4, 2  # rows and columns between the pixels whose flow counts
_MIN_CONTRAST = 4  # of the Sobel filter's response; flow on a plainer pixel counts for little
_PLAIN_WEIGHT = 0.02
_MIN_SHIFT = 0.06  # pixels; less is the noise of a camera at rest
_STREAK_PIXELS = 25
_STILL_PICTURES = 8  # that are compared
_CLEAR_CONTRAST = 12  # of the Sobel filter's response
_STILL_CHANGE = 0.08  # of that response: what a shift by two thirds of a pixel would change
_STILL_SHARE = 0.6  # of the pixels with that contrast
_VACANT_SHARE = 0.15  # of the pictures
_UNSEEN = 256  # more than any distance
_COLOUR_SCALES = np.array([1.0, 2.0, 2.0], "f4")  # Y, Cr and Cb: chroma varies less


@dataclass(frozen=True)
class Drift:
    """Where the first picture's background has got to in each picture, in whole pixels."""

    across: np.ndarray  # (pictures, rows)
    down: np.ndarray  # (pictures,)


def flows_of(pictures: np.ndarray) -> np.ndarray:
    """(pictures - 1, rows, columns, 2) from each YCrCb picture (pictures, rows, columns, 3) to the next."""
    greys = np.ascontiguousarray(pictures[..., 0])
    return per_picture(lambda before, after: dense_flow(before, after).astype("f2"), greys[:-1], greys[1:])


def background_shifts(pictures: np.ndarray, flows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(pictures - 1, rows, 2): the median flow along each row. `weights` (pictures, rows, columns) favour scenery."""
    steps, rows = flows.shape[:2]
    bands = rows // _BAND_ROWS
    row_step, column_step = _FLOW_SAMPLING
    sampled = np.s_[row_step // 2 : bands * _BAND_ROWS : row_step, ::column_step]

    def medians(picture: np.ndarray, flow: np.ndarray, weight: np.ndarray) -> np.ndarray:
        """(bands + 1,): each band's flow across, and then the whole picture's down."""
        contrast = abs(cv2.Sobel(picture[..., 0], cv2.CV_16S, 1, 0)[sampled])
        weight = weight[sampled] * np.where(contrast > _MIN_CONTRAST, 1, _PLAIN_WEIGHT)
        flow = flow[sampled].astype("f4")
        by_band = _weighted_median(flow[..., 0].reshape(bands, -1), weight.reshape(bands, -1))
        return np.append(by_band, _weighted_median(flow[..., 1].ravel(), weight.ravel()))

    across, down = np.split(per_picture(medians, pictures[:-1], flows, weights), [bands], 1)
    across = gaussian_filter1d(across, _BAND_SMOOTHING, axis=1)
    across = cv2.resize(across, (rows, steps), interpolation=cv2.INTER_LINEAR)
    shifts = np.stack(np.broadcast_arrays(across, down), -1)
    return np.where(abs(shifts) > _MIN_SHIFT, shifts, 0)


def drift_of(shifts: np.ndarray) -> Drift:
    """The sum of the background's shifts (pictures - 1, rows, 2)."""
    total = np.rint(np.cumsum(np.insert(shifts, 0, 0, axis=0), 0)).astype(int)
    return Drift(across=total[..., 0], down=total[:, 0, 1])


def differences_over_time(pictures: np.ndarray, drift: Drift, lags: tuple[int, ...]) -> np.ndarray:
    """(pictures, rows, columns): the median colour distance to the same scenery so many pictures earlier and later."""

    def difference(picture: np.ndarray, index: int) -> np.ndarray:
        others = [other for lag in lags for other in (index - lag, index + lag) if 0 <= other < len(pictures)]
        aligned = [_moved(pictures[other], drift, other, index, picture) for other in others]
        return _lower_median([_distance(picture, other) for other in aligned])

    return per_picture(difference, pictures, range(len(pictures)))


def differences_from_vacant(pictures: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(pictures, rows, columns): the colour distance to what a camera at rest sees while the animal is furthest away.

    `columns` (pictures,) say where the animal is.
    """
    across = np.arange(pictures.shape[2])
    count = max(round(_VACANT_SHARE * len(pictures)), 1)
    furthest = abs(columns[:, None] - across).argsort(0)[-count:]  # for each column, the pictures' indices
    vacant = np.median(pictures[furthest, :, across], 0).swapaxes(0, 1).astype(np.uint8, order="C")
    return per_picture(lambda picture: _distance(picture, vacant), pictures)


def is_still(pictures: np.ndarray) -> bool:
    """Whether the camera is at rest: most of what has texture stays as it is."""
    greys = np.ascontiguousarray(pictures[:: max(len(pictures) // _STILL_PICTURES, 1), ..., 0])
    shares = []
    for before, after in pairwise(greys):
        gradients = abs(cv2.Sobel(before, cv2.CV_16S, 1, 0))
        textured = gradients > _CLEAR_CONTRAST
        unchanged = cv2.absdiff(before, after) < _STILL_CHANGE * gradients
        shares.append((textured & unchanged).sum() / max(textured.sum(), 1))
    return bool(np.median(shares) > _STILL_SHARE)


def differences_from_plate(pictures: np.ndarray, drift: Drift, hidden: np.ndarray) -> np.ndarray:
    """(pictures, rows, columns): the colour distance to the scenery as it was last seen, or is next seen.

    Only pixels that are not `hidden` (pictures, rows, columns) show scenery. Where none ever did, it is -1.
    """
    nothing = np.zeros((*hidden.shape[1:], 4), np.uint8)

    def sweep(order: range) -> np.ndarray:
        distances = np.full(hidden.shape, _UNSEEN, "i2")
        plate = nothing  # the fourth channel says whether a pixel has been seen
        for before, index in pairwise([order[0], *order]):
            plate = _moved(plate, drift, before, index, nothing)
            distance = _distance(pictures[index], cv2.cvtColor(plate, cv2.COLOR_RGBA2RGB))
            np.copyto(distances[index], distance, where=plate[..., 3] > 0)
            cv2.copyTo(cv2.cvtColor(pictures[index], cv2.COLOR_RGB2RGBA), (~hidden[index]).view(np.uint8), plate)
        return distances

    forward = range(len(pictures))
    nearest = np.minimum(*in_threads(sweep, [forward, forward[::-1]]))
    nearest[nearest == _UNSEEN] = -1
    return nearest


def differences_from_row(pictures: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """(pictures, rows, columns): the colour distance to the scenery just left and right, outside the `masks`.

    A moving camera smears the ground into streaks, on which a thin leg stands out.
    """

    def difference(picture: np.ndarray, mask: np.ndarray) -> np.ndarray:
        is_scenery = (cv2.dilate(mask.view(np.uint8), None) == 0).view(np.uint8)
        scenery = cv2.copyTo(picture, is_scenery)
        counts = cv2.boxFilter(is_scenery, cv2.CV_32F, (_STREAK_PIXELS, 1))
        sums = cv2.boxFilter(scenery, cv2.CV_32F, (_STREAK_PIXELS, 1))
        means = cv2.divide(sums, cv2.merge([counts + 1e-6] * 3), dtype=cv2.CV_8U)
        return np.where(counts > 0, _distance(picture, means), np.uint8(255))

    return per_picture(difference, pictures, masks)


def _moved(picture: np.ndarray, drift: Drift, source: int, target: int, filling: np.ndarray) -> np.ndarray:
    """The picture at the index `source`, with its scenery where it is at `target`. `filling` shows in the gaps."""
    rows, columns = picture.shape[:2]
    origins = np.empty((rows, columns, 2), "i2")
    origins[..., 0] = np.arange(columns) - (drift.across[target] - drift.across[source])[:, None]
    origins[..., 1] = np.arange(rows)[:, None] - (drift.down[target] - drift.down[source])
    return cv2.remap(picture, origins, None, cv2.INTER_NEAREST, filling.copy(), cv2.BORDER_TRANSPARENT)


def _distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Bytes (rows, columns) between two YCrCb pictures."""
    return cv2.transform(cv2.absdiff(first, second), _COLOUR_SCALES[None])


def _lower_median(images: list[np.ndarray]) -> np.ndarray:
    """For each pixel. A bubble sort of whole images is far quicker than sorting each pixel's few values."""
    for stop in range(len(images), (len(images) - 1) // 2, -1):
        for low, high in pairwise(range(stop)):
            images[low], images[high] = np.minimum(images[low], images[high]), np.maximum(images[low], images[high])
    return images[(len(images) - 1) // 2]


def _weighted_median(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    order = values.argsort(-1)
    sums = np.take_along_axis(weights, order, -1).cumsum(-1)
    middle = (sums >= sums[..., -1:] / 2).argmax(-1)[..., None]
    return np.take_along_axis(values, np.take_along_axis(order, middle, -1), -1)[..., 0]
