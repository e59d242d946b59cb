"""A frozen dataclass as a file: a zip of numpy arrays and one JSON header. It holds no pickles.

Field names are the format. Changing one needs a new version, and a migration from the one before.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, Generic, TypeVar, get_args, get_origin

import numpy as np

from ..base.errors import FootfallError
from ..base.files import read_bytes, replacing

Stored = TypeVar("Stored")
Migration = Callable[[dict[str, Any], dict[str, np.ndarray]], None]  # changes the header's tree and the arrays
MAX_BYTES = 2_000_000_000  # unpacked; more than the longest clip needs
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, MemoryError, RuntimeError, TypeError, ValueError)


@dataclass(frozen=True)
class Archive(Generic[Stored]):
    noun: str
    kind: type[Stored]
    is_whole: Callable[[Stored], bool]
    migrations: Sequence[Migration] = ()  # from version 1 to 2, and so on

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def write(self, value: Stored, path: Path) -> None:
        with replacing(path) as scratch:
            scratch.write_bytes(self.to_bytes(value))

    def read(self, path: Path) -> Stored:
        return self.from_bytes(read_bytes(path, MAX_BYTES), path)

    def to_bytes(self, value: Stored) -> bytes:
        arrays: dict[str, Any] = {}
        tree = _flatten(value, self.noun, arrays)
        header = json.dumps({"format": f"footfall {self.noun}", "version": self.version, self.noun: tree})
        packed = io.BytesIO()
        # As `np.savez_compressed`, which is five times slower: measured numbers hardly shrink at any level.
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, array in (arrays | {"header": np.frombuffer(header.encode(), np.uint8)}).items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, array, allow_pickle=False)
        return packed.getvalue()

    def from_bytes(self, data: bytes, name: object) -> Stored:
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise FootfallError(f"{name}: too large to be a {self.noun}")
            with np.load(io.BytesIO(data), allow_pickle=False) as stored:
                header = json.loads(stored["header"].tobytes())
                if header["format"] == f"footfall {self.noun}" and header["version"] > self.version:
                    raise FootfallError(f"{name}: written by a newer Footfall; update Footfall to open it")
                tree, arrays = header[self.noun], dict(stored)
            for migrate in self.migrations[header["version"] - 1 :]:
                migrate(tree, arrays)
            value = _rebuild(self.kind, tree, arrays)
            if not self.is_whole(value):
                raise ValueError("its parts do not fit together")
        except _DAMAGE as error:
            raise FootfallError(f"{name}: not a {self.noun}, or a damaged one") from error
        return value


def _flatten(value: Any, name: str, arrays: dict[str, Any]) -> Any:
    if is_dataclass(value):
        return {f.name: _flatten(getattr(value, f.name), f"{name}.{f.name}", arrays) for f in fields(value)}
    if isinstance(value, tuple):
        return [_flatten(part, f"{name}.{index}", arrays) for index, part in enumerate(value)]
    if isinstance(value, np.ndarray):
        arrays[name] = value
        return name
    return str(value) if isinstance(value, Path) else value


def _rebuild(kind: Any, stored: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(kind, UnionType):
        return None if stored is None else _rebuild(get_args(kind)[0], stored, arrays)
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{f.name: _rebuild(f.type, stored[f.name], arrays) for f in fields(kind)})
    if get_origin(kind) is tuple:
        return tuple(_rebuild(get_args(kind)[0], part, arrays) for part in stored)
    return arrays[stored] if kind is np.ndarray else kind(stored)
