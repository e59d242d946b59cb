"""What the previews share: the footage frame by frame, lines over it, and an H.264 file."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path

import av
import cv2
import numpy as np

from ..base.errors import FootfallError
from ..base.file_kinds import PREVIEW_MARK
from ..base.files import check_writable, protecting, replacing
from ..base.parallel import in_order
from ..footage import Picture, pictures
from ..model.clip import Clip

HEIGHT = 720  # pixels
_WIDEST = 3840  # pixels
_FARTHEST = 10_000  # pixels from the picture's corner, beyond which nothing is drawn
_SUBPIXEL_BITS = 4
_LARGEST_RATE_DENOMINATOR = 1001  # as in 30000/1001
_AT_ONCE = 6  # pictures that are being painted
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
        stream.thread_type = "FRAME"
        for index, rgb in enumerate(rgbs):
            if not index:
                stream.height, stream.width = rgb.shape[:2]
            planes = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)  # quicker than FFmpeg's conversion
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        container.mux(stream.encode())


def shown_size(clip: Clip) -> tuple[int, int]:
    """The footage's width and height in a preview. H.264 needs even ones."""
    half_width = max(round(clip.width / clip.height * HEIGHT / 2), 1)
    return min(2 * half_width, _WIDEST), HEIGHT


def to_shown(pixels: np.ndarray, clip: Clip) -> np.ndarray:
    """The clip's pixels (..., 2) as the preview's."""
    return (pixels + 0.5) * shown_size(clip) / clip.size - 0.5


def painted(clip: Clip, first: int, last: int, paint: Callable[[int, np.ndarray], np.ndarray]) -> Iterator[np.ndarray]:
    """What `paint` makes of the frames from `first` to `last`, counted from 1. It runs in several threads.

    It is given a frame's number from 0, and the RGB (height, width, 3) that Blender shows then, which it may change.
    """
    size = shown_size(clip)
    return in_order(lambda shown: paint(shown[0], shown[1].rgb(size)), _on_screen(clip, first, last), _AT_ONCE)


def _on_screen(clip: Clip, first: int, last: int) -> Iterator[tuple[int, Picture]]:
    frame = first - 1
    fps = clip.fps
    for picture, following in pairwise(chain(pictures(clip, (frame / fps, last / fps)), [None])):
        leaves_at = following.time - _TIME_TOLERANCE if following else np.inf
        while picture and frame < last and frame / fps < leaves_at:
            yield frame, picture
            frame += 1


def is_drawable(pixels: np.ndarray | list[np.ndarray]) -> bool:
    """Pixels (n, 2) of points behind the camera, or nearly beside it, are NaN or too large to draw."""
    return bool((np.abs(pixels) < _FARTHEST).all())


def line(picture: np.ndarray, points: np.ndarray | list[np.ndarray], colour: tuple[int, ...], width: int) -> None:
    """Through these pixels (n, 2). Twice the same one makes a dot."""
    if is_drawable(points):
        fine = np.rint(np.multiply(points, 2**_SUBPIXEL_BITS)).astype("i4")
        cv2.polylines(picture, [fine], False, colour, width, cv2.LINE_AA, _SUBPIXEL_BITS)
