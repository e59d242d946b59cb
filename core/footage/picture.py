"""One decoded picture. Converting it is dear, so that is done on demand, and only at the size that is needed."""

import threading
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import ColorTrc

from ..model.clip import Clip, Turn
from .squares import has_luma_plane, has_plain_planes, luma_as_grey, luma_of, square_of

_QUARTER_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
_BLOCK = 16  # columns; FFmpeg's quick conversion skips those past the last whole block
_DEEP_TRANSFERS = ColorTrc.LINEAR, ColorTrc.SMPTE2084  # their light is brought to the display's through 16 bits
_DISPLAY_GAMMA = 2.2
# The perceptual quantiser, by the names of SMPTE ST 2084.
_PQ_M1 = 0.1593017578125
_PQ_M2 = 78.84375
_PQ_C1 = 0.8359375
_PQ_C2 = 18.8515625
_PQ_C3 = 18.6875
_PQ_WHITE = 203 / 10_000  # BT.2408's reference white, as a share of the peak

_thread = threading.local()  # holds each thread's filter graphs


@dataclass(frozen=True)
class Picture:
    """A `size` is a width and a height, upright. By default it is the clip's."""

    time: float  # seconds since the first one
    frame: av.VideoFrame
    clip: Clip

    @classmethod
    def from_rgb(cls, rgb: np.ndarray, time: float = 0, clip: Clip | None = None) -> "Picture":
        """Of bytes (height, width, 3)."""
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
        return cls(time, frame, clip or Clip(Path(), frame.width, frame.height, fps=1, frame_count=1))

    @property
    def size(self) -> np.ndarray:
        return self.clip.size

    def rgb(self, size: tuple[int, int] | None = None) -> np.ndarray:
        """(height, width, 3) bytes, upright."""
        return self._upright(_rgb(self.frame, self._unturned(size)))

    def grey(self, size: tuple[int, int] | None = None, method: str = "area") -> np.ndarray:
        """(height, width) bytes, upright. `method` is one of FFmpeg's ways of scaling."""
        (plane,) = _planes(self.frame, "gray", self._unturned(size), method)
        return self._upright(np.ascontiguousarray(plane))

    def grey_box(self, rows: slice, columns: slice) -> np.ndarray:
        """That part of `grey()`, to within a level. Of ordinary video, nothing else is converted."""
        frame = self.frame
        as_stored = self._unturned(None) == (frame.width, frame.height) and frame.color_trc not in _DEEP_TRANSFERS
        if not (as_stored and has_luma_plane(frame)):
            return self.grey()[rows, columns]
        turn = self.clip.turn
        luma = luma_of(frame)
        return luma_as_grey(np.rot90(luma[::-1] if turn.flipped else luma, turn.quarters)[rows, columns], frame)

    def square(self, to_picture: np.ndarray, side: int, black_outside: bool = False) -> np.ndarray:
        """(side, side, 3) RGB bytes, at a cost that hardly depends on the picture's size. `side` is a multiple of 4.

        `to_picture` (2, 3) maps the square, from its top left corner, to the picture's pixels.
        """
        frame = self.frame if has_plain_planes(self.frame) else self._plain_frame
        to_frame = _to_frame(self.clip.turn, self._unturned(None), (frame.width, frame.height))
        return _rgb(square_of(frame, to_frame @ np.vstack([to_picture, [0, 0, 1]]), side, black_outside), (side, side))

    def mirrored(self) -> "Picture":
        """With left and right exchanged."""
        turn = self.clip.turn
        clip = replace(self.clip, flipped=not turn.flipped, quarter_turns=(2 - turn.quarters) % 4, rotate=0)
        return replace(self, clip=clip)

    @cached_property
    def _plain_frame(self) -> av.VideoFrame:
        """For rarer formats, such as palettes and floats."""
        return av.VideoFrame.from_ndarray(_rgb(self.frame, (self.frame.width, self.frame.height)), "rgb24")

    def _unturned(self, size: tuple[int, int] | None) -> tuple[int, int]:
        width, height = size or (self.clip.width, self.clip.height)
        return (height, width) if self.clip.turn.quarters % 2 else (width, height)

    def _upright(self, pixels: np.ndarray) -> np.ndarray:
        turn = self.clip.turn
        if turn.flipped:
            pixels = cv2.flip(pixels, 0)
        return cv2.rotate(pixels, _QUARTER_TURNS[turn.quarters]) if turn.quarters else pixels


@lru_cache(maxsize=16)
def _to_frame(turn: Turn, unturned_size: tuple[int, int], frame_size: tuple[int, int]) -> np.ndarray:
    """(2, 3): from a picture's pixels to its frame's, which are counted from the frame's top left corner."""
    middle = (abs(turn.matrix) @ unturned_size - 1) / 2
    linear = np.diag(np.divide(frame_size, unturned_size)) @ turn.inverse().matrix
    return np.column_stack([linear, np.divide(frame_size, 2) - linear @ middle])


def _rgb(frame: av.VideoFrame, size: tuple[int, int]) -> np.ndarray:
    green, blue, red = _planes(frame, "gbrp", size, "area")  # FFmpeg is four times slower to give them interleaved
    return cv2.merge([red, green, blue])


def _planes(frame: av.VideoFrame, pixel_format: str, size: tuple[int, int], method: str) -> list[np.ndarray]:
    """Bytes (rows, columns) for each plane."""
    width, height = size
    sizing = "scale", f"{width}:{height}:flags={method}"
    if frame.color_trc in _DEEP_TRANSFERS:
        deep = _converted(frame, sizing, f"{pixel_format}16le")
        curve = _display_curve(frame.color_trc)
        return [curve.take(_as_array(plane, "<u2")[:height, :width]) for plane in deep.planes]
    if size == (frame.width, frame.height) and width % _BLOCK:
        sizing = "pad", f"ceil(iw/{_BLOCK})*{_BLOCK}:ceil(ih/4)*4"
    converted = _converted(frame, sizing, pixel_format)
    return [_as_array(plane, "u1")[:height, :width] for plane in converted.planes]


def _as_array(plane: Any, dtype: str) -> np.ndarray:
    """(rows, columns), with FFmpeg's padding at the end of each row."""
    return np.frombuffer(plane, dtype).reshape(plane.height, -1)


def _converted(frame: av.VideoFrame, sizing: tuple[str, str], pixel_format: str) -> Any:
    """Through a filter graph, which reuses its buffers. `reformat` fragments the heap by gigabytes with new ones."""
    source = (
        f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:time_base=1"
        f":colorspace={frame.colorspace}:range={frame.color_range}"
    )
    graphs = vars(_thread)
    key = f"{source} {sizing} {pixel_format}"
    if key not in graphs:
        graphs[key] = _graph(source, sizing, pixel_format)
    graphs[key].vpush(frame)
    return graphs[key].vpull()


def _graph(source: str, sizing: tuple[str, str], pixel_format: str) -> av.filter.Graph:
    graph = av.filter.Graph()
    graph.threads = 1
    graph.link_nodes(
        graph.add("buffer", source),
        graph.add("setparams", "color_primaries=unknown:color_trc=unknown"),  # the scaler refuses some tags
        graph.add(*sizing),
        graph.add("format", pixel_format),
        graph.add("buffersink"),
    ).configure()
    return graph


@cache
def _display_curve(transfer: int) -> np.ndarray:
    """A table from 16 bits of linear or PQ light to bytes. FFmpeg's own tone mapping takes two seconds to start."""
    light = np.linspace(0, 1, 2**16)
    if transfer == ColorTrc.SMPTE2084:
        root = light ** (1 / _PQ_M2)
        light = ((root - _PQ_C1).clip(0) / (_PQ_C2 - _PQ_C3 * root)) ** (1 / _PQ_M1) / _PQ_WHITE
        light = light / (1 + light**4) ** 0.25  # highlights roll off
    return np.rint(255 * light ** (1 / _DISPLAY_GAMMA)).astype(np.uint8)
