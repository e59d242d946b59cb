"""What a file's ending and its bytes say of it: whether it is footage, and whether it is whole."""

import os
import struct
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

VIDEO_ENDINGS = {".3gp", ".avi", ".dv", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts"}
VIDEO_ENDINGS |= {".mxf", ".ogv", ".ts", ".webm", ".wmv"}
IMAGE_ENDINGS = {".bmp", ".dpx", ".exr", ".jpeg", ".jpg", ".png", ".tga", ".tif", ".tiff", ".webp"}

# An MP4 box that players skip. It ends each of our previews, and a program that edits the video drops it.
PREVIEW_MARK = struct.pack(">I4s", 24, b"free") + b"Footfall preview"

_FBX_FOOTER = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_ZSTD_SEEK_TABLE_FOOTER = struct.Struct("<IB4s")  # the number of frames, flags, and the magic number
_ZSTD_SEEK_TABLE_MAGIC = bytes.fromhex("b1ea928f")
_ZSTD_SEEK_TABLE_ENTRY = struct.Struct("<II")  # a frame's bytes, packed and unpacked
_ZSTD_SEEK_TABLE_HEADER_BYTES = 8
_BLEND_LAST_BLOCK_BYTES = 32  # at most
_GLB_HEADER = struct.Struct("<4sII")  # the magic number, the version, and the file's bytes


def is_footage(path: Path) -> bool:
    """Whether this existing file is a video or an image that Footfall did not write."""
    if path.suffix.lower() not in VIDEO_ENDINGS | IMAGE_ENDINGS:
        return False
    with path.open("rb") as file:
        return _tail(file, len(PREVIEW_MARK)) not in (PREVIEW_MARK, b"")


def is_whole(file: BinaryIO, ending: str) -> bool:
    """For the formats that Blender writes, as it may report success for a file that was cut off.

    Footfall's own writers raise an error instead, so files with other endings pass.
    """
    check = _CHECKS.get(ending.lower())
    try:
        return check is None or check(file)
    except struct.error:  # it is shorter than its header
        return False


def _is_whole_blend(file: BinaryIO) -> bool:
    """A compressed one ends in a table of its frames, whose sizes add up to the file's."""
    footer = _tail(file, _ZSTD_SEEK_TABLE_FOOTER.size)
    frame_count, _, magic = _ZSTD_SEEK_TABLE_FOOTER.unpack(footer)
    if magic != _ZSTD_SEEK_TABLE_MAGIC:
        return b"ENDB" in _tail(file, _BLEND_LAST_BLOCK_BYTES)
    table = _tail(file, frame_count * _ZSTD_SEEK_TABLE_ENTRY.size + len(footer))
    entries = _ZSTD_SEEK_TABLE_ENTRY.iter_unpack(table[: -len(footer)])
    return sum(packed for packed, _ in entries) + _ZSTD_SEEK_TABLE_HEADER_BYTES + len(table) == _size(file)


def _is_whole_fbx(file: BinaryIO) -> bool:
    return _tail(file, len(_FBX_FOOTER)) == _FBX_FOOTER


def _is_whole_glb(file: BinaryIO) -> bool:
    file.seek(0)
    magic, _, stated_size = _GLB_HEADER.unpack(file.read(_GLB_HEADER.size))
    return magic == b"glTF" and stated_size == _size(file)


def _size(file: BinaryIO) -> int:
    return file.seek(0, os.SEEK_END)


def _tail(file: BinaryIO, count: int) -> bytes:
    file.seek(max(_size(file) - count, 0))
    return file.read()


_CHECKS: dict[str, Callable[[BinaryIO], bool]] = {
    ".blend": _is_whole_blend,
    ".fbx": _is_whole_fbx,
    ".glb": _is_whole_glb,
}
