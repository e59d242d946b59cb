"""A face from a CSV file in Live Link Face's layout, onto a character."""

from pathlib import Path

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.editing.retarget.roles import Mapping
from ...core.formats.live_link import read_live_link
from ..blender.actions import active_action, lay_over
from ..blender.keys import Keys
from ..blender.paths import full_path
from ..blender.shape_actions import key_shapes, play_shapes
from ..blender.steps import Blocking, in_thread, start_changing
from ..blender.timing import scene_fps, show_frame
from ..scene.characters import kept_face
from ..scene.record_summary import is_capture
from ..scene.records import check_editable
from .face_keys import key_face, plan_face
from .mappings import read_mapping


@Blocking
async def import_face(
    filepath: Path | str,
    target: bpy.types.Object,
    start: int | None = None,
    with_head: bool = False,
    mapping: Mapping | Path | str | None = None,
) -> bpy.types.Action:
    """Key a character, or a mesh alone, at the scene's rate. By default it starts on the scene's first frame.

    If the character is animated, the face becomes a strip over that. `with_head` turns the head's bone too.
    """
    scene = bpy.context.scene
    path = full_path(filepath)
    target = _checked(target)
    if mapping and not isinstance(mapping, Mapping):
        mapping = read_mapping(mapping)
    as_recorded = await in_thread("Reading the face", read_live_link, path)
    recording = await in_thread("Reading the face", as_recorded.at_rate, scene_fps(scene))
    frames = (scene.frame_start if start is None else start) + np.arange(len(recording.times))
    mapped = mapping.face if isinstance(mapping, Mapping) else kept_face(target)
    plan = await plan_face(target, recording.face, mapped, recording.head if with_head else None)
    plan.check_shows()

    await start_changing()
    name = f"{path.stem} on {target.name}"
    if target.type == "MESH":
        action = await key_shapes(target, name, frames, plan.weights[target])
    else:
        previous = active_action(target)
        keys = Keys(target, name)
        await key_face(plan, keys, frames)
        action = keys.play()
        if previous or target.animation_data.nla_tracks:
            lay_over(target, previous, holds=False)
        play_shapes(target)
    await show_frame()
    return action


def _checked(target: bpy.types.Object | None) -> bpy.types.Object:
    """A mesh stands for its armature, if it has one."""
    if target is None or target.type not in ("ARMATURE", "MESH"):
        raise FootfallError(f"{target.name if target else 'the character'}: neither an armature nor a mesh")
    if target.type == "MESH":
        target = target.find_armature() or (target.parent if target.parent_type == "BONE" else None) or target
    if is_capture(target):
        raise FootfallError(f"{target.name}: it is a capture; choose a character")
    if target.mode == "EDIT":
        raise FootfallError(f"{target.name}: leave Edit Mode first")
    check_editable(target)
    return target
