"""A video of a walker's curves over the footage."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from ..formats.movie import line, painted, to_shown, write_movie
from ..model.clip import Clip
from ..networks.crops import apply
from .extract import LocatedWalk
from .findings import VideoWalks
from .walk import LENGTH

_DRAWN = 120  # curves
_SAME_PICTURE = 0.03  # seconds between a frame and the picture of a walk that is drawn on it
_COLOURS = cv2.applyColorMap(np.arange(256, dtype=np.uint8), cv2.COLORMAP_TURBO)[:, 0].tolist()
_COLOUR_RANGE = 20, 235  # the map's ends are too dark
_WHITE = 255, 255, 255
_BLACK = 0, 0, 0
_NUMBER_POSITION = np.array([0.15, 0.88])  # body heights ahead of the trunk and over the floor


def write_gait_preview(finding: VideoWalks, path: Path) -> None:
    assert finding.clip
    write_movie(gait_pictures(finding), finding.clip.fps, path)


def gait_pictures(finding: VideoWalks) -> Iterator[np.ndarray]:
    """The curves go along with the walker, coloured by height, each with a dot at the phase of the moment.

    Where the video has several walkers, each has their number too.
    """
    clip = finding.clip
    assert clip

    def paint(frame: int, rgb: np.ndarray) -> np.ndarray:
        for located in finding.all_located:
            apart = abs(located.times - frame / clip.fps)
            if apart.min() < _SAME_PICTURE:
                _draw(rgb, located, int(apart.argmin()), clip)
                if finding.has_others:
                    _draw_number(rgb, located, int(apart.argmin()), clip)
        return rgb

    return painted(clip, 1, clip.frame_count, paint)


def _draw(rgb: np.ndarray, located: LocatedWalk, picture: int, clip: Clip) -> None:
    curves = located.walk.curves[:_DRAWN].astype(float)
    now = round(located.walk.phases[picture] * LENGTH) % LENGTH
    for curve, pixels in zip(curves, to_shown(apply(located.to_picture[picture], curves), clip)):
        colour = _COLOURS[int(np.clip(255 * curve[:, 1].mean(), *_COLOUR_RANGE))]
        line(rgb, np.r_[pixels, pixels[:1]], colour, 1)
        line(rgb, pixels[[now, now]], _WHITE, 3)


def _draw_number(rgb: np.ndarray, located: LocatedWalk, picture: int, clip: Clip) -> None:
    corner = to_shown(apply(located.to_picture[picture], _NUMBER_POSITION), clip).astype(int).tolist()
    for colour, thickness in ((_BLACK, 8), (_WHITE, 3)):
        cv2.putText(rgb, str(located.person), corner, cv2.FONT_HERSHEY_SIMPLEX, 1.5, colour, thickness, cv2.LINE_AA)
