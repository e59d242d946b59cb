"""Making, assigning and reading actions. Only this module knows that Blender 4.3 has no action slots."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from .steps import in_steps

_HAS_SLOTS = bpy.app.version >= (4, 4)
_SEAL = "footfall_keys"  # on an action: a checksum of its keys as we left them


def new_action(owner: bpy.types.ID, name: str) -> bpy.types.Action:
    """An empty one for this data-block, which does not play it yet."""
    action = bpy.data.actions.new(name)
    if _HAS_SLOTS:
        strip: Any = action.layers.new("Layer").strips.new(type="KEYFRAME")
        strip.channelbag(action.slots.new(owner.id_type, owner.name), ensure=True)
    return action


def curve_holder(action: bpy.types.Action) -> Any:
    """What holds the `fcurves` and `groups` of an action that `new_action` made."""
    strip: Any = action.layers[0].strips[0] if _HAS_SLOTS else None
    return strip.channelbags[0] if strip else action


def curves_of(action: bpy.types.Action, slot: object = None) -> list[bpy.types.FCurve]:
    """Of one slot, or of all."""
    if not _HAS_SLOTS:
        return list(action.fcurves)
    strips: list[Any] = [strip for layer in action.layers for strip in layer.strips]
    bags = [bag for strip in strips for bag in strip.channelbags if slot in (None, bag.slot)]
    return [curve for bag in bags for curve in bag.fcurves]


def assign(owner: bpy.types.AnimData | bpy.types.NlaStrip, action: bpy.types.Action | None) -> None:
    owner.action = action
    if _HAS_SLOTS and action and action.slots and not owner.action_slot:
        owner.action_slot = action.slots[0]


def active_action(block: Any) -> bpy.types.Action | None:
    """Of an object, or of any other data-block that can be animated."""
    return block.animation_data.action if block.animation_data else None


def set_action_aside(owner: Any) -> None:
    """A data-block stops playing its action, which stays in the file."""
    animation = owner.animation_data
    if animation and animation.use_tweak_mode:
        animation.use_tweak_mode = False
    if animation and animation.action:
        animation.action.use_fake_user = True
        animation.action = None


@contextmanager
def action_kept(block: Any) -> Iterator[None]:
    """Afterwards, a data-block plays the action that it did before, in the same slot."""
    animation = block.animation_data_create()
    action = animation.action
    slot = getattr(animation, "action_slot", None)
    fake_user = action and action.use_fake_user
    try:
        yield
    finally:
        animation.action = action
        if action:
            action.use_fake_user = fake_user
        if slot:
            animation.action_slot = slot


def needed_action(ob: bpy.types.Object) -> bpy.types.Action:
    action = active_action(ob)
    if not action or not curves_of(action):
        raise FootfallError(f"{ob.name}: it has no active action with keys")
    return action


def add_strip(ob: Any, action: bpy.types.Action) -> bpy.types.NlaTrack:
    """On a new top track of an object or of shape keys, at the action's own frames."""
    track = ob.animation_data_create().nla_tracks.new()
    track.name = action.name
    strip = track.strips.new(action.name, round(action.frame_range[0]), action)
    assign(strip, action)
    return track


def lay_over(ob: bpy.types.Object, previous: bpy.types.Action | None, holds: bool) -> bpy.types.NlaStrip:
    """Its active action becomes a strip over all that it played before, of which `previous` was the active action.

    Unless the strip `holds` its first and last pose, what is under it shows again outside its frames.
    """
    action = ob.animation_data.action
    assign(ob.animation_data, previous)
    if previous:  # an active action would play over the strip
        push_down(ob, until=action.frame_range[1])
    strip = add_strip(ob, action).strips[0]
    if not holds:
        strip.extrapolation = "NOTHING"
    return strip


def push_down(ob: Any, until: float) -> None:
    """Its active action becomes a strip on a new top track. A cycle goes on there `until` this frame."""
    animation = ob.animation_data
    action = animation.action
    slot = animation.action_slot if _HAS_SLOTS else None
    strip = add_strip(ob, action).strips[0]
    if slot:
        strip.action_slot = slot
    strip.blend_type = animation.action_blend_type
    strip.extrapolation = animation.action_extrapolation
    if is_cyclic(action) and until > strip.frame_end:
        strip.use_sync_length = False
        strip.action_frame_end += until - strip.frame_end
    animation.action = None


def whole_frames(action: bpy.types.Action) -> np.ndarray:
    """(frames,) from its first key to its last."""
    first, last = action.curve_frame_range[:]
    return np.arange(round(first), round(last) + 1)


def is_cyclic(action: bpy.types.Action) -> bool:
    return any(modifier.type == "CYCLES" for curve in curves_of(action) for modifier in curve.modifiers)


def sampled(curve: bpy.types.FCurve, frames: np.ndarray) -> np.ndarray:
    """Its values (frames,). Evaluating is slow, so keys that lie on just these frames are read as they are."""
    keys = _keys(curve)
    if len(keys) == 1 and not curve.modifiers:
        return np.full(len(frames), keys[0, 1], float)
    if np.array_equal(keys[:, 0], frames) and all(modifier.type == "CYCLES" for modifier in curve.modifiers):
        return keys[:, 1].astype(float)
    return np.fromiter(map(curve.evaluate, frames.tolist()), float)


class Channels:
    """What an action does to an object at some frames (frames,). `curves` are by data path and component."""

    def __init__(self, ob: bpy.types.Object, action: bpy.types.Action, frames: np.ndarray) -> None:
        slot = ob.animation_data.action_slot if _HAS_SLOTS and action == active_action(ob) else None
        self._action = action
        self._frames = frames
        self.curves = {(one.data_path, one.array_index): one for one in curves_of(action, slot) if not one.mute}

    def values(self, path: str, rest: tuple[float, ...]) -> np.ndarray:
        """(frames, components), with `rest` for those that have no curve."""
        _check_exists(self._action)
        values = np.full((len(self._frames), len(rest)), rest, float)
        for component in range(len(rest)):
            if curve := self.curves.get((path, component)):
                values[:, component] = sampled(curve, self._frames)
        return values


def seal(action: bpy.types.Action, keys: dict[tuple[str, int], bytes]) -> None:
    """`keys` has what `key_bytes` gives for each of its curves, by data path and component."""
    total = 0
    for curve in curves_of(action):
        total = _checksum(curve, keys[curve.data_path, curve.array_index], total)
    action[_SEAL] = f"{total:08x}"


async def is_edited(action: bpy.types.Action) -> bool:
    """Since it was sealed. One that never was is the user's."""
    total = 0
    async for curve in in_steps("Reading keys", curves_of(action)):
        _check_exists(action)
        total = _checksum(curve, key_bytes(curve), total)
    return action.get(_SEAL) != f"{total:08x}"


def key_bytes(curve: bpy.types.FCurve) -> bytes:
    """Each key's frame and value as f4, and then each one's interpolation as i4."""
    interpolations = np.empty(len(curve.keyframe_points), "i4")
    curve.keyframe_points.foreach_get("interpolation", interpolations)
    return _keys(curve).tobytes() + interpolations.tobytes()


def _checksum(curve: bpy.types.FCurve, keys: bytes, before: int) -> int:
    """Saved files hold it, so what goes into it may not change."""
    header = f"{curve.data_path} {curve.mute} {len(curve.modifiers)}".encode()
    return zlib.crc32(keys, zlib.crc32(header, before))


def _check_exists(action: bpy.types.Action) -> None:
    """A deleted action raises `ReferenceError`. Reading one of its curves would crash Blender."""
    action.as_pointer()


def _keys(curve: bpy.types.FCurve) -> np.ndarray:
    """(keys, 2): frame and value."""
    flat = np.empty(2 * len(curve.keyframe_points), "f4")
    curve.keyframe_points.foreach_get("co", flat)
    return flat.reshape(-1, 2)
