"""A video of a walker's curves over the footage."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from ..formats.movie import line, on_screen, to_shown, write_movie
from ..networks.crops import apply
from .curves import LENGTH
from .findings import VideoWalks

_SHOWN = 120  # curves


def write_gait_preview(finding: VideoWalks, path: Path) -> None:
    assert finding.clip
    write_movie(gait_pictures(finding), finding.clip.fps, path)


def gait_pictures(finding: VideoWalks) -> Iterator[np.ndarray]:
    """The curves go along with the walker, coloured by height, each with a dot at the phase of the moment."""
    clip = finding.clip
    assert clip
    colours = cv2.applyColorMap(np.arange(256, dtype=np.uint8), cv2.COLORMAP_TURBO)[:, 0].tolist()
    for frame, rgb in on_screen(clip, 1, clip.frame_count):
        for seen in finding.seen:
            misses = abs(seen.times - frame / clip.fps)
            if misses.min() < 0.03:
                affine, curves = seen.to_picture[misses.argmin()], seen.walk.curves[:_SHOWN].astype(float)
                now = round(seen.walk.phases[misses.argmin()] * LENGTH) % LENGTH
                for curve, pixels in zip(curves, to_shown(apply(affine, curves), clip)):
                    line(rgb, np.r_[pixels, pixels[:1]], colours[int(np.clip(255 * curve[:, 1].mean(), 20, 235))], 1)
                    line(rgb, pixels[[now, now]], (255, 255, 255), 3)
        yield rgb
