"""Actions of shape keys that belong to an armature's action, and play wherever that does.

Blender animates the shape keys of each mesh by an action of their own. The armature's action points at those.
"""

import uuid
from typing import Any

import bpy
import numpy as np

from .actions import action_kept, active_action, add_strip, assign, curves_of, is_edited, push_down, set_action_aside
from .keys import Keys
from .shape_keys import shape_keys_of
from .skins import meshes_of
from .steps import in_steps

# Custom properties, which saved files hold.
_SHAPE_ACTIONS = "footfall_shapes"  # of an armature's action: the shape keys' actions, by the id of their data-block
_ID = "footfall_id"  # of such a data-block, whose name changes when it is appended to another file
_FOLLOWS = "footfall_follows"  # marks such an action
# What a strip takes from the armature's, in an order in which Blender clamps none of it.
_STRIP_SETTINGS = (
    *("action_frame_start", "action_frame_end", "scale", "repeat", "frame_start_ui"),
    *("extrapolation", "blend_in", "blend_out", "use_reverse", "mute"),
)


async def key_shapes(
    mesh: bpy.types.Object, name: str, frames: np.ndarray, weights: dict[str, np.ndarray]
) -> bpy.types.Action:
    """A new active action for a mesh's shape keys, with their weights (frames,) by name."""
    block = mesh.data.shape_keys
    keys = Keys(block, name)
    async for key, values in in_steps("Keying the face", weights.items()):
        keys.add(block.key_blocks[key].path_from_id("value"), frames, values)
    return keys.play()


async def add_shape_action(
    action: bpy.types.Action, mesh: bpy.types.Object, frames: np.ndarray, weights: dict[str, np.ndarray]
) -> None:
    """To an armature's action, once for each mesh's data. It does not play before `play_shapes`."""
    block = mesh.data.shape_keys
    with action_kept(block):
        shapes = await key_shapes(mesh, f"{action.name}: {mesh.name}", frames, weights)
    shapes[_FOLLOWS] = True
    others = action.get(_SHAPE_ACTIONS, {})
    if not block.get(_ID) or block[_ID] in others:  # a mesh that was split off another has that one's id
        block[_ID] = uuid.uuid4().hex
    action[_SHAPE_ACTIONS] = {**others, block[_ID]: shapes}


def shape_action(action: bpy.types.Action | None, mesh: bpy.types.Object) -> bpy.types.Action | None:
    """The one that an armature's action has for this mesh."""
    block = mesh.data.shape_keys
    return action.get(_SHAPE_ACTIONS, {}).get(block[_ID]) if action and block and block.get(_ID) else None


async def has_edited_shapes(action: bpy.types.Action) -> bool:
    return any([await is_edited(shapes) for shapes in list(action.get(_SHAPE_ACTIONS, {}).values()) if shapes])


def remove_with_shapes(action: bpy.types.Action) -> None:
    for one in (*action.get(_SHAPE_ACTIONS, {}).values(), action):
        bpy.data.actions.remove(one)


def play_shapes(armature: bpy.types.Object) -> None:
    """Make its meshes play what belongs to its active action and its strips, over any animation of the user's."""
    tracks = armature.animation_data.nla_tracks if armature.animation_data else ()
    for mesh in meshes_of(armature):
        block = mesh.data.shape_keys
        if not block or not block.get(_ID) or not block.animation_data:
            continue
        _stop_ours(mesh)
        for track in tracks:
            for strip in track.strips:
                if shapes := shape_action(strip.action, mesh):
                    _add_like(block, shapes, strip).mute = track.mute
        if shapes := shape_action(active_action(armature), mesh):
            set_action_aside(block)
            assign(block.animation_data, shapes)
    for unused in [action for action in bpy.data.actions if action.get(_FOLLOWS) and not action.users]:
        bpy.data.actions.remove(unused)


def _stop_ours(mesh: bpy.types.Object) -> None:
    """The keys that they moved go back to rest."""
    animation = mesh.data.shape_keys.animation_data
    animation.use_tweak_mode = False
    stopped = []
    for track in list(animation.nla_tracks):
        if track.strips and all(strip.action and strip.action.get(_FOLLOWS) for strip in track.strips):
            stopped += [strip.action for strip in track.strips]
            animation.nla_tracks.remove(track)
    if animation.action and animation.action.get(_FOLLOWS):
        stopped.append(animation.action)
        animation.action = None
    paths = {curve.data_path for action in stopped for curve in curves_of(action)}
    for key in shape_keys_of(mesh):
        if key.path_from_id("value") in paths:
            key.value = 0


def _add_like(block: Any, shapes: bpy.types.Action, model: bpy.types.NlaStrip) -> bpy.types.NlaTrack:
    """A strip on a new top track, timed as `model` is."""
    if active_action(block):  # the user's, which would play over it
        push_down(block, until=model.frame_end)
    track = add_strip(block, shapes)
    for name in _STRIP_SETTINGS:
        setattr(track.strips[0], name, getattr(model, name))
    return track
