"""The frames of a video with their times, passing over what nobody wants."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, takewhile
from math import ceil

import av
from av.format import Flags
from av.video.frame import PictureType

from ..base.cores import CORES
from ..model.clip import Clip
from .decoding import container_of, decoded, opened, packets
from .timestamps import Clock, may_jump

TimedFrame = tuple[float, av.VideoFrame]  # seconds since the first one
_LEAD = 3  # frames that are decoded before a wanted one, as deinterlacing looks at the neighbours
_FAR = 10.0  # seconds beyond which the file's index is used; nearer, its packets are read and dropped
_PIXELS_FOR_EACH_THREAD = 1_000_000  # of a picture; for smaller ones, the decoder's threads cost more than they gain

log = logging.getLogger(__name__)


class _BadLanding(Exception):
    """Decoding cannot start at what the file calls a keyframe, or its index is wrong."""


def video_frames(clip: Clip, wanted_from: Callable[[], float]) -> Iterator[TimedFrame]:
    """Frames that have left the screen by the time that `wanted_from` gives at the moment may be left out.

    The others are those of decoding from the start. Times may go back, and such frames are to be ignored.
    """
    try:
        yield from _frames(clip, wanted_from)
    except _BadLanding as error:
        log.info("%s: %s, so it is decoded from the start", clip.path, error)
        yield from _frames(clip, lambda: 0)


def keyframe_times(clip: Clip, start: float, stop: float) -> list[float]:
    """Of those around this span of seconds, to within a frame or two. It decodes nothing."""
    with opened(clip.path, clip.stream) as stream:
        tick = float(stream.time_base or 1)
        origin = stream.start_time or 0
        if start > _FAR and not may_jump(stream):
            with suppress(av.FFmpegError):
                container_of(stream).seek(origin + int(start / tick), stream=stream)
        steadied = Clock(stream, clip.fps).steadied(packets(stream))
        times = ((packet.pts - origin) * tick for packet in steadied if packet.is_keyframe and packet.pts is not None)
        return list(takewhile(lambda time: time < stop, times))


def can_start_at(clip: Clip, time: float) -> bool:
    """Whether decoding can skip to the keyframe before this time. Some files flag pictures that are not whole."""
    try:
        return any(reached >= time for reached, _ in _frames(clip, lambda: time))
    except _BadLanding:
        return False


def _frames(clip: Clip, wanted_from: Callable[[], float]) -> Iterator[TimedFrame]:
    with opened(clip.path, clip.stream) as stream:
        stream.thread_type = "AUTO"
        stream.thread_count = min(ceil(clip.size.prod() / _PIXELS_FOR_EACH_THREAD), CORES)
        origin = None
        time = -1 / clip.fps
        for frame in _deinterlaced(_Seeker(stream, clip.fps, wanted_from).frames()):
            time = time + 1 / clip.fps if frame.time is None else frame.time
            if origin is None:
                origin = time
            yield time - origin, frame


class _Seeker:
    """Decodes the first frame, which sets the clock, and from then on skips to the last keyframe before what is wanted.

    Timestamps are in ticks of the stream's time base.
    """

    def __init__(self, stream: av.VideoStream, fps: float, wanted_from: Callable[[], float]) -> None:
        self._stream = stream
        self._fps = fps
        self._wanted_from = wanted_from
        self._tick = float(stream.time_base or 1)  # seconds
        self._indexed = not may_jump(stream) and Flags.no_timestamps not in Flags(stream.container.format.flags)
        self._origin: int | None = None  # the first frame's timestamp
        self._landing: int | None = None  # the timestamp of the keyframe skipped to, until it has been decoded

    def frames(self) -> Iterator[av.VideoFrame]:
        # AVI holds only decoding times, and FFmpeg's guesses at the others are out of order around B-frames.
        by_decoding_time = self._stream.container.format.name == "avi" and self._stream.codec_context.has_b_frames
        for index, frame in enumerate(decoded(self._stream, self._needed_packets())):
            if index == 0:
                self._origin = frame.pts
            if self._landing is not None:
                if frame.pts is not None and frame.pts < self._landing:
                    continue  # in an open group of pictures, it refers to what was skipped
                if frame.pts != self._landing or frame.pict_type != PictureType.I or frame.is_corrupt:
                    raise _BadLanding("a keyframe is no whole picture")
                self._landing = None
            if by_decoding_time:
                frame.pts = frame.dts
            yield frame
        if self._landing is not None:
            raise _BadLanding("a keyframe does not decode")

    def _needed_packets(self) -> Iterator[av.Packet]:
        source = Clock(self._stream, self._fps).steadied(packets(self._stream))
        held: list[av.Packet] = []  # they are needed unless another keyframe comes before the target
        sought = None  # the target for which the index was last used
        while (packet := next(source, None)) is not None:
            target = self._target()
            if target is None or packet.pts is None or packet.pts > target:
                yield from held
                held.clear()
                yield packet
                continue
            if self._indexed and target != sought and (target - packet.pts) * self._tick > _FAR:
                sought = target
                source = self._packets_from(target)
                packet = next(source, None)
                if packet is None or packet.pts is None or not packet.is_keyframe:
                    raise _BadLanding("its index leads to no keyframe")
                if packet.pts > target:
                    raise _BadLanding("its index leads too far")
                self._skip_to(packet, held)
            elif packet.is_keyframe and held:
                self._skip_to(packet, held)
            held.append(packet)
        yield from held

    def _target(self) -> int | None:
        """The latest timestamp from which decoding may go on."""
        if self._origin is None:
            return None
        return self._origin + int((self._wanted_from() - _LEAD / self._fps) / self._tick)

    def _packets_from(self, target: int) -> Iterator[av.Packet]:
        """Some indices go by decoding time, which is earlier than the time of showing, so this aims short."""
        try:
            container_of(self._stream).seek(target - int(_FAR / 2 / self._tick), stream=self._stream)
        except av.FFmpegError as error:
            raise _BadLanding(f"it cannot be sought in ({error.strerror})") from error
        return packets(self._stream)

    def _skip_to(self, keyframe: av.Packet, held: list[av.Packet]) -> None:
        held.clear()
        self._stream.codec_context.flush_buffers()
        self._landing = keyframe.pts


def _deinterlaced(frames: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """An interlaced picture gives the moment of its first field."""
    first = next(frames, None)
    if first is None:
        return
    if not first.interlaced_frame:
        yield from chain([first], frames)
        return
    graph = av.filter.Graph()
    source = graph.add_buffer(width=first.width, height=first.height, format=first.format, time_base=first.time_base)
    graph.link_nodes(source, graph.add("bwdif", "mode=send_frame"), graph.add("buffersink")).configure()
    for frame in chain([first], frames, [None]):
        graph.vpush(frame)
        with suppress(BlockingIOError, EOFError):  # the filter's ways of saying that it has no more for now
            while True:
                yield graph.vpull()
