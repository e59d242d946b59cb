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
_PQ_WHITE = 203 / 10_000  # of BT.2408
_thread = threading.local()


@dataclass(frozen=True)
class Picture:
    time: float  # seconds since the first one
    frame: av.VideoFrame
    clip: Clip

    def rgb(self, size: tuple[int, int] | None = None) -> np.ndarray:
        """(height, width, 3) bytes, upright."""
        green, blue, red = self._planes("gbrp", size, "area")  # FFmpeg is four times slower to give them interleaved
        return self._upright(cv2.merge([red, green, blue]))

    def grey(self, size: tuple[int, int] | None = None, method: str = "area") -> np.ndarray:
        return self._upright(np.ascontiguousarray(self._planes("gray", size, method)[0]))

    def _planes(self, form: str, size: tuple[int, int] | None, method: str) -> list[np.ndarray]:
        width, height = (size or (self.clip.width, self.clip.height))[:: -1 if self.clip.turn.quarters % 2 else 1]
        deep = self.frame.color_trc in (ColorTrc.LINEAR, ColorTrc.SMPTE2084)
        sizing = "scale", f"{width}:{height}:flags={method}"
        if (width, height) == (self.frame.width, self.frame.height) and width % 16 and not deep:
            sizing = "pad", "ceil(iw/16)*16:ceil(ih/4)*4"  # FFmpeg's quick conversion skips the columns past those
        planes = [
            np.frombuffer(plane, "<u2" if deep else "u1").reshape(plane.height, -1)[:height, :width]
            for plane in _converted(self.frame, sizing, form + "16le" * deep).planes
        ]
        return [_display_curve(self.frame.color_trc).take(plane) for plane in planes] if deep else planes

    def _upright(self, pixels: np.ndarray) -> np.ndarray:
        if self.clip.turn.flipped:
            pixels = cv2.flip(pixels, 0)
        turns = self.clip.turn.quarters
        return cv2.rotate(pixels, _QUARTER_TURNS[turns]) if turns else pixels


def _converted(frame: av.VideoFrame, sizing: tuple[str, str], form: str) -> Any:
    """A graph reuses its buffers. `reformat` takes a new one each time, which fragments the heap by gigabytes."""
    source = (
        f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:time_base=1"
        f":colorspace={frame.colorspace}:range={frame.color_range}"
    )
    if not (graph := vars(_thread).get(key := f"{source} {sizing} {form}")):
        graph = vars(_thread)[key] = av.filter.Graph()
        graph.threads = 1
        untagged = "color_primaries=unknown:color_trc=unknown"  # the scaler refuses some
        filters = ("buffer", source), ("setparams", untagged), sizing, ("format", form), ("buffersink",)
        graph.link_nodes(*(graph.add(*one) for one in filters)).configure()
    graph.vpush(frame)
    return graph.vpull()


@cache
def _display_curve(curve: int) -> np.ndarray:
    """From 16 bits of linear or PQ light to bytes. FFmpeg's own tone mapping takes two seconds to start."""
    light = np.linspace(0, 1, 2**16)
    if curve == ColorTrc.SMPTE2084:
        root = light ** (1 / 78.84375)
        light = ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125) / _PQ_WHITE
        light = light / (1 + light**4) ** 0.25  # highlights roll off
    return np.rint(255 * light ** (1 / 2.2)).astype(np.uint8)
