"""What a take knows of its footage."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..base.errors import FootfallError


@dataclass(frozen=True)
class Turn:
    """One of the eight ways to lay a picture down: top and bottom may be swapped, and then it is turned."""

    quarters: int  # anticlockwise, from 0 to 3
    flipped: bool = False

    @classmethod
    def clockwise(cls, degrees: int) -> "Turn":
        return cls(-degrees // 90 % 4)

    @property
    def matrix(self) -> np.ndarray:
        """(2, 2): what it does to an offset from the picture's middle, with x to the right and y down."""
        quarter = np.array([[0, 1], [-1, 0]])
        return np.linalg.matrix_power(quarter, self.quarters) @ np.diag([1, -1 if self.flipped else 1])

    def inverse(self) -> "Turn":
        return self if self.flipped else Turn(-self.quarters % 4)

    def after(self, quarters: int) -> "Turn":
        """What is left to do to a picture that has already been turned anticlockwise by this many quarters."""
        return Turn((self.quarters + (quarters if self.flipped else -quarters)) % 4, self.flipped)


@dataclass(frozen=True)
class Clip:
    """Frames are the ones that Blender counts: evenly spaced, whatever the pictures' own timestamps.

    A stored picture becomes the one that Footfall works on by `stretch`, `flipped`, `quarter_turns` and `rotate`, in
    that order. After the first three it is as players show it.
    """

    path: Path
    width: int  # after all four steps
    height: int
    fps: float
    frame_count: int
    quarter_turns: int = 0  # anticlockwise, by the file's display matrix or EXIF orientation
    stretch: float = 1.0  # how much wider than stored the pictures are shown
    sequence: bool = False  # `path` is the first of numbered image files
    stated_seconds: float = 0  # how long the file says that it is; more than its frames if it is cut off
    flipped: bool = False  # the display matrix or EXIF orientation swaps top and bottom
    rotate: int = 0  # degrees clockwise, to bring footage upright that players show sideways or upside down
    stream: int = 0  # among the file's video streams
    renumbered: bool = False  # its timestamps jump, or the last number in its files' names does not count the frames
    # By these a stored take finds its footage. In memory they are empty, unless that is missing.
    stand_in: str = field(default="", compare=False)  # for the footage's folder; see `base.places`
    fingerprint: str = field(default="", compare=False)  # of the file at `path`

    @property
    def size(self) -> np.ndarray:
        return np.array([self.width, self.height])

    @property
    def times(self) -> np.ndarray:
        return np.arange(self.frame_count) / self.fps

    @property
    def turn(self) -> Turn:
        """From the stored pictures to ours."""
        return Turn((self.quarter_turns - self.rotate // 90) % 4, self.flipped)

    def rotated(self, degrees: int) -> "Clip":
        """Turned clockwise by this much from how players show it, however it was turned before."""
        if (degrees - self.rotate) % 180:
            return replace(self, width=self.height, height=self.width, rotate=degrees)
        return replace(self, rotate=degrees)

    def shrunk(self, side: float) -> tuple[int, int]:
        """The width and height of a picture whose long side is at most this."""
        factor = min(side / max(self.width, self.height), 1)
        return max(round(factor * self.width), 1), max(round(factor * self.height), 1)

    def frame_range(self, wanted: tuple[int, int] | None) -> tuple[int, int]:
        """The first and last frame, from 1, of what is both wanted and there."""
        first, last = wanted or (1, self.frame_count)
        if first > last or first > self.frame_count or last < 1:
            raise FootfallError(f"{self.path}: frames {first}-{last} are no range within its 1-{self.frame_count}")
        return max(first, 1), min(last, self.frame_count)
