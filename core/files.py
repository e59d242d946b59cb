"""Reading files within a limit, and writing them so that a failure leaves nothing partial."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import FootfallError


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix=".footfall-", dir=path.parent) as folder:
            yield Path(folder, path.name)
    except OSError as error:
        raise FootfallError(f"{path}: cannot be written ({error.strerror or error})") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path to write to. It becomes `path` in one step if the block ends well."""
    with _scratch_beside(path) as scratch:
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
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
        scratch.touch()
