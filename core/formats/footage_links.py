"""Links to distant footage beside a `.blend`, which names it under a stand-in. Any Blender plays it through those."""

import logging
import os
from contextlib import suppress
from pathlib import Path

from ..base.places import stand_in_for
from ..base.privacy import nearby_path
from ..footage.sequences import sequence_from
from ..model.clip import Clip

_log = logging.getLogger(__name__)


def link_footage(clip: Clip, folder: Path) -> list[Path]:
    """For a `.blend` in `folder`. Returns the links that are new. Windows lets few users make any."""
    footage = Path(os.path.abspath(clip.path))
    if not footage.is_file() or nearby_path(footage, folder):
        return []
    stand_in = folder / stand_in_for(footage.parent)
    links = []
    try:
        stand_in.mkdir(exist_ok=True)
        for file in sequence_from(footage, clip.fps).values() if clip.sequence else [footage]:
            link = stand_in / file.name
            if not os.path.lexists(link):
                link.symlink_to(file)
                links.append(link)
    except OSError as error:
        _log.info("%s gets no link in %s: %s", footage, stand_in, error)
        _remove_if_empty(stand_in)
    return links


def remove_links(links: list[Path]) -> None:
    for link in links:
        link.unlink(missing_ok=True)
        _remove_if_empty(link.parent)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
