"""Gait models from what a Blender file holds: an armature's action, or tracks on a movie clip."""

from functools import partial
from pathlib import Path

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.base.files import check_writable, protecting
from ...core.formats.gait_model_file import GAIT_FILE
from ...core.model.gait_model import GaitModel
from ...core.motion_engine.learning.marks import marked_cycles
from ...core.motion_engine.learning.sources import body_bones, learn_from_files, learned, rig_cycles
from ..blender.actions import active_action, whole_frames
from ..blender.paths import full_path
from ..blender.sampling import played
from ..blender.steps import Blocking, in_thread, writing

_FEWEST_TRACKS = 3
_LABEL = "Learning"


@Blocking
async def learn_gait(source: bpy.types.Object | bpy.types.MovieClip | list[Path], filepath: Path | str) -> GaitModel:
    """Write a `.gait` model, from an armature's action, a movie clip's tracks, or files: BVH, or marked joints."""
    path = full_path(filepath)
    if source == []:
        raise FootfallError(f"{path}: there are no files to learn from")
    files = [full_path(file) for file in source] if isinstance(source, list) else []
    with protecting(files):
        check_writable(path)
    if isinstance(source, list):
        model = await in_thread(_LABEL, learn_from_files, path.stem, files)
    elif isinstance(source, bpy.types.MovieClip):
        model = await _from_tracks(path.stem, source)
    else:
        model = await _from_action(path.stem, source)
    await writing(files, partial(GAIT_FILE.write, model, path))
    return model


async def _from_action(name: str, ob: bpy.types.Object) -> GaitModel:
    action = active_action(ob)
    if ob.type != "ARMATURE" or not action:
        raise FootfallError(f"{ob.name}: not an armature with an action")
    animation = await played(ob, whole_frames(action))
    cycles = await in_thread(_LABEL, rig_cycles, animation, body_bones(animation.skeleton))
    return await in_thread(_LABEL, learned, name, {ob.name: cycles})


async def _from_tracks(name: str, clip: bpy.types.MovieClip) -> GaitModel:
    """Each track follows a joint on the near side, and gives it its name."""
    marks = {track.name: _track_pixels(clip, track) for track in clip.tracking.tracks}
    if len(marks) < _FEWEST_TRACKS:
        raise FootfallError(f"{clip.name}: mark at least three joints with tracks")
    cycles = await in_thread(_LABEL, marked_cycles, marks, clip.fps)
    return await in_thread(_LABEL, learned, name, {clip.name: cycles}, side_on=True)


def _track_pixels(clip: bpy.types.MovieClip, track: bpy.types.MovieTrackingTrack) -> np.ndarray:
    """(frames, 2) in square pixels, with y down; NaN where it has no marker."""
    scale = np.array(clip.size[:]) * [clip.tracking.camera.pixel_aspect, -1]
    pixels = np.full((clip.frame_duration, 2), np.nan)
    for marker in track.markers:
        if not marker.mute and 1 <= marker.frame <= len(pixels):
            pixels[marker.frame - 1] = scale * marker.co[:]
    return pixels
