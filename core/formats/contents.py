"""A take as the bytes of each format that needs no Blender. Writers are imported on demand, for a quick start."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..base.errors import FootfallError
from ..model.camera import Camera
from ..model.motion import Motion
from ..model.take import Take
from ..model.turned_cameras import unturned_camera
from .bvh import bvh_bytes
from .export_options import ExportOptions
from .output_names import CAMERA, FACE, ending_of
from .take_camera import on_frames


class NoFaceError(FootfallError):
    """A face's file is asked of a take that has none."""


def contents_of(take: Take, camera: Camera, path: Path, options: ExportOptions) -> tuple[bytes, list[str]]:
    """The bytes for this path, and remarks on them. The camera is in the world of the take's BVH."""
    if ending_of(path) == ".take":
        from .takefile import TAKE_FILE

        return TAKE_FILE.to_bytes(take, path.parent), []

    first, last = take.frames if options.trimmed else (1, take.clip.frame_count)
    frames = slice(first - 1, last)
    if ending_of(path) == CAMERA:
        from .camera_json import camera_bytes

        return camera_bytes(unturned_camera(on_frames(camera, np.arange(last)[frames]), take.clip)), []
    if ending_of(path) == FACE:
        return _face_bytes(take, frames, path), []
    motion = take.whole_motion()[frames]
    return _loop_bytes(motion, options.loop, take.title) if options.loop else (bvh_bytes(motion), [])


def _face_bytes(take: Take, frames: slice, path: Path) -> bytes:
    from .live_link import live_link_bytes

    if take.face is None:
        cause = "the footage shows none that is large enough" if take.settings.face else "that was switched off"
        raise NoFaceError(f"{path}: the take has no face, as {cause}")
    return live_link_bytes(replace(take.face, values=take.face.values[frames]), take.motion[frames])


def _loop_bytes(motion: Motion, kind: str, name: str) -> tuple[bytes, list[str]]:
    from ..editing.loops.closing import make_loop

    loop = make_loop(motion, kind == "in_place", name=name)
    return bvh_bytes(loop.motion), [loop.describe()]
