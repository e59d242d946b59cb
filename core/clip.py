"""What a take knows of its footage."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Clip:
    """Frames are the ones that Blender counts: evenly spaced, whatever the pictures' own timestamps."""

    path: Path
    width: int  # upright, after the rotation tag
    height: int
    fps: float
    frame_count: int

    @property
    def times(self) -> np.ndarray:
        return np.arange(self.frame_count) / self.fps
