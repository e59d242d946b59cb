"""Naming a folder, in a file that users share, by a stand-in. Only this user's own notes say which folder it is.

The command line and the extension of every Blender share those notes, so each finds the footage of the others' files.
"""

import logging
import os
import re
from pathlib import Path

from .errors import FootfallError
from .files import write_bytes
from .folders import places_folder
from .privacy import digest

_PREFIX = "elsewhere-"
_DIGITS = 12
_STAND_IN = re.compile(f"{_PREFIX}[0-9a-f]{{{_DIGITS}}}")

_log = logging.getLogger(__name__)


def stand_in_for(folder: Path) -> str:
    """A folder's name, which gives nothing of this absolute one away."""
    return _PREFIX + digest(os.fsencode(folder))[:_DIGITS]


def remember(folder: Path) -> bool:
    """Note what its stand-in stands for. Gives whether that worked."""
    stand_in = stand_in_for(folder)
    if real_folder(stand_in) == folder:
        return True
    try:
        places_folder().mkdir(parents=True, exist_ok=True)
        write_bytes(places_folder() / stand_in, os.fsencode(folder))
    except (FootfallError, OSError) as error:
        _log.info("%s cannot be remembered: %s", folder, error)
        return False
    return True


def real_folder(stand_in: str) -> Path | None:
    """None for any other name, and for a stand-in that was made on another machine."""
    if not _STAND_IN.fullmatch(stand_in):
        return None
    try:
        return Path(os.fsdecode((places_folder() / stand_in).read_bytes()))
    except OSError as error:
        _log.debug("%s is not known here: %s", stand_in, error)
        return None
