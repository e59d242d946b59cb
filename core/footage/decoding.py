"""PyAV, kept off the network and going on past damage."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer

from ..base.errors import FootfallError

MAX_SIDE = 8192  # pixels
# Neither the name nor anything in the file, such as a playlist, may lead to the network. A % is only a character.
_OPTIONS = {"protocol_whitelist": "file", "pattern_type": "none", "max_pixels": str((MAX_SIDE + 128) ** 2)}


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    if not path.is_file():
        raise FootfallError(f"{path}: {'it is a folder' if path.is_dir() else 'no such file'}")
    try:
        container = av.open(f"file:{path}", options=dict(_OPTIONS), metadata_errors="replace")
    except av.FFmpegError as error:
        raise FootfallError(f"{path}: cannot be read as video ({error.strerror})") from error
    with container:
        if not container.streams.video or not (codec := container.streams.video[0].codec_context):
            raise FootfallError(f"{path}: it holds no video")
        if max(codec.width, codec.height) > MAX_SIDE:
            raise FootfallError(f"{path}: it is {codec.width}x{codec.height}; the limit is {MAX_SIDE} pixels a side")
        codec.options = {"max_pixels": _OPTIONS["max_pixels"]}
        yield container


def is_still(container: InputContainer) -> bool:
    """FFmpeg has a reader of its own for each kind of image file."""
    return container.format.name == "image2" or container.format.name.endswith("_pipe")


def packets(container: InputContainer) -> Iterator[av.Packet]:
    """Up to the end, or to where the file is broken off."""
    try:
        yield from container.demux(video=0)
    except av.FFmpegError:
        return


def frames(container: InputContainer) -> Iterator[av.VideoFrame]:
    for packet in packets(container):
        try:
            yield from container.streams.video[0].decode(packet)
        except av.FFmpegError:
            continue  # a damaged picture is a gap
