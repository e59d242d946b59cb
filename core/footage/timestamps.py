"""A stream's clock: jumps in it, and how long it runs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import av
from av.format import Flags

from .decoding import container_of, packets

# A clock has started again if it goes back or on by more than this. They are the ffmpeg command's own limits.
_LONGEST_STEP_BACK = 0.1  # seconds
_LONGEST_STEP_ON = 10.0  # seconds
_LONGEST_SHORTFALL = 0.5  # seconds by which the packets of a whole file may end before its stated end
_ONE_DURATION = "asf", "flv", "matroska,webm"  # readers that may give each stream the duration of the longest


@dataclass(frozen=True)
class Length:
    seconds: float  # that the pictures span
    stated_seconds: float  # that they should span; more if the file is cut off
    jumps: bool = False  # its timestamps start again somewhere


def may_jump(stream: av.VideoStream) -> bool:
    """Broadcast formats, such as MPEG-TS, may be joined end to end, and each part keeps its own clock."""
    return Flags.ts_discont in Flags(stream.container.format.flags)


class Clock:
    """Closes the jumps in the timestamps of a stream that may have them."""

    def __init__(self, stream: av.VideoStream, fps: float) -> None:
        self._may_jump = may_jump(stream)
        self._tick = float(stream.time_base or 1)  # seconds
        self._usual_duration = round(1 / fps / self._tick)  # ticks
        self.jumped = False

    def steadied(self, source: Iterable[av.Packet]) -> Iterator[av.Packet]:
        offset = 0
        due = None  # the next packet's decoding time
        end = 0  # of the picture that is shown last so far
        for packet in source:
            if self._may_jump and packet.pts is not None and packet.dts is not None:
                step = 0 if due is None else (packet.dts + offset - due) * self._tick
                if not -_LONGEST_STEP_BACK <= step <= _LONGEST_STEP_ON:
                    offset = end - packet.pts
                    self.jumped = True
                packet.pts += offset
                packet.dts += offset
                duration = packet.duration or self._usual_duration
                end = packet.pts + duration if due is None else max(end, packet.pts + duration)
                due = packet.dts + duration
            yield packet


def length_of(stream: av.VideoStream, fps: float) -> Length:
    """From the header where that speaks of the video alone, else from the packets. The stream must be unread."""
    reader = stream.container.format.name
    tick = float(stream.time_base or 0)
    if may_jump(stream):
        clock = Clock(stream, fps)
        seconds = _span([packet.pts for packet in clock.steadied(packets(stream)) if packet.size], tick, fps)
        return Length(seconds, seconds, clock.jumped)
    if not stream.duration or reader in _ONE_DURATION:
        return _measured(stream, fps)
    if reader == "avi":  # FFmpeg shortens its duration to what the file's size allows
        return Length(stream.duration * tick, stream.frames * tick)
    return Length(stream.duration * tick, stream.duration * tick)


def _measured(stream: av.VideoStream, fps: float) -> Length:
    """For files that state only the duration of their longest stream. They are whole if any stream reaches it."""
    stamps = []
    end = 0.0
    for packet in packets(stream, with_others=True):
        if packet.size and packet.stream_index == stream.index:
            stamps.append(packet.pts)
        if packet.pts is not None and packet.time_base:
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
    seconds = _span(stamps, float(stream.time_base or 0), fps)
    shortfall = (container_of(stream).duration or 0) / av.time_base - end
    return Length(seconds, seconds + shortfall if end and shortfall > _LONGEST_SHORTFALL else seconds)


def _span(stamps: list[int | None], tick: float, fps: float) -> float:
    """The seconds from the start of the first picture to the end of the last."""
    known = [stamp for stamp in stamps if stamp is not None]
    return (max(known) - min(known)) * tick + 1 / fps if known else len(stamps) / fps
