"""An armature's active action and strips as clips: for Blender's exporters, or played one by one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np

from .actions import Channels, action_kept, active_action, add_strip, assign, curve_holder, curves_of
from .keys import reshape_curve
from .resting import rest_channels
from .shape_actions import shape_action
from .shape_keys import drive_shape_key, is_driven, shape_keys_of
from .temporary import changed


@contextmanager
def as_exporters_clips(armature: bpy.types.Object, meshes: list[bpy.types.Object]) -> Iterator[None]:
    """The exporters take clips from an object's tracks alone. So the active action gets one, and shape keys follow."""
    animation = armature.animation_data_create()
    active = active_action(armature)
    with ExitStack() as undo:
        undo.enter_context(action_kept(armature))
        animation.action = None
        if active and all(strip.action != active for strip in _strips(armature)):
            undo.callback(animation.nla_tracks.remove, add_strip(armature, active))
        actions = list(dict.fromkeys(strip.action for strip in _strips(armature)))
        for number, mesh in enumerate(meshes):
            undo.enter_context(_driven_by_actions(mesh, armature, actions, prefix=f"shape {number}"))
        yield


def clip_spans(armature: bpy.types.Object) -> dict[bpy.types.Action, tuple[float, float]]:
    """The first and last frame of each action that is a clip."""
    spans = {strip.action: (strip.action_frame_start, strip.action_frame_end) for strip in _strips(armature)}
    if active := active_action(armature):
        spans.setdefault(active, (active.frame_range[0], active.frame_range[1]))
    return spans


@contextmanager
def playing_alone(
    armature: bpy.types.Object, meshes: list[bpy.types.Object], action: bpy.types.Action
) -> Iterator[None]:
    """One of its clips, with its meshes' part in it. What only the other clips move is at rest."""
    actions = list(clip_spans(armature))
    rest_channels(armature, {curve.data_path for one in actions for curve in curves_of(one)})
    with ExitStack() as undo:
        played: dict[Any, bpy.types.Action | None] = {armature: action}
        for mesh in meshes:
            if keys := _keyed_shapes(mesh, actions):
                played[mesh.data.shape_keys] = shape_action(action, mesh)
                for key in keys:
                    undo.enter_context(changed(key, value=0))
        for block, own in played.items():
            undo.enter_context(action_kept(block))
            undo.enter_context(changed(block.animation_data, use_nla=False))
            assign(block.animation_data, own)
        yield


def _strips(armature: bpy.types.Object) -> list[bpy.types.NlaStrip]:
    tracks = armature.animation_data.nla_tracks if armature.animation_data else ()
    return [strip for track in tracks if not track.mute for strip in track.strips if strip.action and not strip.mute]


def _keyed_shapes(mesh: bpy.types.Object, actions: list[bpy.types.Action]) -> list[bpy.types.ShapeKey]:
    """Those that any of an armature's actions moves."""
    own = filter(None, (shape_action(action, mesh) for action in actions))
    paths = {curve.data_path for action in own for curve in curves_of(action)}
    return [key for key in shape_keys_of(mesh) if key.path_from_id("value") in paths and not is_driven(key)]


@contextmanager
def _driven_by_actions(
    mesh: bpy.types.Object, armature: bpy.types.Object, actions: list[bpy.types.Action], prefix: str
) -> Iterator[None]:
    """The armature's actions hold the mesh's weights themselves, in custom properties that drive its shape keys."""
    keys = {f"{prefix} {number}": key for number, key in enumerate(_keyed_shapes(mesh, actions))}
    if not keys:
        yield
        return
    block: Any = mesh.data.shape_keys
    animation = block.animation_data_create()
    own = [shape_action(action, mesh) for action in actions]
    with ExitStack() as undo:
        undo.enter_context(action_kept(block))
        if animation.action in own:  # or the glTF exporter makes further clips of these
            animation.action = None
        for strip in [strip for track in animation.nla_tracks for strip in track.strips if strip.action in own]:
            undo.enter_context(changed(strip, mute=True))
        for name, key in keys.items():
            armature[name] = 0.0
            undo.callback(armature.pop, name)
            drive_shape_key(key, armature, f'["{name}"]')
            undo.callback(key.driver_remove, "value")
        for action, shapes in zip(actions, own):
            frames = np.arange(round(action.frame_range[0]), round(action.frame_range[1]) + 1)
            weights = Channels(block, shapes, frames) if shapes else None
            holder = curve_holder(action)
            for name, key in keys.items():
                values = weights.values(key.path_from_id("value"), (0,)) if weights else np.zeros(len(frames))
                curve = holder.fcurves.new(f'["{name}"]')
                undo.callback(holder.fcurves.remove, curve)
                reshape_curve(curve, frames, values.ravel(), np.zeros(len(frames)))
        yield
