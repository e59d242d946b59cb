"""Gait models from what a Blender file holds: an armature's action, or tracks on a movie clip."""

from pathlib import Path

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.formats.gait_model_file import GAIT_FILE
from ...core.model.gait_model import GaitModel
from ...core.motion_engine.learning.marks import marked_cycles
from ...core.motion_engine.learning.sources import body_bones, learn_from_files, learned, rig_cycles
from ..blender.actions import active_action, whole_frames
from ..blender.paths import full_path
from ..blender.sampling import played


def learn_gait(source: bpy.types.Object | bpy.types.MovieClip | list[Path], filepath: Path | str) -> GaitModel:
    """Write a `.gait` model, from an armature's action, a movie clip's tracks, or files: BVH, or marked joints."""
    path = full_path(filepath)
    if isinstance(source, list):
        model = learn_from_files(path.stem, [full_path(file) for file in source])
    else:
        model = (_from_tracks if isinstance(source, bpy.types.MovieClip) else _from_action)(path.stem, source)
    GAIT_FILE.write(model, path)
    return model


def _from_action(name: str, ob: bpy.types.Object) -> GaitModel:
    if ob.type != "ARMATURE" or not (action := active_action(ob)):
        raise FootfallError(f"{ob.name}: not an armature with an action")
    rig = played(ob, whole_frames(action))
    return learned(name, {ob.name: rig_cycles(rig, body_bones(rig.skeleton))})


def _from_tracks(name: str, clip: bpy.types.MovieClip) -> GaitModel:
    """Each track follows a joint on the near side, and gives it its name."""
    marks = {}
    for track in clip.tracking.tracks:
        marks[track.name] = pixels = np.full((clip.frame_duration, 2), np.nan)
        for marker in track.markers:
            if not marker.mute and 1 <= marker.frame <= len(pixels):
                pixels[marker.frame - 1] = np.multiply(marker.co, clip.size) * [clip.tracking.camera.pixel_aspect, -1]
    if len(marks) < 3:
        raise FootfallError(f"{clip.name}: mark at least three joints with tracks")
    return learned(name, {clip.name: marked_cycles(marks, clip.fps)}, side_on=True)
