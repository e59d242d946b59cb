"""One decoded picture. Converting it is dear, so that is done on demand, and only at the size that is needed."""

import threading
from dataclasses import dataclass
from functools import cache
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import ColorTrc

from ..model.clip import Clip

_QUARTER_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
_BLOCK = 16  # columns; FFmpeg's quick conversion skips those past the last whole block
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

    def rgb(self, size: tuple[int, int] | None = None) -> np.ndarray:
        """(height, width, 3) bytes, upright."""
        green, blue, red = self._planes("gbrp", size, "area")  # FFmpeg is four times slower to give them interleaved
        return self._upright(cv2.merge([red, green, blue]))

    def grey(self, size: tuple[int, int] | None = None, method: str = "area") -> np.ndarray:
        """(height, width) bytes, upright. `method` is one of FFmpeg's ways of scaling."""
        (plane,) = self._planes("gray", size, method)
        return self._upright(np.ascontiguousarray(plane))

    def _planes(self, pixel_format: str, size: tuple[int, int] | None, method: str) -> list[np.ndarray]:
        """Bytes (rows, columns) for each plane, not yet turned."""
        width, height = size or (self.clip.width, self.clip.height)
        if self.clip.turn.quarters % 2:
            width, height = height, width
        sizing = "scale", f"{width}:{height}:flags={method}"
        if self.frame.color_trc in (ColorTrc.LINEAR, ColorTrc.SMPTE2084):
            deep = _converted(self.frame, sizing, f"{pixel_format}16le")
            curve = _display_curve(self.frame.color_trc)
            return [curve.take(_as_array(plane, "<u2")[:height, :width]) for plane in deep.planes]
        if (width, height) == (self.frame.width, self.frame.height) and width % _BLOCK:
            sizing = "pad", f"ceil(iw/{_BLOCK})*{_BLOCK}:ceil(ih/4)*4"
        converted = _converted(self.frame, sizing, pixel_format)
        return [_as_array(plane, "u1")[:height, :width] for plane in converted.planes]

    def _upright(self, pixels: np.ndarray) -> np.ndarray:
        turn = self.clip.turn
        if turn.flipped:
            pixels = cv2.flip(pixels, 0)
        return cv2.rotate(pixels, _QUARTER_TURNS[turn.quarters]) if turn.quarters else pixels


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
