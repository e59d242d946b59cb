"""A skeleton as an armature, and a motion as its action."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.base.geometry import UP, unit
from ...core.base.signals import without_sign_jumps
from ...core.model.fingers import FINGER_BONES
from ...core.model.motion import Motion
from ...core.model.skeleton import Skeleton
from ..blender.actions import Channels
from ..blender.keys import CONSTANT, LINEAR, Keys
from ..blender.rotations import rotation_channel, to_quaternions
from ..blender.selection import select_only

PHASE = "gait_phase"
_FORWARD = np.array([0.0, -1.0, 0.0])


def contact_path(point: str) -> str:
    return _property_path(_contact_property(point))


def _contact_property(point: str) -> str:
    return f"contact_{point}"


def _property_path(name: str) -> str:
    return f'["{bpy.utils.escape_identifier(name)}"]'


def shape_armature(ob: bpy.types.Object, skeleton: Skeleton) -> None:
    """Make or move the bones. This leaves the armature active and alone selected, in Object Mode."""
    select_only([ob])
    bpy.ops.object.mode_set(mode="EDIT")
    bones = ob.data.edit_bones
    for name in set(FINGER_BONES) & set(bones.keys()) - set(skeleton.bones):
        bones.remove(bones[name])
    for name, parent, head, tail in zip(skeleton.bones, skeleton.parents, skeleton.rest_points(), skeleton.tails):
        bone = bones.get(name) or bones.new(name)
        bone.head, bone.tail = head, head + tail
        bone.select = bone.select_head = bone.select_tail = True  # so that the timeline shows their keys
        bone.align_roll(_FORWARD if abs(unit(tail)[2]) > 0.7 else UP)
        bone.parent = bones[skeleton.names[parent]] if parent >= 0 else None
    bpy.ops.object.mode_set(mode="OBJECT")


def key_motion(ob: bpy.types.Object, motion: Motion, frames: np.ndarray, keys: Keys, held: Sequence[int] = ()) -> None:
    """At these scene frames, one for each of the motion's. The keys of the `held` ones, from 0, end in a step."""
    skeleton, shapes = motion.skeleton, np.where(np.isin(np.arange(len(frames)), held), CONSTANT, LINEAR)
    for index, name in enumerate(skeleton.bones):
        if not (bone := ob.pose.bones.get(name)):  # the user has removed or renamed it
            continue
        rest, turns = _rest_axes(bone), motion.rotations[:, index]
        bone.rotation_mode = "QUATERNION"
        if index == 0:
            keys.add(bone.path_from_id("location"), frames, (motion.root - skeleton.offsets[0]) @ rest, name, shapes)
        keys.add(
            bone.path_from_id("rotation_quaternion"), frames, np.c_[turns[:, 3], turns[:, :3] @ rest], name, shapes
        )
    if (known := np.isfinite(motion.phase)).any():
        ob[PHASE] = 0.0
        keys.add(_property_path(PHASE), frames[known], motion.phase[known], "Contacts")
    for point, planted in zip(motion.contact_names, motion.contacts.T):
        ob[_contact_property(point)] = 0.0
        keys.add_steps(contact_path(point), frames, planted, "Contacts")


def read_motion(ob: bpy.types.Object, like: Motion, action: bpy.types.Action, frames: np.ndarray, fps: float) -> Motion:
    """What an action makes of an armature that was shaped for `like`, with any edits to its keys."""
    skeleton, channels, rotations = like.skeleton, Channels(ob, action, frames), []
    if missing := [name for name in skeleton.bones if name not in ob.pose.bones]:
        raise FootfallError(f"{ob.name}: it has lost its bone {missing[0]}")
    bones = [ob.pose.bones[name] for name in skeleton.bones]
    for bone in bones:
        turns = to_quaternions(channels.values(*rotation_channel(bone)), bone.rotation_mode)
        rotations.append(np.c_[turns[:, :3] @ _rest_axes(bone).T, turns[:, 3]])
    root = skeleton.offsets[0] + channels.values(bones[0].path_from_id("location"), (0, 0, 0)) @ _rest_axes(bones[0]).T
    contacts = np.hstack([channels.values(contact_path(point), (0,)) for point in like.contact_names]) > 0.5
    return Motion.keyed(skeleton, fps, root, without_sign_jumps(np.stack(rotations, 1)), like.contact_names, contacts)


def _rest_axes(bone: bpy.types.PoseBone) -> np.ndarray:
    return np.array(bone.bone.matrix_local)[:3, :3]
