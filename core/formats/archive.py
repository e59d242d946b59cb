"""The container of takes, galleries and gait models: a zip of NumPy arrays and one JSON header, without pickles."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from ..base.errors import FootfallError
from ..base.files import read_bytes, write_bytes
from .schema import Codec, Location, Mismatch

Stored = TypeVar("Stored")
Migration = Callable[[dict[str, Any], dict[str, np.ndarray]], None]  # changes the header's tree and the arrays
MAX_BYTES = 2_000_000_000  # unpacked; more than the longest clip needs
_QUICKEST = 1  # of zlib's levels
_SAMPLE_SIZE = 8192  # numbers
_WORTHWHILE_SHARE = 0.7  # of an array's size, to which it must shrink
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, MemoryError, OSError, RuntimeError, ValueError)
_NOT_THE_OLD_FORMAT = (AttributeError, LookupError, TypeError, ValueError)


@dataclass(frozen=True)
class Archive(Generic[Stored]):
    noun: str
    schema: Codec
    migrations: Sequence[Migration] = ()  # from version 1 to 2, and so on

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def write(self, value: Stored, path: Path) -> None:
        write_bytes(path, self.to_bytes(value))

    def read(self, path: Path) -> Stored:
        return self.from_bytes(read_bytes(path, MAX_BYTES), path)

    def to_bytes(self, value: Stored) -> bytes:
        arrays: dict[str, np.ndarray] = {}
        tree = self.schema.store(value, Location(self.noun, arrays))
        return pack({"format": f"footfall {self.noun}", "version": self.version, self.noun: tree}, arrays)

    def from_bytes(self, data: bytes, name: object) -> Stored:
        """`name` is what a refusal calls the file."""
        try:
            header, arrays = unpack(data)
            tree = self._migrated(header, arrays)
            return self.schema.load(tree, Location(self.noun, arrays))
        except Mismatch as error:
            raise FootfallError(f"{name}: not a {self.noun}, or a damaged one ({error})") from error
        except FootfallError as error:
            raise FootfallError(f"{name}: {error}") from error

    def _migrated(self, header: Any, arrays: dict[str, np.ndarray]) -> Any:
        if not isinstance(header, dict) or header.get("format") != f"footfall {self.noun}":
            raise Mismatch("its header names another format")
        version = header.get("version")
        if not isinstance(version, int) or version < 1:
            raise Mismatch("it has no version")
        if version > self.version:
            raise FootfallError("written by a newer Footfall; update Footfall to open it")
        tree: Any = header.get(self.noun)
        try:
            for migrate in self.migrations[version - 1 :]:
                migrate(tree, arrays)
        except _NOT_THE_OLD_FORMAT as error:
            raise Mismatch(f"it does not fit format {version}: {error!r}") from error
        return tree


def pack(header: Any, arrays: dict[str, np.ndarray]) -> bytes:
    """As `np.savez_compressed`, but many times quicker: measured numbers hardly shrink, and are left as they are."""
    members = arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compresslevel=_QUICKEST) as archive:
        for name, array in members.items():
            archive.compression = zipfile.ZIP_DEFLATED if _shrinks(array) else zipfile.ZIP_STORED
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
    return packed.getvalue()


def _shrinks(array: np.ndarray) -> bool:
    """Whether compressing it is worth the time, judging by a sample from its middle."""
    middle = array.size // 2
    sample = array.flat[max(middle - _SAMPLE_SIZE // 2, 0) : middle + _SAMPLE_SIZE // 2].tobytes()
    return len(zlib.compress(sample, _QUICKEST)) < _WORTHWHILE_SHARE * len(sample)


def unpack(data: bytes) -> tuple[Any, dict[str, np.ndarray]]:
    """The header and the arrays."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise FootfallError(f"it unpacks to more than the limit of {MAX_BYTES // 10**9} GB")
        with np.load(io.BytesIO(data), allow_pickle=False) as stored:
            arrays = {name: array for name, array in stored.items() if isinstance(array, np.ndarray)}
        return json.loads(arrays.pop("header").tobytes()), arrays
    except _UNREADABLE as error:
        raise Mismatch("it is no whole archive") from error
