"""What the previews share: the footage frame by frame, lines over it, and an H.264 file."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path

import av
import cv2
import numpy as np

from ..base.errors import FootfallError
from ..base.file_kinds import PREVIEW_MARK
from ..base.files import check_writable, protecting, replacing
from ..footage import pictures
from ..model.clip import Clip

HEIGHT = 720  # pixels
_WIDEST = 3840  # pixels
_FARTHEST = 10_000  # pixels from the picture's corner, beyond which nothing is drawn
_SUBPIXEL_BITS = 4
_LARGEST_RATE_DENOMINATOR = 1001  # as in 30000/1001
_TIME_TOLERANCE = 1e-3  # seconds


def check_preview(path: Path, footage: Path) -> None:
    """Refuse now what `write_movie` would refuse after the work."""
    if path.suffix.lower() != ".mp4":
        raise FootfallError(f"{path}: a preview's name must end in .mp4")
    with protecting([footage]):
        check_writable(path)


def write_movie(rgbs: Iterator[np.ndarray], fps: float, path: Path) -> None:
    """Of RGB pictures (height, width, 3). It is marked as ours, so that a later preview may replace it."""
    with replacing(path) as scratch:
        _encode(rgbs, fps, scratch)
        with scratch.open("ab") as file:
            file.write(PREVIEW_MARK)


def _encode(rgbs: Iterator[np.ndarray], fps: float, path: Path) -> None:
    with av.open(f"file:{path}", "w", format="mp4") as container:
        rate = Fraction(fps).limit_denominator(_LARGEST_RATE_DENOMINATOR)
        stream = container.add_stream("libx264", rate, options={"preset": "veryfast"})
        assert isinstance(stream, av.VideoStream)
        for index, rgb in enumerate(rgbs):
            if not index:
                stream.height, stream.width = rgb.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
        container.mux(stream.encode())


def shown_size(clip: Clip) -> tuple[int, int]:
    """The footage's width and height in a preview. H.264 needs even ones."""
    half_width = max(round(clip.width / clip.height * HEIGHT / 2), 1)
    return min(2 * half_width, _WIDEST), HEIGHT


def to_shown(pixels: np.ndarray, clip: Clip) -> np.ndarray:
    """The clip's pixels (..., 2) as the preview's."""
    return (pixels + 0.5) * shown_size(clip) / clip.size - 0.5


def on_screen(clip: Clip, first: int, last: int) -> Iterator[tuple[int, np.ndarray]]:
    """For the frames from `first` to `last`, counted from 1: its number from 0, and the RGB that Blender shows then."""
    frame = first - 1
    fps = clip.fps
    for picture, following in pairwise(chain(pictures(clip, (frame / fps, last / fps)), [None])):
        while picture and frame < last and (following is None or frame / fps < following.time - _TIME_TOLERANCE):
            yield frame, picture.rgb(shown_size(clip))
            frame += 1


def is_drawable(pixels: np.ndarray | list[np.ndarray]) -> bool:
    """Those (n, 2) of points behind the camera, or nearly beside it, are not."""
    return bool((np.abs(pixels) < _FARTHEST).all())


def line(picture: np.ndarray, points: np.ndarray | list[np.ndarray], colour: tuple[int, ...], width: int) -> None:
    """Through these pixels (n, 2). Twice the same one makes a dot."""
    if is_drawable(points):
        fine = np.rint(np.multiply(points, 2**_SUBPIXEL_BITS)).astype("i4")
        cv2.polylines(picture, [fine], False, colour, width, cv2.LINE_AA, _SUBPIXEL_BITS)
