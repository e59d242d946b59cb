"""Opening a file of Blender's or a character's. No script in it ever runs."""

from pathlib import Path
from typing import Any

import bpy

from ...core.base.errors import FootfallError
from ..blender.actions import set_action_aside
from ..blender.failures import refusing_failed_operators


def open_file(path: Path) -> None:
    with refusing_failed_operators(path, "Blender cannot open it"):
        if path.suffix.lower() == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(path.absolute()), use_scripts=False)
            bpy.ops.file.make_paths_absolute()  # it may be saved elsewhere
            return
        if path.suffix.lower() == ".fbx":
            bpy.ops.import_scene.fbx(filepath=str(path))
        else:
            bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    for ob in bpy.context.scene.objects:
        for block in filter(None, (ob, getattr(ob.data, "shape_keys", None))):
            _set_animation_aside(block)


def _set_animation_aside(block: Any) -> None:
    """Its actions stay in the file, and leave the scene free to take the footage's rate."""
    set_action_aside(block)
    if not block.animation_data:
        return
    tracks = block.animation_data.nla_tracks
    for track in list(tracks):
        for strip in track.strips:
            strip.action.use_fake_user = True
        tracks.remove(track)


def open_character(path: Path, name: str) -> bpy.types.Object:
    """The armature of that name, or the only one that deforms a mesh, or the only one that Rigify generated."""
    open_file(path)
    armatures = [ob for ob in bpy.context.view_layer.objects if ob.type == "ARMATURE"]
    if not armatures:
        raise FootfallError(f"{path}: it holds no armature")
    if name:
        shortlists = [[ob for ob in armatures if ob.name == name]]
    else:
        skinned = {ob.find_armature() for ob in bpy.context.scene.objects if ob.type == "MESH"}
        deforming = [ob for ob in armatures if ob in skinned]
        generated = [ob for ob in armatures if ob.data.get("rig_id") is not None]
        shortlists = [armatures, deforming, generated]
    for shortlist in shortlists:
        if len(shortlist) == 1:
            shortlist[0].hide_set(False)
            return shortlist[0]
    names = ", ".join(ob.name for ob in armatures)
    raise FootfallError(f"{path}: name one of its armatures with --armature ({names})")
