"""Characters that follow the captures which they play, unless the user has changed their keys."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import bpy

from ...core.base.errors import FootfallError
from ...core.editing.retarget.options import Offsets
from ...core.editing.retarget.roles import Mapping
from ...core.model.take import Take
from ..blender.actions import active_action, assign, is_edited, needed_action
from ..blender.shape_actions import has_edited_shapes, play_shapes
from ..blender.steps import Blocking, Steps, start_changing
from ..blender.timing import show_frame
from ..scene.arm_fits import arm_fit_of
from ..scene.characters import Origin, keep_mapping, kept_bones, kept_face, origin_of
from ..scene.record_summary import is_capture
from ..scene.records import Record, stored_take
from .character_keys import key_character
from .mappings import checked_character
from .playing import played_action, played_with

logger = logging.getLogger(__name__)


@Blocking
async def set_offsets(target: bpy.types.Object, offsets: Offsets) -> list[str]:
    """Keep them with the character, and retarget again what it plays. Gives what the user should know."""
    bones = kept_bones(checked_character(target))
    await start_changing()
    keep_mapping(target, bones, offsets, kept_face(target))
    captures = {Record(ob).id: ob for ob in bpy.context.scene.objects if is_capture(ob) and Record(ob).id}
    remarks = []
    for action, origin in _retargeted_actions(target):
        if source := captures.get(origin.source):
            remarks += await _follow(
                source, await stored_take.steps(source), target, action, replace(origin, offsets=offsets)
            )
        else:
            remarks.append(f"{action.name} stays as it is, as what it was made from is gone; retarget it again")
    await show_frame()
    return remarks


async def retarget_again(source: bpy.types.Object) -> list[str]:
    """Characters whose active action is of this capture get what it plays now. Gives what the user should know."""
    source_id = Record(source).id
    remarks = []
    for target in _armatures():
        action = active_action(target)
        origin = origin_of(action)
        if not action or not origin or not source_id or origin.source != source_id:
            continue
        remarks += await _unless_edited(target, action, partial(_play_anew, source, target, origin))
    return remarks


async def refresh_characters(source: bpy.types.Object, take: Take) -> list[str]:
    """Retarget again wherever a character plays this capture. Gives what the user should know."""
    source_id = Record(source).id
    if not source_id:  # it was never retargeted
        return []
    remarks = []
    for target in _armatures():
        for action, origin in _retargeted_actions(target):
            if origin.source == source_id:
                remarks += await _follow(source, take, target, action, origin)
    return remarks


def _armatures() -> list[bpy.types.Object]:
    """Those of the scene that can be keyed."""
    return [ob for ob in bpy.context.scene.objects if ob.type == "ARMATURE" and not ob.library]


def _strips(target: bpy.types.Object) -> list[bpy.types.NlaStrip]:
    return [strip for track in target.animation_data.nla_tracks for strip in track.strips]


def _retargeted_actions(target: bpy.types.Object) -> list[tuple[bpy.types.Action, Origin]]:
    """Those that it plays, from the lowest track up, as a layer depends on what is under it."""
    if not target.animation_data:
        return []
    actions = dict.fromkeys([*(strip.action for strip in _strips(target)), active_action(target)])
    return [(action, origin) for action in actions if action and (origin := origin_of(action))]


async def _follow(
    source: bpy.types.Object, take: Take, target: bpy.types.Object, action: bpy.types.Action, origin: Origin
) -> list[str]:
    """Make one of a character's actions again, unless the user has changed it. Gives what they should know."""
    return await _unless_edited(target, action, partial(_replace_action, source, take, target, action, origin))


async def _unless_edited(
    target: bpy.types.Object, action: bpy.types.Action, make_again: Callable[[], Steps[None]]
) -> list[str]:
    """Gives why a character's action was left as it is, if it was."""
    if await is_edited(action) or await has_edited_shapes(action):
        return [f"{target.name} does not follow, as you changed the keys of {action.name}; retarget it again"]
    try:
        await make_again()
    except FootfallError as error:
        logger.info("%s could not be retargeted again", target.name, exc_info=True)
        return [f"a character does not follow: {error}"]
    return []


async def _play_anew(source: bpy.types.Object, target: bpy.types.Object, origin: Origin) -> None:
    """Its active action is kept, and it gets one of what the capture plays now."""
    take = await stored_take.steps(source)
    played = await played_action(source, take, needed_action(source))
    await key_character(source, take, played, target, origin.options, _mapping_of(origin))
    play_shapes(target)
    await show_frame()


def _mapping_of(origin: Origin) -> Mapping:
    return Mapping(origin.bones, offsets=origin.offsets, face=origin.face)


async def _replace_action(
    source: bpy.types.Object, take: Take, target: bpy.types.Object, old: bpy.types.Action, origin: Origin
) -> None:
    """The new one plays wherever the old one played."""
    active = active_action(target)
    fake_users = {action: action.use_fake_user for action in (old, active) if action}
    played = await played_with(source, take, origin.edits)
    arm_fit = arm_fit_of(old) if origin == origin_of(old) else None  # other offsets change all frames
    new = await key_character(source, take, played, target, origin.options, _mapping_of(origin), arm_fit)
    for strip in _strips(target):
        if strip.action == old:
            is_whole = (strip.action_frame_start, strip.action_frame_end) == old.frame_range[:]
            assign(strip, new)
            if is_whole:  # a loop may have another length now
                strip.action_frame_end = new.frame_range[1]
    assign(target.animation_data, new if active == old else active)
    for action, fake_user in fake_users.items():
        action.use_fake_user = fake_user
    if not old.users:
        name = old.name
        bpy.data.actions.remove(old)
        new.name = name
    play_shapes(target)
