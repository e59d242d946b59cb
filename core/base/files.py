"""Reading files within a limit, and writing them so that nothing is lost. Every file is written by `replacing`."""

import filecmp
import json
import logging
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from .errors import FootfallError
from .file_kinds import is_footage, is_whole

_SCRATCH_PREFIX = ".footfall-"
_JSON_EXCERPT = 12  # characters on each side of a mistake

_inputs: ContextVar[tuple[Path, ...]] = ContextVar("inputs", default=())
_log = logging.getLogger(__name__)


@contextmanager
def protecting(inputs: Iterable[Path]) -> Iterator[None]:
    """Within the block, these files are not replaced, under whichever name or link they are reached."""
    token = _inputs.set((*_inputs.get(), *inputs))
    try:
        yield
    finally:
        _inputs.reset(token)


@contextmanager
def replacing(path: Path, backup: bool = False) -> Iterator[Path]:
    """Give a scratch path to write to. If the block ends well and the file is whole, it becomes `path` in one step.

    With `backup`, and always for a `.blend`, a file that it changes is kept with a 1 after its name, as in Blender.
    """
    target = _followed(path)
    with refusing_os_errors(path):
        remove_leftovers(target)
        with _scratch_beside(target) as scratch:
            yield scratch
            with scratch.open("r+b") as written:
                os.fsync(written.fileno())
                if not is_whole(written, path.suffix):
                    raise FootfallError(f"{path}: cannot be written (it was cut off; is a disk full?)")
            check_replaceable(path)
            if target.exists():
                shutil.copymode(target, scratch)
                if backup or path.suffix.lower() == ".blend":
                    _back_up(target, scratch)
            scratch.replace(target)


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def backup_of(path: Path) -> Path:
    return path.with_name(f"{path.name}1")


def check_writable(path: Path) -> None:
    """Refuse now what `replacing` would refuse after the work."""
    check_folder(path)
    check_replaceable(path)


def check_folder(path: Path) -> None:
    """That a file can be made beside `path`."""
    with refusing_os_errors(path), _scratch_beside(_followed(path)):
        pass


def check_replaceable(path: Path) -> None:
    """That a file which is there is no input, no footage, not write-protected, and not held by another program."""
    with refusing_os_errors(path):
        target = _followed(path)
        if not target.exists():
            return
        if not target.is_file():
            raise FootfallError(f"{path}: cannot be written (it is {'a folder' if target.is_dir() else 'no file'})")
        if is_footage(target):
            raise FootfallError(f"{path}: it would overwrite the footage that is there; choose another name")
        if any(os.path.exists(one) and target.samefile(one) for one in _inputs.get()):
            raise FootfallError(f"{path}: it would overwrite an input; choose another name")
        try:
            target.open("r+b").close()
            target.replace(target)  # changes nothing, but Windows refuses it while the file is open elsewhere
        except PermissionError as error:
            cause = "it is write-protected, or open in another program"
            raise FootfallError(f"{path}: cannot be written ({cause})") from error


def remove_leftovers(path: Path) -> None:
    """Remove what killed writers left beside `path`. A writer that is alive holds the lock in its scratch folder."""
    for partial in list(_followed(path).parent.glob(f"{_SCRATCH_PREFIX}*/partial")):
        with _locked(partial.parent) as abandoned:
            pass
        if abandoned:
            _log.info("removing %s, which a killed writer left", partial.parent)
            _remove_scratch(partial.parent)


@contextmanager
def refusing_os_errors(path: Path) -> Iterator[None]:
    """Turn a failure on the way to writing `path` into a refusal that names it."""
    try:
        yield
    except OSError as error:
        raise FootfallError(f"{path}: cannot be written ({error.strerror or error})") from error


@contextmanager
def refusing_temporary_errors(paths: Iterable[Path]) -> Iterator[None]:
    """For work on these outputs in the temporary folder, which may be on another disk than theirs."""
    try:
        yield
    except OSError as error:
        cause = f"{error.strerror or error}, in the temporary folder"
        raise FootfallError(f"{', '.join(map(str, paths))}: cannot be written ({cause})") from error


@contextmanager
def hidden_sibling(path: Path) -> Iterator[Path]:
    """A free name in the very folder of `path`. Files whose names start with it are removed after the block."""
    with refusing_os_errors(path), _scratch_beside(_followed(path)) as scratch:
        yield Path(f"{scratch.parent}-sibling").absolute()


def _followed(path: Path) -> Path:
    return Path(os.path.realpath(path)) if path.is_symlink() else path


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    """An empty file in a hidden folder.

    `tempfile` will not do: on Windows it retries an unwritable folder for ever, and its files are the owner's alone.
    """
    folder = path.parent / f"{_SCRATCH_PREFIX}{os.urandom(6).hex()}"
    folder.mkdir()
    try:
        with _locked(folder):
            scratch = folder / "partial"
            scratch.touch()
            yield scratch
    finally:
        _remove_scratch(folder)


def _remove_scratch(folder: Path) -> None:
    """With the files of `hidden_sibling`."""
    for sibling in folder.parent.glob(f"{folder.name}-*"):
        with suppress(OSError):
            sibling.unlink()
    shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    """Gives whether the lock was free. The system releases it when its holder dies."""
    from filelock import FileLock  # slow to import

    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / "lock", timeout=0))
            acquired = True
        except OSError as error:
            _log.debug("%s cannot be locked: %s", folder, error)
            acquired = False
        yield acquired


def _back_up(path: Path, replacement: Path) -> None:
    """Writing the same bytes again leaves the earlier backup alone."""
    if not filecmp.cmp(path, replacement, shallow=False):
        with replacing(backup_of(path)) as scratch:
            shutil.copy2(path, scratch)
        _log.info("the old %s is kept as %s", path, backup_of(path))


def read_bytes(path: Path, limit: int) -> bytes:
    """`limit` is in bytes."""
    try:
        if path.stat().st_size > limit:
            raise FootfallError(f"{path}: it is larger than the limit of {limit // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise FootfallError(f"{path}: cannot be read ({error.strerror})") from error


def read_text(path: Path, limit: int) -> str:
    """UTF-8, or what Windows programs write instead: UTF-16, or the Western code page."""
    data = read_bytes(path, limit)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        _log.debug("%s is read in the Western code page: %s", path, error)
        return data.decode("cp1252", "replace")


def read_json(path: Path, limit: int) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        merged = dict(pairs)
        for key, value in pairs:
            if merged[key] is not value and merged[key] != value:
                raise FootfallError(f'{path}: "{key}" stands in it twice, with different values')
        return merged

    try:
        return json.loads(read_text(path, limit), object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        excerpt = " ".join(error.doc[max(error.pos - _JSON_EXCERPT, 0) : error.pos + _JSON_EXCERPT].split())
        cause = f"{error}, at {excerpt!r}" if excerpt else "it is empty"
        raise FootfallError(f"{path}: not valid JSON ({cause})") from error
    except (ValueError, RecursionError) as error:
        raise FootfallError(f"{path}: not valid JSON ({error})") from error
