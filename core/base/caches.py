"""Keeping a folder of the cache within bounds."""

import logging
import time
from pathlib import Path

_log = logging.getLogger(__name__)


def trim_folder(folder: Path, most_bytes: float, most_days: float) -> None:
    """Remove the files that were last touched longest ago, until the others are within both limits."""
    oldest = time.time() - most_days * 24 * 3600
    kept_bytes = 0
    try:
        files = [(path.stat(), path) for path in folder.iterdir() if path.is_file()]
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
            kept_bytes += status.st_size
            if kept_bytes > most_bytes or status.st_mtime < oldest:
                path.unlink()
    except OSError as error:  # another process may be at work in it
        _log.debug("%s is trimmed another time: %s", folder, error)
