"""What earlier captures observed of the same footage. It is kept in the cache for a few days, without any picture."""

import hashlib
import logging
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Generic, TypeVar

from ...base.caches import trim_folder
from ...base.errors import FootfallError
from ...base.folders import cache_folder
from ...base.version import build_of
from ...footage.sequences import sequence_from
from ...formats.archive import Archive
from ...formats.schema import Codec
from ...model.clip import Clip
from ...networks.precision import named_precision

Value = TypeVar("Value")

LIMIT_VARIABLE = "FOOTFALL_KEEP_MB"
_DEFAULT_LIMIT = "500"
_MOST_DAYS = 7  # since its last use
# The packages whose code decides what is observed.
_OBSERVERS = "base", "model", "footage", "networks", "lift", "tracking", "motion_engine/animals", "pipeline/observing"

log = logging.getLogger(__name__)


class Kept:
    """For some frames of one clip. Once a file of the footage is changed or moved, nothing is found for it."""

    def __init__(self, clip: Clip, frames: tuple[int, int]) -> None:
        self._folder = cache_folder() / "observed"
        self._most_bytes = _most_bytes()
        self._key = ascii([replace(clip, stand_in="", fingerprint=""), frames, _states(clip), named_precision()])
        trim_folder(self._folder, self._most_bytes, _MOST_DAYS)

    def entry(self, codec: Codec, *name: object) -> "Entry":
        """`name` holds every choice that the value depends on."""
        digest = hashlib.sha256(f"{self._key} {name!a} {build_of(*_OBSERVERS)}".encode()).hexdigest()
        return Entry(Archive("observation", codec), self._folder / digest[:32], self._most_bytes)


class Entry(Generic[Value]):
    def __init__(self, archive: Archive[Value], path: Path, most_bytes: float) -> None:
        self._archive = archive
        self._path = path
        self._most_bytes = most_bytes

    def load(self) -> Value:
        """Raises `LookupError` if there is nothing, or nothing whole."""
        if not self._most_bytes:
            raise LookupError(f"{LIMIT_VARIABLE} is 0")
        try:
            value = self._archive.read(self._path)
            os.utime(self._path)
        except (FootfallError, OSError) as error:
            raise LookupError(error) from error
        log.info("an earlier capture's observations are used again: %s", self._path.name)
        return value

    def store(self, value: Value) -> Value:
        """Gives the value back."""
        if self._most_bytes:
            try:
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._archive.write(value, self._path)
            except (FootfallError, OSError) as error:
                log.info("the footage will be observed again next time: %s", error)
            trim_folder(self._path.parent, self._most_bytes, _MOST_DAYS)
        return value

    def load_or(self, observe: Callable[[], Value]) -> Value:
        try:
            return self.load()
        except LookupError:
            pass
        return self.store(observe())


def _most_bytes() -> float:
    text = os.environ.get(LIMIT_VARIABLE, "").strip() or _DEFAULT_LIMIT
    if not text.isdecimal() or len(text) > 9:
        raise FootfallError(f"{LIMIT_VARIABLE} must be a whole number of megabytes, or 0 to keep nothing; not {text!r}")
    return int(text) * 1e6


def _states(clip: Clip) -> list[tuple[str, int, int, int]]:
    try:
        paths = sequence_from(clip.path, clip.fps).values() if clip.sequence else [clip.path]
        statuses = [(path.name, path.stat()) for path in paths]
    except OSError as error:
        raise FootfallError(f"{clip.path}: cannot be read ({error.strerror})") from error
    return [(name, status.st_size, status.st_mtime_ns, status.st_ctime_ns) for name, status in statuses]
