"""What the previews share: the footage frame by frame, lines over it, and an H.264 file."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path

import av
import cv2
import numpy as np

from ..base.errors import FootfallError
from ..base.files import check_writable, replacing
from ..footage import pictures
from ..model.clip import Clip

HEIGHT = 720
_WIDEST, _SUBPIXEL_BITS = 3840, 4


def check_preview(path: Path, footage: Path) -> None:
    if path.suffix.lower() != ".mp4":
        raise FootfallError(f"{path}: a preview's name must end in .mp4")
    if path.exists() and footage.exists() and path.samefile(footage):
        raise FootfallError(f"{path}: the preview would overwrite the footage")
    check_writable(path)


def write_movie(rgbs: Iterator[np.ndarray], fps: float, path: Path) -> None:
    with replacing(path) as scratch, av.open(f"file:{scratch}", "w", format="mp4") as container:
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options={"preset": "veryfast"})
        assert isinstance(stream, av.VideoStream)
        for index, rgb in enumerate(rgbs):
            if not index:
                stream.height, stream.width = rgb.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
        container.mux(stream.encode())


def shown_size(clip: Clip) -> tuple[int, int]:
    return min(2 * max(round(clip.width / clip.height * HEIGHT / 2), 1), _WIDEST), HEIGHT


def to_shown(pixels: np.ndarray, clip: Clip) -> np.ndarray:
    return (pixels + 0.5) * shown_size(clip) / clip.size - 0.5


def on_screen(clip: Clip, first: int, last: int) -> Iterator[tuple[int, np.ndarray]]:
    """Each of these frames, counted from 0, with the latest picture that is due by then, as Blender shows it."""
    frame, fps = first - 1, clip.fps
    for picture, following in pairwise(chain(pictures(clip, (frame / fps, last / fps)), [None])):
        while picture and frame < last and (following is None or frame / fps < following.time - 1e-3):
            yield frame, picture.rgb(shown_size(clip))
            frame += 1


def line(picture: np.ndarray, points: np.ndarray | list[np.ndarray], colour: tuple[int, ...], width: int) -> None:
    """Through these pixels. Twice the same one makes a dot."""
    if (np.abs(points) < 1e4).all():
        fine = np.rint(np.multiply(points, 2**_SUBPIXEL_BITS)).astype("i4")
        cv2.polylines(picture, [fine], False, colour, width, cv2.LINE_AA, _SUBPIXEL_BITS)
