"""Paths as Blender's users give them."""

from pathlib import Path

import bpy

from ...core.base.errors import FootfallError


def full_path(filepath: Path | str) -> Path:
    """It may start with `//` or `~`, and may have been pasted with its quotes."""
    if not (text := str(filepath).strip('"') if str(filepath).startswith('"') else str(filepath)):
        raise FootfallError("no file was chosen")
    if text.startswith("//") and not bpy.data.filepath:
        raise FootfallError(f"{text}: a path that starts with // needs the .blend file to be saved first")
    return Path(bpy.path.abspath(text)).expanduser()
