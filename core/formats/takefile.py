"""`.take`: a take. Users share them, so they name their footage without its absolute path."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import cast

from ..base.files import read_bytes, write_bytes
from ..base.privacy import file_name, nearby_path, without_folders
from ..model.take import Take
from ..model.view import View
from .archive import MAX_BYTES, Archive
from .footage_index import find_footage, remember_footage
from .stored.take_migrations import from_format_1, from_format_2
from .stored.takes import TAKE

_MOST_NAMED_FOLDERS = 3  # on the way to the footage; beyond that, only the index knows it


class TakeArchive(Archive[Take]):
    """`folder` is that of the file which holds the bytes. Footage near it is found after both have moved."""

    def write(self, value: Take, path: Path | str) -> None:
        write_bytes(Path(path), self.to_bytes(value, Path(path).parent))

    def read(self, path: Path | str) -> Take:
        return self.from_bytes(read_bytes(Path(path), MAX_BYTES), path, Path(path).parent)

    def to_bytes(self, value: Take, folder: Path | None = None) -> bytes:
        for view in value.observations.views:
            remember_footage(view, folder)
        shareable = _with_footage(_with_shareable_notes(value), lambda view: _shareable_path(view.clip.path, folder))
        return super().to_bytes(shareable)

    def from_bytes(self, data: bytes, name: object, folder: Path | None = None) -> Take:
        return _with_footage(super().from_bytes(data, name), lambda view: find_footage(view, folder))

    def to_private_bytes(self, take: Take) -> bytes:
        """With the footage's path as it is, for another process of ours."""
        return super().to_bytes(take)


TAKE_FILE = TakeArchive("take", TAKE, [from_format_1, from_format_2])
read_take = TAKE_FILE.read
write_take = TAKE_FILE.write


def _shareable_path(footage: Path, folder: Path | None) -> Path:
    """It is only stored, and has forward slashes on every system."""
    nearby = nearby_path(footage, folder) if folder and footage.is_absolute() else None
    path = PurePosixPath(nearby or file_name(footage))
    named_folders = [part for part in path.parent.parts if part != ".."]
    return cast(Path, path if len(named_folders) <= _MOST_NAMED_FOLDERS else PurePosixPath(path.name))


def _with_footage(take: Take, path_of: Callable[[View], Path]) -> Take:
    views = tuple(replace(view, clip=replace(view.clip, path=path_of(view))) for view in take.observations.views)
    return replace(take, observations=replace(take.observations, views=views))


def _with_shareable_notes(take: Take) -> Take:
    folders = [view.clip.path.parent for view in take.observations.views]

    def shareable(notes: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(without_folders(note, folders) for note in notes)

    observations = replace(take.observations, notes=shareable(take.observations.notes))
    return replace(take, observations=observations, notes=shareable(take.notes))
