"""Footage as a stream of upright pictures with times, and the frames that Blender counts in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from .clip import Clip
from .errors import FootfallError

MAX_FRAMES = 500_000
_QUARTER_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


@dataclass(frozen=True)
class Picture:
    time: float  # seconds since the first one
    rgb: np.ndarray  # (height, width, 3) bytes


def open_clip(path: Path) -> Clip:
    """Describe the footage. This decodes one picture."""
    with _opened(path) as container:
        stream = container.streams.video[0]
        first = next(_decoded(container), None)
        if first is None or not stream.guessed_rate:
            raise FootfallError(f"{path}: no picture in it can be decoded")
        fps, turns = float(stream.guessed_rate), round(first.rotation / 90) % 4
        stated = float(stream.duration * stream.time_base) if stream.duration and stream.time_base else None
        shown = max(round(first.width * (stream.sample_aspect_ratio or 1)), 1)
    width, height = (first.height, shown) if turns % 2 else (shown, first.height)
    count = max(round((stated or _measured_duration(path, fps)) * fps), 1)
    if count > MAX_FRAMES:
        raise FootfallError(f"{path}: it has {count} frames, and the limit is {MAX_FRAMES}; cut it into parts")
    return Clip(path.absolute(), width, height, fps, count, turns, shown / first.width)


def pictures(clip: Clip, *spans: tuple[float, float]) -> Iterator[Picture]:
    """The pictures that are on screen during these spans of seconds, which are in order. By default, all."""
    due = list(spans or [(0, np.inf)])
    reformatter, turns = VideoReformatter(), clip.quarter_turns
    width, height = (clip.height, clip.width) if turns % 2 else (clip.width, clip.height)

    def picture(time: float, frame: av.VideoFrame) -> Picture:
        rgb = reformatter.reformat(frame, width, height, "rgb24", threads=1).to_ndarray()
        return Picture(time, cv2.rotate(rgb, _QUARTER_TURNS[turns]) if turns else rgb)

    with _opened(clip.path) as container:
        container.streams.video[0].thread_type = "AUTO"
        origin, held = None, None
        for index, frame in enumerate(_decoded(container)):
            stamp = index / clip.fps if frame.time is None else frame.time
            origin = stamp if origin is None else origin
            time = stamp - origin
            if held and time <= held[0]:
                continue
            if held and time > due[0][0] + 1e-4:
                yield picture(*held)
            held = time, frame
            while time >= due[0][1] - 1e-4:
                if len(due) == 1:
                    return
                del due[0]
        if held:
            yield picture(*held)


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    if not path.is_file():
        raise FootfallError(f"{path}: {'it is a folder' if path.is_dir() else 'no such file'}")
    try:
        # Neither the name nor anything in the file, such as a playlist, may lead to the network.
        container = av.open(f"file:{path}", options={"protocol_whitelist": "file"}, metadata_errors="replace")
    except av.FFmpegError as error:
        raise FootfallError(f"{path}: cannot be read as video ({error.strerror})") from error
    with container:
        if not container.streams.video:
            raise FootfallError(f"{path}: it holds no video")
        yield container


def _packets(container: InputContainer) -> Iterator[av.Packet]:
    """Up to the end, or to where the file is broken off."""
    try:
        yield from container.demux(video=0)
    except av.FFmpegError:
        return


def _decoded(container: InputContainer) -> Iterator[av.VideoFrame]:
    for packet in _packets(container):
        try:
            yield from container.streams.video[0].decode(packet)
        except av.FFmpegError:
            continue  # a damaged picture is a gap


def _measured_duration(path: Path, fps: float) -> float:
    """For streams that state no duration, such as Matroska's."""
    with _opened(path) as container:
        packets = [(packet.pts, packet.time_base) for packet in _packets(container) if packet.size]
    times = [float(stamp * base) for stamp, base in packets if stamp is not None and base]
    return max(times) - min(times) + 1 / fps if times else len(packets) / fps
