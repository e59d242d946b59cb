"""`.take`: a take."""

from dataclasses import replace
from pathlib import Path

from ..model.take import Take
from .archive import Archive
from .stored.take_migrations import from_format_1, from_format_2
from .stored.takes import TAKE

TAKE_FILE = Archive[Take]("take", TAKE, [from_format_1, from_format_2])
write_take = TAKE_FILE.write


def read_take(path: Path) -> Take:
    take = TAKE_FILE.read(path)
    # Footage that moved together with its take is found beside it, whichever system wrote the path.
    beside = path.absolute().parent / str(take.clip.path).replace("\\", "/").rpartition("/")[2]
    if beside.is_file() and not take.clip.path.is_file():
        return replace(take, observations=take.observations.with_view(clip=replace(take.clip, path=beside)))
    return take
