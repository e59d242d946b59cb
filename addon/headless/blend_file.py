"""The current scene as a `.blend` that can be shared: it names other files from its own folder."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy

from ...core.base.files import hidden_sibling
from ...core.base.privacy import nearby_path
from ...core.base.worker import report_remark
from ..api.exporting import refusing_failed_operators

_LONGEST_PATH = 1023  # bytes, in Blender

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
            space.params.directory = b"_" * _LONGEST_PATH  # as in `_overwrite`
            space.params.directory = b"//"
    if not bpy.data.filepath:
        _overwrite(bpy.context.scene.render, "filepath", "//")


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
            _overwrite(block, attribute, relative)
        yield


def _path_from(blend: Path, block: Any) -> str:
    """A file that is not near the `.blend` is named as if beside it, if it is footage or can be packed."""
    path = Path(block.filepath)
    if nearby := nearby_path(path, blend.parent):
        return f"//{nearby}"
    if isinstance(block, bpy.types.MovieClip):
        report_remark(f"{blend.name}: the footage is in a distant folder; for a background, put {path.name} beside it")
        return f"//{path.name}"
    if isinstance(block, bpy.types.Image) and path.is_file() and not block.packed_file:
        try:
            block.pack()
        except RuntimeError as error:  # a sequence or a movie
            _log.debug("%s cannot be packed: %s", path, error)
    if getattr(block, "packed_file", None):
        return f"//{path.name}"
    _log.info("%s is needed and distant, so %s keeps its whole path", path, blend)
    return block.filepath


def _overwrite(block: Any, attribute: str, text: str) -> None:
    """Blender saves a path's whole buffer, in which the end of a longer, earlier path would stay."""
    owners = [(block, attribute), *((packed, "filepath") for packed in getattr(block, "packed_files", ()))]
    for owner, name in owners:
        setattr(owner, name, "_" * _LONGEST_PATH)
        setattr(owner, name, text)
