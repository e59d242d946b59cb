"""Where each take's footage lies on this machine. Takes are shared and do not say, so the user's cache does."""

import json
import logging
import os
from pathlib import Path

from ..base.errors import FootfallError
from ..base.files import write_bytes
from ..base.folders import cache_folder
from ..base.privacy import digest, file_name, fingerprint
from ..model.view import View

_MOST_COPIES = 8  # of one clip whose places are remembered

_log = logging.getLogger(__name__)


def remember_footage(view: View, folder: Path | None) -> None:
    """For a take that goes into a file in `folder`. A failure is no reason to lose the take, and is only logged."""
    path = view.clip.path.absolute()
    try:
        if found := fingerprint(path):
            for entry in _entries(view, folder):
                _add_place(entry, str(path), found)
    except (FootfallError, OSError) as error:
        _log.info("the place of %s cannot be remembered: %s", path, error)


def find_footage(view: View, folder: Path | None) -> Path:
    """For a view as it was stored, in a file in `folder`. If it is nowhere, the place where it is missed."""
    stored = view.clip.path
    name = file_name(stored)
    candidates = [stored] if stored.is_absolute() else []  # as formats 1 and 2 have it
    if folder:
        candidates += [Path(os.path.normpath(folder.resolve() / stored)), folder.absolute() / name]
    known = {place: found for entry in _entries(view, folder) for place, found in _read_places(entry).items()}
    remembered = [Path(place) for place in known]

    for path in (*candidates, *remembered):
        if (found := fingerprint(path)) and (not known or found in known.values()):
            return path
    # A namesake elsewhere is another clip, but one in the footage's own place may be that footage, saved again.
    if remembered:
        _log.info("%s has gone, or has changed", remembered[0])
        return remembered[0]
    _log.info("%s was not found; looked for: %s", name, ", ".join(map(str, candidates)))
    if stored.is_absolute():
        return stored
    return folder.absolute() / name if folder else Path(name)


def _entries(view: View, folder: Path | None) -> list[Path]:
    """The one for takes in this folder, which tells copies of a clip apart, and the one for takes anywhere.

    They are named after what was observed, which no solve changes, and which differs between clips of one name.
    """
    stream = view.body or view.features
    observed = digest(stream.pixels.tobytes()) if stream else ""
    scopes = [str(folder.resolve()), ""] if folder else [""]
    keys = (json.dumps([file_name(view.clip.path), observed, scope]) for scope in scopes)
    return [cache_folder() / "footage" / f"{digest(key.encode())}.json" for key in keys]


def _read_places(entry: Path) -> dict[str, str]:
    """The footage's fingerprint by its path, the latest first."""
    try:
        return dict(json.loads(entry.read_bytes()))
    except (OSError, TypeError, ValueError) as error:
        _log.debug("no place is remembered: %s", error)
        return {}


def _add_place(entry: Path, place: str, found: str) -> None:
    known = list(_read_places(entry).items())
    if known[:1] != [(place, found)]:
        others = [pair for pair in known if pair[0] != place]
        entry.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(entry, json.dumps(dict([(place, found), *others][:_MOST_COPIES])).encode())
