"""A skeleton as an armature, and a motion and a face as its action."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.base.geometry import UP, unit
from ...core.base.signals import without_sign_jumps
from ...core.model import motion as model
from ...core.model.face_shapes import SHAPES, weights_of
from ...core.model.fingers import FINGER_BONES
from ...core.model.motion import Motion
from ...core.model.skeleton import Skeleton
from ...core.model.take import Take
from ..blender.actions import Channels
from ..blender.keys import CONSTANT, LINEAR, Keys
from ..blender.rotations import rotation_channel, to_quaternions
from ..blender.selection import select_only
from ..blender.steps import in_steps

PHASE = "gait_phase"
_FORWARD = np.array([0.0, -1.0, 0.0])
_UPRIGHT = 0.7  # a bone whose direction has more z than this rolls to face forward, and any other to face up
_CONTACTS = "Contacts"  # the group of the curves that belong to no bone
_FACE = "Face"  # the group of the face's curves


def contact_path(point: str) -> str:
    return _property_path(contact_property(point))


def face_path(shape: str) -> str:
    return _property_path(_face_property(shape))


def has_face(ob: bpy.types.Object) -> bool:
    return ob.get(_face_property(SHAPES[0])) is not None


def _face_property(shape: str) -> str:
    return f"face_{shape}"


def contact_property(point: str) -> str:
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
        bone.head = head
        bone.tail = head + tail
        bone.select = bone.select_head = bone.select_tail = True  # so that the timeline shows their keys
        bone.align_roll(_FORWARD if abs(unit(tail)[2]) > _UPRIGHT else UP)
        bone.parent = bones[skeleton.names[parent]] if parent >= 0 else None
    bpy.ops.object.mode_set(mode="OBJECT")


async def key_motion(
    ob: bpy.types.Object, motion: Motion, frames: np.ndarray, keys: Keys, held: Sequence[int] = ()
) -> None:
    """At these scene frames (frames,), one for each pose. The poses in `held`, from 0, last until the next key."""
    skeleton = motion.skeleton
    for shape in SHAPES if has_face(ob) else ():  # unless this action keys it too, the face rests
        ob[_face_property(shape)] = 0.0
    interpolation = np.where(np.isin(np.arange(len(frames)), held), CONSTANT, LINEAR)
    async for index in in_steps("Keying", range(skeleton.bone_count)):
        name = skeleton.bones[index]
        bone = ob.pose.bones.get(name)
        if not bone:  # the user has removed or renamed it
            continue
        axes = _rest_axes(bone)
        bone.rotation_mode = "QUATERNION"
        if index == 0:
            locations = (motion.root - skeleton.offsets[0]) @ axes
            keys.add(bone.path_from_id("location"), frames, locations, name, interpolation)
        ours = motion.rotations[:, index]  # x y z w, about the armature's axes
        blenders = np.c_[ours[:, 3], ours[:, :3] @ axes]  # w x y z, about the bone's
        keys.add(bone.path_from_id("rotation_quaternion"), frames, blenders, name, interpolation)
    has_phase = np.isfinite(motion.phase)
    if has_phase.any():
        ob[PHASE] = 0.0
        keys.add(_property_path(PHASE), frames[has_phase], motion.phase[has_phase], _CONTACTS)
    async for point, planted in in_steps("Keying", list(zip(motion.contact_names, motion.contacts.T))):
        ob[contact_property(point)] = 0.0
        keys.add_steps(contact_path(point), frames, planted, _CONTACTS)


async def key_captured_face(ob: bpy.types.Object, take: Take, frames: np.ndarray, keys: Keys) -> None:
    """At the scene frames (frames,) of the frames that were captured. Without a face, the armature loses its own."""
    if take.face is None:
        for shape in SHAPES:
            ob.pop(_face_property(shape), None)
        return
    first, last = take.frames
    await key_face_properties(ob, model.Channels(take.face.names, take.face.values[first - 1 : last]), frames, keys)


async def key_face_properties(ob: bpy.types.Object, face: model.Channels, frames: np.ndarray, keys: Keys) -> None:
    """A custom property for each shape, at these scene frames (frames,)."""
    async for shape, weights in in_steps("Keying the face", list(zip(SHAPES, weights_of(face).T))):
        ob[_face_property(shape)] = 0.0
        keys.add(face_path(shape), frames, weights, _FACE)


async def read_face(ob: bpy.types.Object, action: bpy.types.Action, frames: np.ndarray) -> model.Channels | None:
    """As an action has it, with any edits, at scene frames (frames,). None if it has no face."""
    channels = Channels(ob, action, frames)
    if not any((face_path(shape), 0) in channels.curves for shape in SHAPES):
        return None
    weights = [channels.values(face_path(shape), (0,)) async for shape in in_steps("Reading keys", SHAPES)]
    return model.Channels(SHAPES, np.hstack(weights))


async def read_motion(
    ob: bpy.types.Object, like: Motion, action: bpy.types.Action, frames: np.ndarray, fps: float
) -> Motion:
    """What an action, with any edits, makes of an armature that was shaped for `like`, at scene frames (frames,)."""
    skeleton = like.skeleton
    if missing := [name for name in skeleton.bones if name not in ob.pose.bones]:
        raise FootfallError(f"{ob.name}: it has lost its bone {missing[0]}")
    channels = Channels(ob, action, frames)
    rotations = np.empty((len(frames), skeleton.bone_count, 4))
    async for index in in_steps("Reading keys", range(skeleton.bone_count)):
        bone = ob.pose.bones[skeleton.bones[index]]
        quaternions = to_quaternions(channels.values(*rotation_channel(bone)), bone.rotation_mode)
        rotations[:, index] = without_sign_jumps(np.c_[quaternions[:, :3] @ _rest_axes(bone).T, quaternions[:, 3]])
    first = ob.pose.bones[skeleton.bones[0]]
    root = skeleton.offsets[0] + channels.values(first.path_from_id("location"), (0, 0, 0)) @ _rest_axes(first).T
    points = in_steps("Reading keys", like.contact_names)
    contacts = np.hstack([channels.values(contact_path(point), (0,)) async for point in points]) > 0.5
    return Motion.keyed(skeleton, fps, root, rotations, like.contact_names, contacts)


def _rest_axes(bone: bpy.types.PoseBone) -> np.ndarray:
    """(3, 3): the bone's axes as columns, in the armature's space."""
    return np.array(bone.bone.matrix_local)[:3, :3]
