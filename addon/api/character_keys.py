"""A capture's motion as a new action on a character."""

from dataclasses import replace

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.editing.foot_planting import without_drift
from ...core.editing.loops.closing import with_margins
from ...core.editing.retarget.animals.roles import ANIMAL_NEEDED, is_animal
from ...core.editing.retarget.animals.transfer import check_legs, transfer_animal
from ...core.editing.retarget.bulk.following import ArmFit
from ...core.editing.retarget.grips import held_grips
from ...core.editing.retarget.mappings import mapped_bones
from ...core.editing.retarget.options import Retargeting
from ...core.editing.retarget.rigify import MACHINERY
from ...core.editing.retarget.roles import LIMB_ROLES, Bones, Character, Mapping
from ...core.editing.retarget.source import Performance
from ...core.editing.retarget.transfer import Transferred, transfer
from ...core.model.armature import Posing
from ...core.model.take import Take
from ..blender.actions import active_action
from ..blender.armatures import read_armature
from ..blender.keys import Keys
from ..blender.rigify_animals import bend_copiers, key_fk_switches
from ..blender.rotations import from_matrices, rotation_channel
from ..blender.sampling import sampled_posing
from ..blender.skins import read_skins
from ..blender.steps import in_steps, in_thread, start_changing
from ..blender.temporary import changed
from ..scene.arm_fits import remember_arm_fit
from ..scene.characters import Origin, origin_of, remember_origin
from ..scene.edits import SPEED
from ..scene.records import Record
from .face_keys import key_face, plan_face, rest_face_bones
from .playing import Played

_LABEL = "Retargeting"
_LOOP_MARGIN_SECONDS = 3  # a loop is retargeted with so much more at each end, so that smoothing leaves it closed
_MAX_SEAM_TURN = 0.5  # in a rotation's own numbers
_MAX_SEAM_SHIFT = 0.005  # of the armature's size
_ROTATION_DECIMALS = 7  # so that a bone that does not turn gets one key


async def key_character(
    source: bpy.types.Object,
    take: Take,
    played: Played,
    target: bpy.types.Object,
    options: Retargeting,
    mapping: Mapping,
    arm_fit: ArmFit | None = None,
) -> bpy.types.Action:
    """It becomes the active action. A layer is fitted to what the character plays until then.

    `arm_fit` is that of the action which it replaces. The arms keep it wherever the take is as it was.
    """
    frames = played.frames if options.start is None else played.frames - played.frames[0] + options.start
    margin = round(_LOOP_MARGIN_SECONDS * played.motion.fps) if played.is_loop else 0
    motion = with_margins(played.motion, margin) if played.is_loop else played.motion
    grips = held_grips(take, motion, played.footage_frames)
    performance = Performance(motion, np.array(source.matrix_world), take.floor, margin, grips)

    face = await plan_face(target, played.face, mapping.face) if played.face and options.includes("face") else None
    if options.parts == "face":
        if not face:
            raise FootfallError(f"{played.name}: it has no face")
        face.check_shows()

    armature = read_armature(target)
    bones = mapped_bones(mapping, armature, target.name)
    check_legs(performance, bones, options, target.name)
    earlier = origin_of(active_action(target))
    home = list(target.location[:])
    if earlier and earlier.home and not options.is_layer:  # that action has carried the object away
        home = earlier.home
        with changed(target, location=home):
            armature = read_armature(target)
    connected = frozenset(index for index, bone in enumerate(target.pose.bones) if bone.bone.use_connect)
    character = Character(armature, bones, await read_skins(target), mapping.offsets, connected)
    under = None
    if options.is_layer:
        under = await sampled_posing(target, armature, np.arange(frames[0] - margin, frames[-1] + margin + 1))
    if is_animal(bones):
        result = await in_thread(_LABEL, transfer_animal, performance, character, options, bend_copiers(target))
    else:
        result = await in_thread(_LABEL, transfer, performance, character, options, under, arm_fit)

    await start_changing()
    target.location = home
    name = f"{played.name} {options.parts.replace('_', ' ')}" if options.is_layer else played.name
    rest_face_bones(target)
    keys = Keys(target, f"{name} on {target.name}", played.is_loop)
    keyed = slice(margin, margin + len(frames))
    await _key_bones(keys, target, result, bones, frames, keyed, options.is_layer, face.bones if face else set())
    if is_animal(bones):
        key_fk_switches(keys, target, frames)
    if face:
        await key_face(face, keys, frames)
    path = result.object_path
    if path is not None:
        keys.add("location", frames, home + path[keyed] @ np.array(target.matrix_basis)[:3, :3].T)
    if played.speed is not None and not options.is_layer:
        keys.action[SPEED] = played.speed * result.scale

    source_id = Record(source).needed_id()
    origin = Origin(source_id, options, mapping.bones, mapping.offsets, played.edits, home, mapping.face)
    if played.is_loop and not played.edits.loop:  # how it was made is not known
        origin = replace(origin, source="")
    remember_origin(keys.action, replace(origin, home=None) if path is None else origin)
    if result.arm_fit and not played.is_loop:  # a correction changes all of a loop
        remember_arm_fit(keys.action, result.arm_fit)
    return keys.play()


async def _key_bones(
    keys: Keys,
    target: bpy.types.Object,
    result: Transferred,
    bones: Bones,
    frames: np.ndarray,
    keyed: slice,
    is_layer: bool,
    face_bones: set[int],
) -> None:
    """The part `keyed` of the pose goes onto these frames (frames,)."""
    posing = result.posing
    others = [] if is_layer else _other_posed_bones(target, posing, bones)
    async for index in in_steps("Keying the character", sorted({*result.bones, *others} - face_bones)):
        bone = target.pose.bones[index]
        rotations, locations = (values[keyed] for values in posing.own_channels(index))
        path_of_rotation, _ = rotation_channel(bone)
        values = from_matrices(rotations, bone.rotation_mode)
        if keys.cyclic:
            values = _closed(values, _MAX_SEAM_TURN)
            locations = _closed(locations, _MAX_SEAM_SHIFT * np.ptp(posing.armature.heads, axis=0).max())
        keys.add(path_of_rotation, frames, values.round(_ROTATION_DECIMALS), bone.name)
        if index in posing.positions:
            keys.add(bone.path_from_id("location"), frames, locations, bone.name)
        elif is_layer or any(bone.location[:]):
            keys.add(bone.path_from_id("location"), frames, np.zeros_like(locations), bone.name)
        if not np.allclose(bone.scale[:], 1) and _carries_a_limb(posing, bones, index):
            # The soles and the hands were placed by the lengths at rest.
            keys.add(bone.path_from_id("scale"), frames, np.ones_like(locations), bone.name)


def _closed(values: np.ndarray, tolerance: float) -> np.ndarray:
    """A loop's values (frames, components), without a small gap at the seam, which each lap would add to."""
    if np.linalg.norm(values[-1] - values[0]) > tolerance:  # it travels
        return values
    return without_drift(values, slice(0, len(values)))


def _carries_a_limb(posing: Posing, bones: Bones, bone: int) -> bool:
    roles = ANIMAL_NEEDED if is_animal(bones) else LIMB_ROLES
    return any(posing.armature.is_carried(bones[role], bone) for role in roles)


def _other_posed_bones(target: bpy.types.Object, posing: Posing, bones: Bones) -> list[int]:
    """Bones of the body that are out of their rest pose, and so need a key. The face and hands stay as they are."""
    ends = [bones[role] for role in ("Head", "LeftHand", "RightHand") if role in bones]
    posed = [
        index
        for index, bone in enumerate(target.pose.bones)
        if not bone.matrix_basis.is_identity and not bone.name.startswith(MACHINERY)
    ]
    return [index for index in posed if not any(posing.armature.is_carried(index, end) for end in ends)]
