"""The colours of a coat and of the scenery, as histograms that are learned from the clip itself."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from .stacks import per_picture

_BINS = 26, 17, 17  # of Y, Cr and Cb
_BIN_COUNT = int(np.prod(_BINS))
_LUMA_BINS = np.arange(256) * _BINS[0] // 256
# Most colours in nature are dull, so the bins are finest around grey.
_CHROMA_BINS = np.rint(3 * np.arcsinh((np.arange(256) - 128) / 8)).clip(-8, 8).astype(int) + 8
_BLUR_BINS = 0.6
_BAND_ROWS = 6
_BAND_BLUR = 0.7  # bands
_OTHER_ROWS_SHARE = 0.08  # of a row's scenery, which may have the colours of any row
_UNSEEN_SHARE = 0.01  # of any histogram, which is spread over all colours


def colour_bins(pictures: np.ndarray) -> np.ndarray:
    """(pictures, rows, columns): the bin of each pixel of YCrCb pictures."""
    strides = _BINS[1] * _BINS[2], _BINS[2], 1
    table = (np.c_[_LUMA_BINS, _CHROMA_BINS, _CHROMA_BINS] * strides).astype("i2")[None]
    return per_picture(lambda picture: cv2.transform(cv2.LUT(picture, table), np.ones((1, 3))), pictures)


def histogram(bins: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """(bins,) the probability of each colour, from the bins (pixels,) of some pixels."""
    counts = np.bincount(bins, weights, _BIN_COUNT).astype("f4").reshape(_BINS)
    return _normalised(gaussian_filter(counts, _BLUR_BINS).ravel())


def row_histograms(bins: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """(rows, bins) of the `chosen` pixels (pictures, rows, columns). Sky, trees and ground each keep to their rows."""
    bands = np.arange(bins.shape[1]) // _BAND_ROWS
    cells = (bands[:, None] * _BIN_COUNT + bins)[chosen]
    counts = np.bincount(cells, minlength=(bands[-1] + 1) * _BIN_COUNT).astype("f4").reshape(-1, *_BINS)
    blurred = gaussian_filter(counts, (_BAND_BLUR, *[_BLUR_BINS] * 3), truncate=3).reshape(len(counts), -1)
    return ((1 - _OTHER_ROWS_SHARE) * _normalised(blurred) + _OTHER_ROWS_SHARE * _normalised(blurred.sum(0)))[bands]


def row_levels(levels: np.ndarray, chosen: np.ndarray, count: int) -> np.ndarray:
    """(rows, count): the probability of each level from 1, among the `chosen` pixels (pictures, rows, columns)."""
    rows = levels.shape[1]
    cells = (np.arange(rows, dtype="i4")[:, None] * (count + 1) + levels)[chosen]
    counts = np.bincount(cells, minlength=rows * (count + 1)).reshape(rows, -1)[:, 1:] + 1e-3
    counts = gaussian_filter(counts, (_BAND_BLUR * _BAND_ROWS, 0)) + _OTHER_ROWS_SHARE * counts.mean(0)
    return counts / counts.sum(1, keepdims=True)


def by_row(table: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """(..., rows, columns): each pixel's entry in a table (rows, bins)."""
    return table.astype("f4", copy=False).take(np.arange(len(table))[:, None] * table.shape[1] + bins)


def _normalised(counts: np.ndarray) -> np.ndarray:
    return (1 - _UNSEEN_SHARE) * counts / (counts.sum(-1, keepdims=True) + 1e-9) + _UNSEEN_SHARE / _BIN_COUNT
