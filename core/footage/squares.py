"""Cutting a square or a box from a decoded frame's own planes, so that only its colours need converting."""

import re
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange

_ALIASING = 4  # of the frame's pixels for each of the square's, from which it is sampled twice as finely and averaged
_VIDEO_LEVELS = 16, 235  # of black and white in 8 bits of limited range
_MOSTLY_BORDER = 1.5  # a square's side, in long sides of the frame
# The pixel formats whose planes OpenCV can sample as they are.
_PLAIN_FORMATS = re.compile(r"(yuvj?a?4\d\dp|gbra?p|gray)(\d+le)?|rgb24|bgr24|rgba|bgra")


def has_plain_planes(frame: av.VideoFrame) -> bool:
    return bool(_PLAIN_FORMATS.fullmatch(frame.format.name))


def has_luma_plane(frame: av.VideoFrame) -> bool:
    return frame.format.name.startswith("yuv") and has_plain_planes(frame)


def luma_of(frame: av.VideoFrame) -> np.ndarray:
    """(rows, columns) in the frame's own memory."""
    return _as_array(frame.planes[0], frame.format.components[0].bits, channels=1)


def luma_as_grey(luma: np.ndarray, frame: av.VideoFrame) -> np.ndarray:
    """Bytes (rows, columns) from 0 to 255, of a part of that frame's luma."""
    is_full = frame.color_range == ColorRange.JPEG or frame.format.name.startswith("yuvj")
    black, white = (0, 255) if is_full else _VIDEO_LEVELS
    gain = 255 / (white - black)
    to_8_bits = 2.0 ** (8 - frame.format.components[0].bits)
    return cv2.addWeighted(luma, gain * to_8_bits, luma, 0, -gain * black, dtype=cv2.CV_8U)


def square_of(frame: av.VideoFrame, to_frame: np.ndarray, side: int, black_outside: bool) -> av.VideoFrame:
    """In the frame's format. `to_frame` (2, 3) maps the square's pixels to the frame's, each from its top left corner.

    Beyond the frame, its edge is repeated, unless that part is to be black.
    """
    square = av.VideoFrame(side, side, frame.format.name)
    square.colorspace = frame.colorspace
    square.color_range = frame.color_range
    square.color_trc = frame.color_trc
    components = frame.format.components
    bits = components[0].bits
    channels = 1 if frame.format.is_planar else len(components)
    for index, (source, target) in enumerate(zip(frame.planes, square.planes)):
        source_pixels, target_pixels = (_as_array(plane, bits, channels) for plane in (source, target))
        subsampling = np.array([[side // target.width], [side // target.height]])
        to_plane = to_frame / subsampling * [*subsampling[:, 0], 1]
        is_chroma = index in (1, 2) and not frame.format.is_rgb
        black = 2 ** (bits - 1) if is_chroma else 0
        outside = black if black_outside else None
        target_pixels[:] = _sampled(source_pixels, to_plane, target.width, target.height, outside)
    return square


def _as_array(plane: Any, bits: int, channels: int) -> np.ndarray:
    """(rows, columns), or (rows, columns, channels) if there are several. It shares the plane's memory."""
    padded_rows = np.frombuffer(plane, "u1" if bits == 8 else "u2").reshape(plane.height, -1)
    rows = padded_rows[:, : plane.width * channels]
    return rows if channels == 1 else rows.reshape(plane.height, plane.width, channels)


def _sampled(plane: np.ndarray, to_plane: np.ndarray, width: int, height: int, outside: int | None) -> np.ndarray:
    scale = np.hypot(*to_plane[:, 0])
    oversampling = 2 if scale > _ALIASING else 1
    if oversampling > 1 and scale * width > _MOSTLY_BORDER * max(plane.shape):
        # As in a close-up. Sampling beyond the plane is slow, so the plane is averaged instead of the square.
        plane = cv2.pyrDown(plane)
        to_plane = to_plane / 2 + [0, 0, 0.25]
        oversampling = 1
    steps = to_plane[:, :2] / oversampling
    first_sample = to_plane[:, 2] + steps.sum(1) / 2 - 0.5  # OpenCV counts from the middle of the first pixel
    sampled = cv2.warpAffine(
        plane,
        np.column_stack([steps, first_sample]),
        (oversampling * width, oversampling * height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT,
        borderValue=(outside or 0,),
    )
    return cv2.resize(sampled, (width, height), interpolation=cv2.INTER_AREA) if oversampling > 1 else sampled
