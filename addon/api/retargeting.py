"""Keying a character with a capture's motion. The rig itself is never changed."""

import json
import uuid
from dataclasses import asdict
from pathlib import Path

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.editing.retarget import propose
from ...core.editing.retarget.mappings import mapped_bones, read_mapping
from ...core.editing.retarget.options import Retargeting
from ...core.editing.retarget.rigify import MACHINERY
from ...core.editing.retarget.roles import Mapping
from ...core.editing.retarget.transfer import transfer
from ...core.model.armature import Posing
from ...core.model.motion import Motion
from ...core.model.take import Take
from ..blender.actions import active_action, add_strip, assign, is_cyclic, is_edited, needed_action, seal, whole_frames
from ..blender.armatures import read_armature
from ..blender.keys import Keys
from ..blender.paths import full_path
from ..blender.rotations import from_matrices, rotation_channel
from ..blender.timing import scene_fps
from ..scene import RECORD
from ..scene.armature import read_motion
from ..scene.records import check_editable, stored_take

_ORIGIN = "footfall_origin"  # on a character's action: what it was made from, and how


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
    take, options = stored_take(source), options or Retargeting()
    if source == target:
        raise FootfallError(f"{target.name}: choose another armature than the capture as the character")
    mapping, previous = check_mapping(target, mapping), active_action(target)
    action = _keyed(source, take, target, options, mapping)
    if options.as_strip:
        target.animation_data.action = None  # an active action would play over the strip
        for one in filter(None, (previous, action)):
            add_strip(target, one)
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)
    return action


def refresh_characters(source: bpy.types.Object, take: Take) -> list[str]:
    """Retarget again wherever a character plays this capture. Gives what the user should know."""
    remarks = []
    for target in (
        ob for ob in bpy.context.scene.objects if ob.type == "ARMATURE" and ob.animation_data and not ob.library
    ):
        players = [
            target.animation_data,
            *(strip for track in target.animation_data.nla_tracks for strip in track.strips),
        ]
        for old in {player.action for player in players if player.action and _ORIGIN in player.action}:
            origin = json.loads(old[_ORIGIN])
            if origin["source"] != source[RECORD].get("id"):
                continue
            if is_edited(old):
                remarks.append(
                    f"{target.name} does not follow, as you changed the keys of {old.name}; retarget it again"
                )
                continue
            active, name, kept = (
                active_action(target),
                old.name,
                {one: one.use_fake_user for one in (old, active_action(target)) if one},
            )
            try:
                new = _keyed(source, take, target, Retargeting(**origin["options"]), Mapping(origin["bones"]))
            except FootfallError as error:
                remarks.append(f"a character does not follow: {error}")
                continue
            for player in players[1:]:
                if player.action == old:
                    assign(player, new)
            assign(target.animation_data, new if active == old else active)
            for action, fake_user in kept.items():
                action.use_fake_user = fake_user
            if not old.users:
                bpy.data.actions.remove(old)
                new.name = name
    return remarks


def played_motion(source: bpy.types.Object, take: Take, laps: int = 1) -> tuple[Motion, np.ndarray]:
    """A capture's active action on the scene's frames, and those. A cycle may get the laps before and after it too."""
    action = needed_action(source)
    frames = whole_frames(action)
    extra = (len(frames) - 1) * (laps // 2)
    around = np.arange(frames[0] - extra, frames[-1] + extra + 1)
    return read_motion(source, take.whole_motion(), action, around, scene_fps(bpy.context.scene)), frames


def _checked(target: bpy.types.Object) -> bpy.types.Object:
    if target is None or target.type != "ARMATURE" or not target.data.bones:
        raise FootfallError(f"{target.name if target else 'the character'}: not an armature with bones")
    if target.mode == "EDIT":
        raise FootfallError(f"{target.name}: leave Edit Mode first")
    check_editable(target)
    return target


def _keyed(
    source: bpy.types.Object, take: Take, target: bpy.types.Object, options: Retargeting, mapping: Mapping
) -> bpy.types.Action:
    played = needed_action(source)
    cyclic = is_cyclic(played)
    (motion, frames), rig = played_motion(source, take, 7 if cyclic else 1), read_armature(target)
    first, bones = (len(motion.root) - len(frames)) // 2, mapped_bones(mapping, rig, target.name)
    if (old := active_action(target)) and _ORIGIN in old and (home := json.loads(old[_ORIGIN])["home"]):
        target.location = home  # that action has carried the object away
        rig = read_armature(target)
    posing, path = transfer(motion, np.array(source.matrix_world), take.floor, rig, bones, options, first)
    own, frames = (
        slice(first, first + len(frames)),
        frames if options.start is None else frames - frames[0] + options.start,
    )

    keys, home = Keys(target, played.name + f" on {target.name}", cyclic), list(target.location)
    for index in sorted({*posing.rotations, *posing.positions, *_in_the_way(target, posing, bones)}):
        bone, (rotations, locations) = target.pose.bones[index], (values[own] for values in posing.own_channels(index))
        keys.add(rotation_channel(bone)[0], frames, from_matrices(rotations, bone.rotation_mode).round(7), bone.name)
        if index in posing.positions or any(bone.location):
            keys.add(bone.path_from_id("location"), frames, locations * (index in posing.positions), bone.name)
    if path is not None:
        keys.add("location", frames, home + path[own] @ np.array(target.matrix_basis)[:3, :3].T)
    made_from = source[RECORD].get("id") or uuid.uuid4().hex
    source[RECORD]["id"] = made_from
    origin = {
        "source": "" if cyclic else made_from,
        "options": asdict(options),
        "bones": mapping.bones,
        "home": None if path is None else home,
    }
    keys.action[_ORIGIN] = json.dumps(origin)
    seal(keys.action)
    return keys.action


def _in_the_way(target: bpy.types.Object, posing: Posing, bones: dict[str, int]) -> list[int]:
    """Other bones of the body that are posed, and so need a key at rest. The face and hands stay as they are."""
    ends = {bones[role] for role in ("Head", "LeftHand", "RightHand") if role in bones}
    posed = [
        index
        for index, bone in enumerate(target.pose.bones)
        if not bone.matrix_basis.is_identity and not bone.name.startswith(MACHINERY)
    ]
    return [index for index in posed if not any(posing.armature.is_carried(index, end) for end in ends)]
