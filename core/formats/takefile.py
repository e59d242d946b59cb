"""`.take`: a zip of numpy arrays and one JSON header, both laid out like `Take`. It holds no pickles.

Field names are the format. Changing one needs a new `VERSION` and a migration in `take_from_bytes`.
"""

import io
import json
import zipfile
import zlib
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

import numpy as np

from ..errors import FootfallError
from ..files import replacing
from ..take import Take

VERSION = 1
MAX_BYTES = 2_000_000_000  # unpacked; more than the longest clip needs


def write_take(take: Take, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(take_to_bytes(take))


def read_take(path: Path) -> Take:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise FootfallError(f"{path}: too large to be a take")
        take = take_from_bytes(path.read_bytes(), path)
    except OSError as error:
        raise FootfallError(f"{path}: cannot be read ({error.strerror})") from error
    # Footage that moved together with its take is found beside it, whichever system wrote the path.
    beside = path.absolute().parent / str(take.clip.path).replace("\\", "/").rpartition("/")[2]
    if beside.is_file() and not take.clip.path.is_file():
        return replace(take, observations=replace(take.observations, clip=replace(take.clip, path=beside)))
    return take


def take_to_bytes(take: Take) -> bytes:
    arrays: dict[str, Any] = {}
    header = json.dumps({"format": "footfall take", "version": VERSION, "take": _flatten(take, "take", arrays)})
    packed = io.BytesIO()
    np.savez_compressed(packed, header=np.frombuffer(header.encode(), np.uint8), **arrays)
    return packed.getvalue()


def take_from_bytes(data: bytes, name: object) -> Take:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise FootfallError(f"{name}: too large to be a take")
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            if header["version"] > VERSION:
                raise FootfallError(f"{name}: written by a newer Footfall; update Footfall to open it")
            take = _rebuild(Take, header["take"], arrays)
        if take.motion.points().shape[0] != take.clip.frame_count:
            raise ValueError("the motion does not span the clip")
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        MemoryError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise FootfallError(f"{name}: not a take, or a damaged one") from error
    return take


def _flatten(value: Any, name: str, arrays: dict[str, Any]) -> Any:
    if is_dataclass(value):
        return {f.name: _flatten(getattr(value, f.name), f"{name}.{f.name}", arrays) for f in fields(value)}
    if isinstance(value, np.ndarray):
        arrays[name] = value
        return name
    return str(value) if isinstance(value, Path) else value


def _rebuild(kind: Any, stored: Any, arrays: Any) -> Any:
    if isinstance(kind, UnionType):
        return None if stored is None else _rebuild(get_args(kind)[0], stored, arrays)
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{f.name: _rebuild(f.type, stored[f.name], arrays) for f in fields(kind)})
    return arrays[stored] if kind is np.ndarray else (get_origin(kind) or kind)(stored)
