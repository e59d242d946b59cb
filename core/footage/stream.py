"""Describing a video or an image sequence, and going through its pictures."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import av

from ..base.errors import FootfallError
from ..model.clip import Clip
from .decoding import frames, is_still, opened, packets
from .picture import Picture
from .sequences import sequence_from

MAX_FRAMES, MAX_SECONDS, RATES = 500_000, 5 * 3600, (1, 1000)


def open_clip(path: Path, sequence_fps: float | None = None) -> Clip:
    """Describe a video, or the image sequence that starts at this file. This decodes one picture."""
    with opened(path) as container:
        stream, still = container.streams.video[0], is_still(container)
        first = next(frames(container), None)
        if first is None or not (still or stream.guessed_rate):
            raise FootfallError(f"{path}: no picture in it can be decoded")
        fps, turns = sequence_fps if still else float(stream.guessed_rate or 0), round(first.rotation / 90) % 4
        stated = float(stream.duration * stream.time_base) if stream.duration and stream.time_base else None
        whole = stated or (container.duration or 0) / av.time_base
        if container.format.name == "avi" and fps:  # FFmpeg shortens its duration to what the file's size allows
            whole = stream.frames * float(stream.time_base or 0)
        shown = max(round(first.width * (stream.sample_aspect_ratio or 1)), 1)
    if still and len(files := sequence_from(path)) < 2:
        raise FootfallError(f"{path}: it is a single image; a sequence needs numbered files, and starts at this one")
    if fps is None:
        raise FootfallError(f"{path}: an image sequence has no frame rate of its own; give it with --fps")
    if still and not RATES[0] <= fps <= RATES[1]:
        raise FootfallError(f"{path}: the frame rate must be from {RATES[0]} to {RATES[1]} a second, not {fps:g}")
    width, height = (first.height, shown) if turns % 2 else (shown, first.height)
    count = max(files) + 1 if still else max(round((stated or _measured_duration(path, fps)) * fps), 1)
    if count > MAX_FRAMES or count > MAX_SECONDS * fps:
        limit = f"{MAX_FRAMES} frames and {MAX_SECONDS // 3600} hours"
        raise FootfallError(f"{path}: it has {count} frames at {fps:.4g} fps; the limit is {limit}. Cut it into parts")
    clip = Clip(path.absolute(), width, height, fps, count, turns, shown / first.width, still, whole * (not still))
    try:
        Picture(0, first, clip).rgb((16, 16))
    except av.FFmpegError as error:
        raise FootfallError(f"{path}: its colour space cannot be converted; save it as Rec. 709") from error
    return clip


def pictures(clip: Clip, *spans: tuple[float, float]) -> Iterator[Picture]:
    """The pictures that are on screen during these spans of seconds, in the order of their starts. By default, all."""
    due, held = list(spans or [(0, float("inf"))]), None
    for time, frame in _sequence(clip, due) if clip.sequence else _video(clip):
        if held and time <= held.time:
            continue
        if held and time > due[0][0] + 1e-4:
            yield held
        held = Picture(time, frame, clip)
        while time >= due[0][1] - 1e-4:
            if len(due) == 1:
                return
            del due[0]
    if held:
        yield held


def _video(clip: Clip) -> Iterator[tuple[float, av.VideoFrame]]:
    with opened(clip.path) as container:
        container.streams.video[0].thread_type = "AUTO"
        origin = None
        for index, frame in enumerate(_deinterlaced(frames(container))):
            stamp = index / clip.fps if frame.time is None else frame.time
            origin = stamp if origin is None else origin
            yield stamp - origin, frame


def _sequence(clip: Clip, due: list[tuple[float, float]]) -> Iterator[tuple[float, av.VideoFrame]]:
    """A missing or damaged file is a gap. Files long before the next span that is due are not read."""
    if not clip.path.is_file():
        raise FootfallError(f"{clip.path}: no such file")
    for index, path in sequence_from(clip.path).items():
        frame = None
        if index + 1 >= due[0][0] * clip.fps:
            with suppress(FootfallError), opened(path) as container:
                frame = next(frames(container), None)
        if frame:
            yield index / clip.fps, frame


def _deinterlaced(decoded: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """An interlaced picture gives the moment of its first field."""
    if (first := next(decoded, None)) is None or not first.interlaced_frame:
        yield from chain(filter(None, [first]), decoded)
        return
    graph = av.filter.Graph()
    source = graph.add_buffer(width=first.width, height=first.height, format=first.format, time_base=first.time_base)
    graph.link_nodes(source, graph.add("bwdif", "mode=send_frame"), graph.add("buffersink")).configure()
    for frame in chain([first], decoded, [None]):
        graph.vpush(frame)
        with suppress(BlockingIOError, EOFError):
            while True:
                yield graph.vpull()


def _measured_duration(path: Path, fps: float) -> float:
    """For streams that state no duration, such as Matroska's."""
    with opened(path) as container:
        stamps = [(packet.pts, packet.time_base) for packet in packets(container) if packet.size]
    times = [float(stamp * base) for stamp, base in stamps if stamp is not None and base]
    return max(times) - min(times) + 1 / fps if times else len(stamps) / fps
