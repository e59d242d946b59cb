"""Reading actions, on every supported Blender."""

import zlib

import bpy
import numpy as np

from ...core.base.errors import FootfallError

_SEAL = "footfall_keys"  # on an action: a checksum of its keys as we left them


def curves_of(action: bpy.types.Action, slot: object = None) -> list[bpy.types.FCurve]:
    """Of one slot, or of all."""
    if bpy.app.version < (4, 4):
        return list(action.fcurves)
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    return [curve for bag in bags if slot in (None, bag.slot) for curve in bag.fcurves]


def active_action(ob: bpy.types.Object) -> bpy.types.Action | None:
    return ob.animation_data.action if ob.animation_data else None


def needed_action(ob: bpy.types.Object) -> bpy.types.Action:
    if not (action := active_action(ob)) or not curves_of(action):
        raise FootfallError(f"{ob.name}: it has no active action with keys")
    return action


def assign(owner: bpy.types.AnimData | bpy.types.NlaStrip, action: bpy.types.Action | None) -> None:
    owner.action = action
    if action and bpy.app.version >= (4, 4) and not owner.action_slot and action.slots:
        owner.action_slot = action.slots[0]


def add_strip(ob: bpy.types.Object, action: bpy.types.Action) -> bpy.types.NlaTrack:
    """On a new top track, at the action's own frames."""
    track = ob.animation_data_create().nla_tracks.new()
    track.name = action.name
    assign(track.strips.new(action.name, round(action.frame_range[0]), action), action)
    return track


def whole_frames(action: bpy.types.Action) -> np.ndarray:
    first, last = action.curve_frame_range
    return np.arange(round(first), round(last) + 1)


def is_cyclic(action: bpy.types.Action) -> bool:
    return any(modifier.type == "CYCLES" for curve in curves_of(action) for modifier in curve.modifiers)


def sampled(curve: bpy.types.FCurve, frames: np.ndarray) -> np.ndarray:
    keys = _keys(curve)
    if len(keys) == 1 and not curve.modifiers:
        return np.full(len(frames), keys[0, 1], float)
    if np.array_equal(keys[:, 0], frames) and all(modifier.type == "CYCLES" for modifier in curve.modifiers):
        return keys[:, 1].astype(float)
    return np.fromiter(map(curve.evaluate, frames.tolist()), float)


class Channels:
    """The active action of an object, at some frames."""

    def __init__(self, ob: bpy.types.Object, action: bpy.types.Action, frames: np.ndarray) -> None:
        slot = getattr(ob.animation_data, "action_slot", None) if action == active_action(ob) else None
        self._frames = frames
        self.curves = {(one.data_path, one.array_index): one for one in curves_of(action, slot) if not one.mute}

    def values(self, path: str, rest: tuple[float, ...]) -> np.ndarray:
        """(frames, components), with `rest` for those that have no curve."""
        curves = (self.curves.get((path, index)) for index in range(len(rest)))
        return np.stack(
            [
                sampled(curve, self._frames) if curve else np.full(len(self._frames), own, float)
                for curve, own in zip(curves, rest)
            ],
            1,
        )


def seal(action: bpy.types.Action) -> None:
    action[_SEAL] = _checksum(action)


def is_edited(action: bpy.types.Action) -> bool:
    """Since it was sealed. One that never was is the user's."""
    return action.get(_SEAL) != _checksum(action)


def _checksum(action: bpy.types.Action) -> str:
    total = 0
    for curve in curves_of(action):
        shapes = np.empty(len(curve.keyframe_points), "i4")
        curve.keyframe_points.foreach_get("interpolation", shapes)
        about = f"{curve.data_path} {curve.mute} {len(curve.modifiers)}".encode()
        total = zlib.crc32(about + _keys(curve).tobytes() + shapes.tobytes(), total)
    return f"{total:08x}"


def _keys(curve: bpy.types.FCurve) -> np.ndarray:
    flat = np.empty(2 * len(curve.keyframe_points), "f4")
    curve.keyframe_points.foreach_get("co", flat)
    return flat.reshape(-1, 2)
