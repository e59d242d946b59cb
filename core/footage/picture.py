"""One decoded picture. Converting it is dear, so that is done on demand, and only at the size that is needed."""

import threading
from dataclasses import dataclass
from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import ColorTrc, VideoReformatter

from ..clip import Clip

_QUARTER_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
_DEEP = {"rgb24": "rgb48le", "gray": "gray16le"}
_PQ_WHITE = 203 / 10_000  # of BT.2408
_thread = threading.local()


@dataclass(frozen=True)
class Picture:
    time: float  # seconds since the first one
    frame: av.VideoFrame
    clip: Clip

    def rgb(self, size: tuple[int, int] | None = None) -> np.ndarray:
        """(height, width, 3) bytes, upright."""
        return self._converted("rgb24", size, "AREA")

    def grey(self, size: tuple[int, int] | None = None, method: str = "AREA") -> np.ndarray:
        return self._converted("gray", size, method)

    def _converted(self, form: str, size: tuple[int, int] | None, method: str) -> np.ndarray:
        turns, curve = self.clip.quarter_turns, self.frame.color_trc
        width, height = (size or (self.clip.width, self.clip.height))[:: -1 if turns % 2 else 1]
        deep = curve in (ColorTrc.LINEAR, ColorTrc.SMPTE2084)
        reformatter = vars(_thread).setdefault(f"{form}{size}{method}", VideoReformatter())
        pixels = reformatter.reformat(
            self.frame, width, height, _DEEP[form] if deep else form, interpolation=method, threads=1
        ).to_ndarray()
        pixels = _display_curve(curve).take(pixels) if deep else pixels
        return cv2.rotate(pixels, _QUARTER_TURNS[turns]) if turns else pixels


@cache
def _display_curve(curve: int) -> np.ndarray:
    """From 16 bits of linear or PQ light to bytes. FFmpeg's own tone mapping takes two seconds to start."""
    light = np.linspace(0, 1, 2**16)
    if curve == ColorTrc.SMPTE2084:
        root = light ** (1 / 78.84375)
        light = ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125) / _PQ_WHITE
        light = light / (1 + light**4) ** 0.25  # highlights roll off
    return np.rint(255 * light ** (1 / 2.2)).astype(np.uint8)
