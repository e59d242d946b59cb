"""Where Footfall keeps files of its own."""

import os
from pathlib import Path

CACHE_VARIABLE = "FOOTFALL_CACHE"


def cache_folder() -> Path:
    """For files that can be made again. It may not exist yet. The extension names its own folder in the variable."""
    if named := os.environ.get(CACHE_VARIABLE):
        return Path(named)
    from platformdirs import user_cache_path  # kept off the add-on's start-up

    return user_cache_path("footfall")


def places_folder() -> Path:
    """For the notes of where footage lies. They cannot be made again, and must outlast an upgrade of Blender."""
    from platformdirs import user_data_path

    return user_data_path("footfall") / "places"


def last_log() -> Path:
    """The log of the latest job that the add-on started."""
    return cache_folder() / "last-capture.log"
