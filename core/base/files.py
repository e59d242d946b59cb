"""Reading files within a limit, and writing them so that a failure leaves nothing partial."""

import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import FootfallError


def _scratch_prefix(path: Path) -> str:
    return f".footfall-{zlib.crc32(os.fsencode(path.name)):08x}-"


def remove_leftovers(path: Path) -> None:
    """Of writers of this file that were killed. Nobody else may be writing it."""
    for partial in path.resolve().parent.glob(f"{_scratch_prefix(path.resolve())}*/partial"):
        shutil.rmtree(partial.parent, ignore_errors=True)


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix=_scratch_prefix(path), dir=path.parent) as folder:
            yield Path(folder, "partial")
    except OSError as error:
        raise FootfallError(f"{path}: cannot be written ({error.strerror or error})") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path to write to. It becomes `path` in one step if the block ends well."""
    path = path.resolve() if path.is_symlink() else path
    with _scratch_beside(path) as scratch:
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        if path.is_file():
            shutil.copymode(path, scratch)
        scratch.replace(path)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise FootfallError(f"{path}: it is larger than the limit of {limit // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise FootfallError(f"{path}: cannot be read ({error.strerror})") from error


def check_writable(path: Path) -> None:
    """Refuse now what `replacing` would refuse after the work."""
    with _scratch_beside(path) as scratch:
        if path.is_dir():
            raise FootfallError(f"{path}: cannot be written (it is a folder)")
        scratch.with_name("trial").touch()


def read_text(path: Path, limit: int) -> str:
    """UTF-8, or what Windows programs write instead: UTF-16, or the Western code page."""
    data = read_bytes(path, limit)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def read_json(path: Path, limit: int) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        whole = dict(pairs)
        if repeated := [key for key, value in pairs if whole[key] is not value and whole[key] != value]:
            raise FootfallError(f'{path}: "{repeated[0]}" stands in it twice, with different values')
        return whole

    try:
        return json.loads(read_text(path, limit), object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        around = " ".join(error.doc[max(error.pos - 12, 0) : error.pos + 12].split())
        raise FootfallError(
            f"{path}: not valid JSON ({f'{error}, at {around!r}' if around else 'it is empty'})"
        ) from error
    except (ValueError, RecursionError) as error:
        raise FootfallError(f"{path}: not valid JSON ({error})") from error
