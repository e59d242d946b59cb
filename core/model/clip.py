"""What a take knows of its footage."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..base.errors import FootfallError


@dataclass(frozen=True)
class Clip:
    """Frames are the ones that Blender counts: evenly spaced, whatever the pictures' own timestamps."""

    path: Path
    width: int  # upright, and in square pixels
    height: int
    fps: float
    frame_count: int
    quarter_turns: int = 0  # anticlockwise, by which the rotation tag turns the stored pictures
    stretch: float = 1.0  # how much wider than stored they are shown, before that turn
    sequence: bool = False  # `path` is the first of numbered image files
    stated_seconds: float = 0  # how long the file says that it is; more than its frames if it is cut off

    def shrunk(self, side: float) -> tuple[int, int]:
        """The width and height of a picture whose long side is at most this."""
        factor = min(side / max(self.width, self.height), 1)
        return max(round(factor * self.width), 1), max(round(factor * self.height), 1)

    @property
    def size(self) -> np.ndarray:
        return np.array([self.width, self.height])

    @property
    def times(self) -> np.ndarray:
        return np.arange(self.frame_count) / self.fps

    def frame_range(self, wanted: tuple[int, int] | None) -> tuple[int, int]:
        """The first and last frame, from 1, of what is both wanted and there."""
        first, last = wanted or (1, self.frame_count)
        if first > last or first > self.frame_count or last < 1:
            raise FootfallError(f"{self.path}: frames {first}-{last} are no range within its 1-{self.frame_count}")
        return max(first, 1), min(last, self.frame_count)
