"""`.take`: a take. Users share them, so they name their footage without its absolute path."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..base.files import read_bytes, write_bytes
from ..base.privacy import without_folders
from ..model.clip import Clip
from ..model.take import Take
from .archive import MAX_BYTES, Archive
from .footage_paths import as_found, as_stored
from .stored.take_migrations import from_format_1, from_format_2
from .stored.takes import TAKE


class TakeArchive(Archive[Take]):
    """`folder` is that of the file which holds the bytes. Footage near it is found after both have moved."""

    def write(self, value: Take, path: Path | str) -> None:
        write_bytes(Path(path), self.to_bytes(value, Path(path).parent))

    def read(self, path: Path | str) -> Take:
        return self.from_bytes(read_bytes(Path(path), MAX_BYTES), path, Path(path).parent)

    def to_bytes(self, value: Take, folder: Path | None = None) -> bytes:
        return super().to_bytes(_with_clips(_with_shareable_notes(value), lambda clip: as_stored(clip, folder)))

    def from_bytes(self, data: bytes, name: object, folder: Path | None = None) -> Take:
        return _with_clips(super().from_bytes(data, name), lambda clip: as_found(clip, folder))

    def to_private_bytes(self, take: Take) -> bytes:
        """With the footage's path as it is, for another process of ours."""
        return super().to_bytes(take)


TAKE_FILE = TakeArchive("take", TAKE, [from_format_1, from_format_2])
read_take = TAKE_FILE.read
write_take = TAKE_FILE.write


def _with_clips(take: Take, change: Callable[[Clip], Clip]) -> Take:
    views = tuple(replace(view, clip=change(view.clip)) for view in take.observations.views)
    return replace(take, observations=replace(take.observations, views=views))


def _with_shareable_notes(take: Take) -> Take:
    folders = [view.clip.path.parent for view in take.observations.views]

    def shareable(notes: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(without_folders(note, folders) for note in notes)

    observations = replace(take.observations, notes=shareable(take.observations.notes))
    return replace(take, observations=observations, notes=shareable(take.notes))
