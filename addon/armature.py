"""A skeleton as an armature, and a motion as its action."""

import bpy
import numpy as np

from ..core.geometry import UP, unit
from ..core.motion import Motion
from ..core.skeleton import Skeleton
from .keys import Keys

PHASE = "gait_phase"
_FORWARD = np.array([0.0, -1.0, 0.0])


def contact_property(point: str) -> str:
    return f"contact_{point}"


def shape_armature(ob: bpy.types.Object, skeleton: Skeleton) -> None:
    """Make or move the bones. This leaves the armature active and alone selected, in Object Mode."""
    layer = bpy.context.view_layer
    if layer.objects.active and layer.objects.active.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for other in list(layer.objects.selected):
        other.select_set(False)
    layer.objects.active = ob
    ob.select_set(True)
    bpy.ops.object.mode_set(mode="EDIT")
    bones = ob.data.edit_bones
    for name, parent, head, tail in zip(skeleton.bones, skeleton.parents, skeleton.rest_points(), skeleton.tails):
        bone = bones.get(name) or bones.new(name)
        bone.head, bone.tail = head, head + tail
        bone.select = bone.select_head = bone.select_tail = True  # so that the timeline shows their keys
        bone.align_roll(_FORWARD if abs(unit(tail)[2]) > 0.7 else UP)
        bone.parent = bones[skeleton.names[parent]] if parent >= 0 else None
    bpy.ops.object.mode_set(mode="OBJECT")


def key_motion(ob: bpy.types.Object, motion: Motion, captured: np.ndarray, frames: np.ndarray) -> None:
    """Key the motion's frames `captured` at these scene frames, in a new action."""
    keys, skeleton = Keys(ob, ob.name), motion.skeleton
    for index, name in enumerate(skeleton.bones):
        bone, rest = ob.pose.bones[name], np.array(ob.data.bones[name].matrix_local)[:3, :3]
        bone.rotation_mode = "QUATERNION"
        if index == 0:
            keys.add(bone.path_from_id("location"), frames, (motion.root[captured] - skeleton.offsets[0]) @ rest, name)
        turns = motion.rotations[captured, index]
        keys.add(bone.path_from_id("rotation_quaternion"), frames, np.c_[turns[:, 3], turns[:, :3] @ rest], name)
    if np.isfinite(phase := motion.phase[captured]).any():
        ob[PHASE] = 0.0
        keys.add(f'["{PHASE}"]', frames[np.isfinite(phase)], phase[np.isfinite(phase)], "Contacts")
    for point, planted in zip(motion.contact_names, motion.contacts[captured].T):
        ob[contact_property(point)] = 0.0
        keys.add_steps(f'["{bpy.utils.escape_identifier(contact_property(point))}"]', frames, planted, "Contacts")
