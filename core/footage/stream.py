"""Describing a video or an image sequence, and going through its pictures."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from math import inf
from pathlib import Path

import av
import numpy as np

from ..base.errors import FootfallError
from ..model.clip import Clip
from .decoding import first_frame, is_still, opened
from .picture import Picture
from .sequences import number, sequence_from
from .timestamps import Length, length_of
from .video import TimedFrame, video_frames

MAX_FRAMES = 500_000
MAX_SECONDS = 5 * 3600
RATES = 1, 1000  # frames a second, of an image sequence
_SAME_TIME = 1e-4  # seconds

log = logging.getLogger(__name__)


def open_clip(path: Path, sequence_fps: float | None = None) -> Clip:
    """Describe a video, or the image sequence that starts at this file, as players show it. It decodes one picture."""
    with opened(path) as stream:
        first = first_frame(stream)
        still = is_still(stream)
        fps = float(stream.guessed_rate or 0)
        index = stream.container.streams.video.index(stream)
        pixel_aspect = stream.sample_aspect_ratio or 1
    if first is None or not (still or fps):
        raise FootfallError(f"{path}: no picture in it can be decoded")
    if still:
        fps, length = _sequence_length(path, sequence_fps)
    else:
        with opened(path, index) as stream:
            length = length_of(stream, fps)
    count = max(round(length.seconds * fps), 1)
    if count > MAX_FRAMES or count > MAX_SECONDS * fps:
        limit = f"{MAX_FRAMES} frames and {MAX_SECONDS // 3600} hours"
        raise FootfallError(f"{path}: it has {count} frames at {fps:.4g} fps; the limit is {limit}. Cut it into parts")

    turns = round(first.rotation / 90) % 4
    stretched_width = max(round(first.width * pixel_aspect), 1)
    width, height = (first.height, stretched_width) if turns % 2 else (stretched_width, first.height)
    clip = Clip(
        path=path.absolute(),
        width=width,
        height=height,
        fps=fps,
        frame_count=count,
        quarter_turns=turns,
        stretch=stretched_width / first.width,
        sequence=still,
        stated_seconds=length.stated_seconds,
        flipped=_is_flipped(first),
        stream=index,
        renumbered=length.jumps,
    )
    try:
        Picture(0, first, clip).rgb((16, 16))
    except av.FFmpegError as error:
        raise FootfallError(f"{path}: its colour space cannot be converted; save it as Rec. 709") from error
    log.debug("opened %s", clip)
    return clip


def _is_flipped(frame: av.VideoFrame) -> bool:
    """FFmpeg reads the rotation from the display matrix's first row. If the matrix mirrors, it reverses the other."""
    side_data = frame.side_data.get("DISPLAYMATRIX")
    if side_data is None:
        return False
    matrix = np.frombuffer(bytes(side_data), "i4").reshape(3, 3)
    return bool(np.linalg.det(matrix[:2, :2]) < 0)


def _sequence_length(first: Path, fps: float | None) -> tuple[float, Length]:
    """Its checked frame rate, and its length."""
    files = sequence_from(first, fps or RATES[0])
    if len(files) < 2:
        raise FootfallError(f"{first}: it is a single image; a sequence needs numbered files, and starts at this one")
    if fps is None:
        raise FootfallError(f"{first}: an image sequence has no frame rate of its own; give it with --fps")
    if not RATES[0] <= fps <= RATES[1]:
        raise FootfallError(f"{first}: the frame rate must be from {RATES[0]} to {RATES[1]} a second, not {fps:g}")
    jumps = any(number(path) - number(first) != frame for frame, path in files.items())
    return fps, Length((max(files) + 1) / fps, 0, jumps)


def pictures(clip: Clip, *spans: tuple[float, float]) -> Iterator[Picture]:
    """The pictures that are on screen during these spans of seconds, in the order of their starts. By default, all.

    What lies between the spans is not decoded, as far as the keyframes allow.
    """
    due = deque(spans or [(0, inf)])
    frames = _sequence_frames if clip.sequence else video_frames
    showing: Picture | None = None  # until the next frame's time
    for time, frame in frames(clip, lambda: due[0][0]):
        if showing and time <= showing.time:
            continue
        if showing and time > due[0][0] + _SAME_TIME:
            yield showing
        showing = Picture(time, frame, clip)
        while time >= due[0][1] - _SAME_TIME:
            due.popleft()
            if not due:
                return
    if showing:
        yield showing


def _sequence_frames(clip: Clip, wanted_from: Callable[[], float]) -> Iterator[TimedFrame]:
    """A missing or damaged file is a gap. Files that have left the screen by the wanted time are not read."""
    if not clip.path.is_file():
        raise FootfallError(f"{clip.path}: no such file")
    files = sequence_from(clip.path, clip.fps)
    for (index, path), following in zip(files.items(), [*list(files)[1:], inf]):
        if following < wanted_from() * clip.fps:
            continue
        try:
            with opened(path) as stream:
                frame = first_frame(stream)
        except FootfallError as error:
            log.info("a gap in the sequence: %s", error)
            continue
        if frame:
            yield index / clip.fps, frame
