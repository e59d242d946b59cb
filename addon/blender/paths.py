"""Paths as Blender's users give them, and as Blender stores them."""

import os
from pathlib import Path

import bpy

from ...core.base.errors import FootfallError

OURS = "footfall"  # the custom property that marks the movie clips that we loaded, and so may change


def full_path(filepath: Path | str) -> Path:
    """It may start with `//` or `~`, and may have been pasted with its quotes."""
    text = unquoted(str(filepath))
    if not text:
        raise FootfallError("no file was chosen")
    if text.startswith("//") and not bpy.data.filepath:
        raise FootfallError(f"{text}: a path that starts with // needs the .blend file to be saved first")
    return Path(bpy.path.abspath(text)).expanduser()


def unquoted(text: str) -> str:
    return text.strip('"') if text.startswith('"') else text


def movie_path(movie: bpy.types.MovieClip) -> Path:
    return Path(os.path.normpath(bpy.path.abspath(movie.filepath, library=movie.library)))
