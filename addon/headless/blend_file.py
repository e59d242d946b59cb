"""The current scene as a `.blend` that can be shared: it names other files from its own folder."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy

from ...core.base.files import hidden_sibling
from ...core.base.folders import places_folder
from ...core.base.privacy import nearby_path
from ...core.base.worker import report_remark
from ..blender.failures import refusing_failed_operators
from ..blender.paths import LONGEST_PATH, OURS, overwrite_path, under_stand_in

_log = logging.getLogger(__name__)


def look_through_the_camera() -> None:
    for space in _spaces():
        if isinstance(space, bpy.types.SpaceView3D) and space.region_3d:
            space.region_3d.view_perspective = "CAMERA"


def blend_bytes(path: Path) -> bytes:
    """Of a file that is to lie at `path`. From then on, Blender takes the scene to be saved in that folder."""
    _forget_folders()
    with hidden_sibling(path) as scratch, refusing_failed_operators(path):
        # Blender reads a movie again when its path changes, so a relative path must lead to it by then.
        bpy.ops.wm.save_as_mainfile(filepath=str(scratch), compress=True, relative_remap=False)
        with _relative_paths(scratch.with_name(path.name)):
            bpy.ops.wm.save_as_mainfile(filepath=str(scratch), compress=True, relative_remap=False)
        return scratch.read_bytes()


def _spaces() -> list[bpy.types.Space]:
    return [space for screen in bpy.data.screens for area in screen.areas for space in area.spaces]


def _forget_folders() -> None:
    """The user's home, which file browsers show, and the temporary folder, into which a new scene renders."""
    for space in _spaces():
        if isinstance(space, bpy.types.SpaceFileBrowser) and space.params:
            space.params.directory = b"_" * LONGEST_PATH  # as in `overwrite_path`
            space.params.directory = b"//"
    if not bpy.data.filepath:
        overwrite_path(bpy.context.scene.render, "filepath", "//")


@contextmanager
def _relative_paths(blend: Path) -> Iterator[None]:
    data = bpy.data
    blocks = [*data.movieclips, *data.images, *data.libraries, *data.sounds, *data.fonts, *data.cache_files]
    with ExitStack() as undo:
        for block in blocks:
            if block.library or not os.path.isabs(block.filepath) or block.filepath.startswith("//"):
                continue
            relative = _path_from(blend, block)
            attribute = "filepath_raw" if isinstance(block, bpy.types.Image) else "filepath"  # that one reloads it
            undo.callback(setattr, block, attribute, block.filepath)
            overwrite_path(block, attribute, relative)
            for packed in getattr(block, "packed_files", ()):
                overwrite_path(packed, "filepath", relative)
        yield


def _path_from(blend: Path, block: Any) -> str:
    """A distant image is packed. Any other distant file of the user's own keeps its whole path."""
    path = Path(os.path.normpath(block.filepath))
    if nearby := nearby_path(path, blend.parent):
        return f"//{nearby}"
    if isinstance(block, bpy.types.MovieClip | bpy.types.Sound) and block.get(OURS):
        return _footage_path(blend, path)
    if isinstance(block, bpy.types.Image) and path.is_file() and not block.packed_file:
        try:
            block.pack()
        except RuntimeError as error:  # a sequence or a movie
            _log.debug("%s cannot be packed: %s", path, error)
    if getattr(block, "packed_file", None):
        return f"//{path.name}"
    _log.info("%s is needed and distant, so %s keeps its whole path", path, blend)
    return block.filepath


def _footage_path(blend: Path, footage: Path) -> str:
    """For distant footage. The command line has put links under its stand-in, where the system allows that."""
    named = under_stand_in(footage, blend.parent)
    if named == footage:
        report_remark(f"{blend.name}: it holds the footage's whole path, as {places_folder()} cannot be written")
        return str(footage)
    if named.is_file():
        report_remark(f"{blend.name}: its footage is distant, and plays through a link in {named.parent.name}")
    elif footage.is_file():
        report_remark(f"{blend.name}: its footage is distant, and plays in a Blender that has Footfall enabled")
    return f"//{named.parent.name}/{named.name}"
