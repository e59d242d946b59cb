"""Keying a character with a capture's motion. The rig itself is never changed."""

import json
import logging
from dataclasses import asdict
from pathlib import Path

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.editing.retarget import propose
from ...core.editing.retarget.mappings import mapped_bones, read_mapping
from ...core.editing.retarget.options import Retargeting
from ...core.editing.retarget.rigify import MACHINERY
from ...core.editing.retarget.roles import LIMB_ROLES, Bones, Mapping
from ...core.editing.retarget.transfer import Character, transfer
from ...core.model.armature import Posing
from ...core.model.motion import Motion
from ...core.model.take import Take
from ..blender.actions import active_action, add_strip, assign, is_cyclic, is_edited, needed_action, seal, whole_frames
from ..blender.armatures import read_armature
from ..blender.keys import Keys
from ..blender.paths import full_path
from ..blender.rotations import from_matrices, rotation_channel
from ..blender.skins import read_skins
from ..blender.timing import scene_fps
from ..scene.armature import read_motion
from ..scene.records import Record, check_editable, stored_take

logger = logging.getLogger(__name__)

# A custom property of a character's action. It is JSON: the capture's id as "source", the "options", the mapping's
# "bones", and as "home" the object's location from before, if the action moves the object.
_ORIGIN = "footfall_origin"
_LOOP_LAPS = 7  # a loop is retargeted as the middle one of these, so that smoothing leaves its seam closed
_ROTATION_DECIMALS = 7  # so that a bone that does not turn gets one key


def propose_mapping(target: bpy.types.Object) -> Mapping:
    return propose.propose_mapping(read_armature(_checked(target)))


def check_mapping(target: bpy.types.Object, mapping: Mapping | Path | str | None) -> Mapping:
    """The mapping as given, from a file, or proposed. Refuses one that is in doubt or cannot work."""
    if not isinstance(mapping, Mapping):
        mapping = read_mapping(full_path(mapping)) if mapping else propose_mapping(target)
    mapped_bones(mapping, read_armature(_checked(target)), target.name)
    return mapping


def retarget(
    source: bpy.types.Object,
    target: bpy.types.Object,
    options: Retargeting | None = None,
    mapping: Mapping | Path | str | None = None,
) -> bpy.types.Action:
    """Key the character `target` with the active action of the capture `source`. Its previous action is kept."""
    take = stored_take(source)
    options = options or Retargeting()
    if source == target:
        raise FootfallError(f"{target.name}: choose another armature than the capture as the character")
    mapping = check_mapping(target, mapping)
    previous = active_action(target)
    action = _key_character(source, take, target, options, mapping)
    if options.as_strip:
        target.animation_data.action = None  # an active action would play over the strip
        if previous:
            add_strip(target, previous)
        add_strip(target, action)
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)
    return action


def refresh_characters(source: bpy.types.Object, take: Take) -> list[str]:
    """Retarget again wherever a character plays this capture. Gives what the user should know."""
    source_id = Record(source).id
    if not source_id:  # it was never retargeted
        return []
    remarks = []
    for target in bpy.context.scene.objects:
        if target.type != "ARMATURE" or not target.animation_data or target.library:
            continue
        players: list[bpy.types.AnimData | bpy.types.NlaStrip] = [target.animation_data, *_strips(target)]
        for action in {player.action for player in players}:
            if _origin(action).get("source") != source_id:
                continue
            if is_edited(action):
                remarks.append(
                    f"{target.name} does not follow, as you changed the keys of {action.name}; retarget it again"
                )
                continue
            try:
                _replace_action(source, take, target, action)
            except FootfallError as error:
                logger.info("%s could not be retargeted again", target.name, exc_info=True)
                remarks.append(f"a character does not follow: {error}")
    return remarks


def played_motion(source: bpy.types.Object, take: Take, laps: int = 1) -> tuple[Motion, np.ndarray]:
    """A capture's active action, and its scene frames (frames,). A cycle may get laps before and after it too."""
    action = needed_action(source)
    frames = whole_frames(action)
    margin = (len(frames) - 1) * (laps // 2)
    all_frames = np.arange(frames[0] - margin, frames[-1] + margin + 1)
    return read_motion(source, take.whole_motion(), action, all_frames, scene_fps(bpy.context.scene)), frames


def _checked(target: bpy.types.Object) -> bpy.types.Object:
    if target is None or target.type != "ARMATURE" or not target.data.bones:
        raise FootfallError(f"{target.name if target else 'the character'}: not an armature with bones")
    if target.mode == "EDIT":
        raise FootfallError(f"{target.name}: leave Edit Mode first")
    check_editable(target)
    return target


def _origin(action: bpy.types.Action | None) -> dict:
    """Empty for an action that no retarget made."""
    return json.loads(action.get(_ORIGIN, "{}")) if action else {}


def _strips(target: bpy.types.Object) -> list[bpy.types.NlaStrip]:
    return [strip for track in target.animation_data.nla_tracks for strip in track.strips]


def _replace_action(source: bpy.types.Object, take: Take, target: bpy.types.Object, old: bpy.types.Action) -> None:
    """Make one of a character's actions again, and play the new one wherever the old one played."""
    origin = _origin(old)
    active = active_action(target)
    fake_users = {action: action.use_fake_user for action in (old, active) if action}
    new = _key_character(source, take, target, Retargeting(**origin["options"]), Mapping(origin["bones"]))
    for strip in _strips(target):
        if strip.action == old:
            assign(strip, new)
    assign(target.animation_data, new if active == old else active)
    for action, fake_user in fake_users.items():
        action.use_fake_user = fake_user
    if not old.users:
        name = old.name
        bpy.data.actions.remove(old)
        new.name = name


def _key_character(
    source: bpy.types.Object, take: Take, target: bpy.types.Object, options: Retargeting, mapping: Mapping
) -> bpy.types.Action:
    played = needed_action(source)
    cyclic = is_cyclic(played)
    motion, frames = played_motion(source, take, _LOOP_LAPS if cyclic else 1)
    first = (len(motion.root) - len(frames)) // 2
    keyed = slice(first, first + len(frames))
    if options.start is not None:
        frames = frames - frames[0] + options.start

    armature = read_armature(target)
    bones = mapped_bones(mapping, armature, target.name)
    if home := _origin(active_action(target)).get("home"):
        target.location = home  # that action has carried the object away
        armature = read_armature(target)
    home = list(target.location[:])
    character = Character(armature, bones, read_skins(target))
    posing, path = transfer(motion, np.array(source.matrix_world), take.floor, character, options, first)

    keys = Keys(target, f"{played.name} on {target.name}", cyclic)
    limb_carriers = {
        index
        for index in range(len(armature.names))
        if any(armature.is_carried(bones[role], index) for role in LIMB_ROLES)
    }
    for index in sorted({*posing.rotations, *posing.positions, *_other_posed_bones(target, posing, bones)}):
        bone = target.pose.bones[index]
        rotations, locations = (values[keyed] for values in posing.own_channels(index))
        path_of_rotation, _ = rotation_channel(bone)
        keys.add(
            path_of_rotation, frames, from_matrices(rotations, bone.rotation_mode).round(_ROTATION_DECIMALS), bone.name
        )
        if index in posing.positions:
            keys.add(bone.path_from_id("location"), frames, locations, bone.name)
        elif any(bone.location[:]):
            keys.add(bone.path_from_id("location"), frames, np.zeros_like(locations), bone.name)
        if index in limb_carriers and not np.allclose(bone.scale[:], 1):  # the soles were placed by the lengths at rest
            keys.add(bone.path_from_id("scale"), frames, np.ones_like(locations), bone.name)
    if path is not None:
        keys.add("location", frames, home + path[keyed] @ np.array(target.matrix_basis)[:3, :3].T)
    origin = {
        "source": "" if cyclic else Record(source).needed_id(),  # a loop does not follow a new solve
        "options": asdict(options),
        "bones": mapping.bones,
        "home": None if path is None else home,
    }
    keys.action[_ORIGIN] = json.dumps(origin)
    seal(keys.action)
    return keys.action


def _other_posed_bones(target: bpy.types.Object, posing: Posing, bones: Bones) -> list[int]:
    """Bones of the body that are out of their rest pose, and so need a key. The face and hands stay as they are."""
    ends = [bones[role] for role in ("Head", "LeftHand", "RightHand") if role in bones]
    posed = [
        index
        for index, bone in enumerate(target.pose.bones)
        if not bone.matrix_basis.is_identity and not bone.name.startswith(MACHINERY)
    ]
    return [index for index in posed if not any(posing.armature.is_carried(index, end) for end in ends)]
