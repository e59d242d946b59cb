"""Opening a file of Blender's or a character's, for the command line. No script in it ever runs."""

from pathlib import Path

import bpy

from ...core.base.errors import FootfallError
from .keys import set_action_aside


def open_file(path: Path) -> None:
    try:
        if path.suffix.lower() == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(path.absolute()), use_scripts=False)
            bpy.ops.file.make_paths_absolute()  # it may be saved elsewhere
            return
        if path.suffix.lower() == ".fbx":
            bpy.ops.import_scene.fbx(filepath=str(path))
        else:
            bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    except RuntimeError as error:
        raise FootfallError(f"{path}: Blender cannot open it ({str(error).strip().splitlines()[-1]})") from error
    # Its clips stay in the file, and leave the scene free to take the footage's rate.
    for ob in bpy.context.scene.objects:
        for block in filter(None, (ob, getattr(ob.data, "shape_keys", None))):
            set_action_aside(block)
            for track in list(block.animation_data.nla_tracks) if block.animation_data else ():
                for strip in track.strips:
                    strip.action.use_fake_user = True
                block.animation_data.nla_tracks.remove(track)


def open_character(path: Path, name: str) -> bpy.types.Object:
    """The armature of that name, or the only one that deforms a mesh, or the only one that is no metarig."""
    open_file(path)
    everything = [ob for ob in bpy.context.view_layer.objects if ob.type == "ARMATURE"]
    skinned = {ob.find_armature() for ob in bpy.context.scene.objects if ob.type == "MESH"}
    choices = (
        [[ob for ob in everything if ob.name == name]]
        if name
        else [
            everything,
            [ob for ob in everything if ob in skinned],
            [ob for ob in everything if "rig_id" in ob.data],
        ]
    )
    if not (found := next((choice[0] for choice in choices if len(choice) == 1), None)):
        names = ", ".join(ob.name for ob in everything)
        raise FootfallError(
            f"{path}: name one of its armatures with --armature ({names})" if names else f"{path}: it holds no armature"
        )
    found.hide_set(False)
    return found
