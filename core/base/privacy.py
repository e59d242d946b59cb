"""Naming files, in what users share, without giving away the folders of their machine."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path, PurePath, PureWindowsPath

_SAMPLE_BYTES = 65_536  # from each end of a file


def file_name(path: PurePath | str) -> str:
    """Its last part, whichever system wrote the path."""
    as_on_windows = PureWindowsPath(str(path))
    return as_on_windows.name if as_on_windows.is_absolute() else PurePath(path).name


def nearby_path(path: Path, folder: Path) -> str | None:
    """The way from `folder` to `path`, with forward slashes, if both lie within one project's folder.

    A way through the root, or through the folder of all users or of temporary files, spells out the absolute path.
    """
    path = path.parent.resolve() / path.name
    folder = folder.resolve()
    shared = next((above for above in (folder, *folder.parents) if above in path.parents), None)
    if shared is None:  # on another drive
        return None
    public = {Path(shared.anchor), Path(tempfile.gettempdir()).resolve(), *_home().parents}
    if shared != path.parent and shared in public:
        return None
    return Path(os.path.relpath(path, folder)).as_posix()


def without_folders(text: str, folders: Iterable[Path]) -> str:
    """Paths in the text become relative to the innermost of these folders, or else to the user's home."""
    named = {str(folder) for folder in (*folders, _home()) if folder.is_absolute() and folder != folder.parent}
    for folder in sorted(named, key=len, reverse=True):
        text = re.sub(rf"(?<![\w.]){re.escape(folder + os.sep)}", "", text)
    return text


def fingerprint(path: Path) -> str:
    """Tells files of one name apart, by their size and both their ends. It is empty if there is no such file."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(_SAMPLE_BYTES)
        file.seek(max(size - _SAMPLE_BYTES, 0))
        return digest(b"%d %b %b" % (size, head, file.read()))


def digest(data: bytes) -> str:
    """Short enough for a file's name."""
    return hashlib.sha256(data).hexdigest()[:32]


def _home() -> Path:
    return Path(os.path.expanduser("~"))
