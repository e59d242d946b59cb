"""Naming a file that shares no folder with the .blend file, without saying where it is.

A relative path would spell out the absolute one, and on Windows there is none to another drive. The saved file
names a stand-in for the folder instead, and only this user's cache knows which folder that is.
"""

import hashlib
import logging
import os
import re
from pathlib import Path

from ...core.base.folders import cache_folder

log = logging.getLogger(__name__)

_STAND_IN = re.compile(r"[/\\](elsewhere-[0-9a-f]{12})[/\\]([^/\\]+)$")


def share_a_folder(path: str, folder: str) -> bool:
    """Other than the root. Both are absolute."""
    return any(above in Path(path).parents for above in (Path(folder), *Path(folder).parents) if above != above.parent)


def stand_in(path: str, folder: str) -> str:
    """A made-up path under `folder`. If the cache cannot remember it, the path itself: nothing may be lost."""
    real_folder, name = os.path.split(path)
    key = f"elsewhere-{hashlib.sha256(os.fsencode(real_folder)).hexdigest()[:12]}"
    try:
        _note(key).parent.mkdir(parents=True, exist_ok=True)
        _note(key).write_bytes(os.fsencode(real_folder))
    except OSError as error:
        log.warning("%s is saved as it is: %s", path, error)
        return path
    return os.path.join(folder, key, name)


def real_path(path: str) -> str | None:
    """What a stand-in stands for, if it was made on this machine."""
    match = _STAND_IN.search(path)
    if not match or not _note(match[1]).is_file():
        return None
    return os.path.join(os.fsdecode(_note(match[1]).read_bytes()), match[2])


def _note(key: str) -> Path:
    return cache_folder() / "folders" / key
