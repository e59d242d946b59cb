"""Bars that an editor put around the picture, plain or blurred, to fit it into a frame of another shape."""

import cv2
import numpy as np

_SMOOTH = 1.5  # grey levels of second difference, which a bar stays under
_SEAM_CONTRAST = 2  # times as rough as the bar beside it
_ALONG_A_SEAM = 0.6  # the share of its length at which it shows
_ALONG_A_BAR = 0.8  # the share of a line's length that is smooth
_ACROSS_A_BAR = 0.6  # the share of its lines that are smooth; the others may hold a caption
_NARROWEST_BAR = 0.06  # of the frame; a narrower one does no harm
_WIDEST_BAR = 0.38
_BLEED = 3  # pixels beside a seam that it roughens


def find_bars(grey: np.ndarray) -> np.ndarray:
    """(2,) pixels: the width of the bars left and right of `grey` (rows, columns), and of those above and below."""
    side = _side_bars(grey)
    top = _side_bars(cv2.transpose(grey))
    return np.array([side, top])


def _side_bars(grey: np.ndarray) -> int:
    """Bars are smooth and equally wide, and each ends at a straight seam that runs the whole way."""
    curvature = abs(cv2.Sobel(grey, cv2.CV_32F, 2, 0, ksize=1))
    lines = np.sort(cv2.blur(curvature, (1, 9))[::4], axis=0)  # (rows, columns), each column from smooth to rough
    lines = np.stack([lines, lines[:, ::-1]])  # from the left border inwards, and from the right one
    at_least = lines[:, int((1 - _ALONG_A_SEAM) * lines.shape[1])]  # (2, columns)
    at_most = lines[:, int(_ALONG_A_BAR * lines.shape[1])]
    columns = grey.shape[1]
    widths = np.arange(max(int(_NARROWEST_BAR * columns), _BLEED), int(_WIDEST_BAR * columns))
    seam = np.maximum(at_least[:, widths], at_least[:, widths + 1])
    beside = at_least[:, widths - _BLEED]
    smooth_share = np.cumsum(at_most < _SMOOTH, axis=1)[:, widths - _BLEED] / (widths - _BLEED + 1)
    has_seam = seam > np.maximum(_SEAM_CONTRAST * beside, _SMOOTH)
    is_smooth = (at_most[:, widths - _BLEED] < _SMOOTH) & (smooth_share > _ACROSS_A_BAR)
    return int(widths[(has_seam & is_smooth).all(0)].max(initial=0))
