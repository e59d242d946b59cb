"""Cutting a square or a box from a decoded frame's own planes, so that only its colours need converting."""

import re
from functools import cache
from math import hypot
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange

_Affine = tuple[tuple[float, float, float], ...]  # a row for x and one for y

_ALIASING = 4  # of the frame's pixels for each of the square's, from which it is sampled twice as finely and averaged
_VIDEO_LEVELS = 16, 235  # of black and white in 8 bits of limited range
_MOSTLY_BORDER = 1.5  # a square's side, in long sides of the frame
# The pixel formats whose planes OpenCV can sample as they are.
_PLAIN_FORMATS = re.compile(r"(yuvj?a?4\d\dp|gbra?p|gray)(\d+le)?|rgb24|bgr24|rgba|bgra")


class _Layout(NamedTuple):
    """Of a pixel format."""

    dtype: str
    channels: int  # in each plane
    blacks: tuple[int, ...]  # for each plane


def has_plain_planes(frame: av.VideoFrame) -> bool:
    return _layout(frame.format.name) is not None


def has_luma_plane(frame: av.VideoFrame) -> bool:
    return frame.format.name.startswith("yuv") and has_plain_planes(frame)


def luma_of(frame: av.VideoFrame) -> np.ndarray:
    """(rows, columns) in the frame's own memory."""
    layout = _layout(frame.format.name)
    assert layout
    return _as_array(frame.planes[0], layout)[..., 0]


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
    pixel_format = frame.format.name
    layout = _layout(pixel_format)
    assert layout
    square = av.VideoFrame(side, side, pixel_format)
    square.colorspace = frame.colorspace
    square.color_range = frame.color_range
    square.color_trc = frame.color_trc
    (xx, xy, x), (yx, yy, y) = to_frame.tolist()  # arrays this small are slower than plain numbers
    for source, target, black in zip(frame.planes, square.planes, layout.blacks):
        across = side // target.width  # the colours' planes may be smaller
        down = side // target.height
        to_plane = (xx, xy * down / across, x / across), (yx * across / down, yy, y / down)
        _sample(_as_array(source, layout), to_plane, _as_array(target, layout), black if black_outside else None)
    return square


@cache
def _layout(name: str) -> _Layout | None:
    if not _PLAIN_FORMATS.fullmatch(name):
        return None
    pixel_format = av.VideoFormat(name)
    bits = pixel_format.components[0].bits
    no_colour = 0 if pixel_format.is_rgb else 2 ** (bits - 1)
    channels = 1 if pixel_format.is_planar else len(pixel_format.components)
    return _Layout("u1" if bits == 8 else "u2", channels, blacks=(0, no_colour, no_colour, 0))


def _as_array(plane: Any, layout: _Layout) -> np.ndarray:
    """(rows, columns, channels), in the plane's own memory."""
    padded_rows = np.frombuffer(plane, layout.dtype).reshape(plane.height, -1)
    return padded_rows[:, : plane.width * layout.channels].reshape(plane.height, plane.width, layout.channels)


def _sample(plane: np.ndarray, to_plane: _Affine, target: np.ndarray, outside: int | None) -> None:
    """Fill the `target`. `outside` is the level beyond the plane, or None to repeat its edge."""
    height, width = target.shape[:2]
    scale = hypot(to_plane[0][0], to_plane[1][0])
    oversampling = 2 if scale > _ALIASING else 1
    if oversampling > 1 and scale * width > _MOSTLY_BORDER * max(plane.shape):
        # As in a close-up. Sampling beyond the plane is slow, so the plane is averaged instead of the square.
        plane = cv2.pyrDown(plane)
        to_plane = tuple((x / 2, y / 2, shift / 2 + 0.25) for x, y, shift in to_plane)
        oversampling = 1
    # OpenCV counts from the middle of the first pixel.
    steps = [(x / oversampling, y / oversampling, shift) for x, y, shift in to_plane]
    sampling = [(x, y, shift + (x + y) / 2 - 0.5) for x, y, shift in steps]
    sampled = cv2.warpAffine(
        plane,
        np.array(sampling),
        (oversampling * width, oversampling * height),
        target if oversampling == 1 else None,
        cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT,
        (outside or 0,),
    )
    if oversampling > 1:
        cv2.resize(sampled, (width, height), target, interpolation=cv2.INTER_AREA)
