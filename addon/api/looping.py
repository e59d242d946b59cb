"""Looping and mirroring a capture. Each gives it a new action and keeps the old, and is done again after a solve."""

import logging
from dataclasses import replace

import bpy

from ...core.base.errors import FootfallError
from ...core.editing.loops.closing import Loop
from ...core.editing.options import Edits, Looping
from ...core.model.take import Take
from ..blender.actions import assign, is_edited, needed_action, set_action_aside
from ..blender.keys import Keys
from ..blender.steps import Blocking, start_changing
from ..blender.timing import show_frame
from ..scene.armature import key_face_properties, key_motion
from ..scene.edits import SPEED, ancestry, edits_of, remember_edits
from ..scene.records import check_editable, stored_take
from .playing import Played, edited, played_action

logger = logging.getLogger(__name__)


@Blocking
async def make_loop(
    armature: bpy.types.Object,
    in_place: bool = True,
    average: bool = True,
    *,
    frames: tuple[int, int] | None = None,
    symmetric: bool = False,
    idle: bool = False,
) -> Loop:
    """The loop starts on the scene's first frame, and repeats by Cycles modifiers.

    `frames` are the first and last of the scene to make it from. With `idle`, no cycle is looked for.
    """
    take = await stored_take.steps(armature)
    chosen = (int(frames[0]), int(frames[1])) if frames else None
    options = Looping(in_place, average, chosen, symmetric, idle)
    base = await _base(armature)
    if (old_loop := edits_of(base).loop) and chosen not in (None, old_loop.frames):
        base = await _base(armature, loops=False)  # the frames are the take's, and a changed loop has others
    played = await played_action(armature, take, base)
    unlooped = replace(played, edits=replace(played.edits, loop=None))  # so that a changed loop is closed again
    looped = await edited(unlooped, replace(edits_of(needed_action(armature)), loop=options), armature.name)
    await _key(armature, looped, base)
    assert looped.loop
    return looped.loop


@Blocking
async def mirror(armature: bpy.types.Object) -> bpy.types.Action:
    """Exchange left and right, or change them back. It starts on the same spot, and faces the same way."""
    take = await stored_take.steps(armature)
    base = await _base(armature)
    edits = edits_of(needed_action(armature))
    edits = replace(edits, mirrored=not edits.mirrored)
    if edits == edits_of(base):
        await _play(armature, base)
    else:
        await _key_edited(armature, take, base, edits)
    return needed_action(armature)


@Blocking
async def play_as_captured(armature: bpy.types.Object) -> bpy.types.Action:
    """Go back from a loop or a mirror image, which stays in the file, to the action that it was made from."""
    check_editable(armature)
    original = ancestry(needed_action(armature))[-1]
    if edits_of(original):
        raise FootfallError(f"{armature.name}: the action that {original.name} was made from is gone; solve it again")
    await _play(armature, original)
    return original


async def drop_edits(armature: bpy.types.Object, old: bpy.types.Action, keep_old: bool) -> list[str]:
    """The capture plays its own action in place of `old`, for a new solve to replace. Gives what the user should know.

    With `keep_old`, the loop or mirror image stays in the file even if the user has not changed it.
    """
    *made, original = ancestry(old)
    set_action_aside(armature)
    assign(armature.animation_data, original)
    remarks = []
    for action in made:
        if await is_edited(action):
            remarks.append(f"your changes to the keys are kept in the action {action.name}")
        elif not keep_old and action.users == 1:  # its fake user
            bpy.data.actions.remove(action)
    return remarks


async def edit_again(armature: bpy.types.Object, take: Take, edits: Edits) -> list[str]:
    """After `drop_edits` and a new solve. Gives what the user should know."""
    base = needed_action(armature)
    try:
        await _key_edited(armature, take, base, edits)
    except FootfallError as error:
        logger.info("%s could not be edited again", armature.name, exc_info=True)
        return [f"the loop was not made again: {error}"]
    return []


async def _base(armature: bpy.types.Object, loops: bool = True) -> bpy.types.Action:
    """What to make a new edit from: the latest action whose keys the user has changed, or else the capture's own."""
    check_editable(armature)
    actions = ancestry(needed_action(armature))
    for action in actions[:-1]:
        if (loops or not edits_of(action).loop) and await is_edited(action):
            return action
    return actions[-1]


async def _key_edited(armature: bpy.types.Object, take: Take, base: bpy.types.Action, edits: Edits) -> None:
    played = await played_action(armature, take, base)
    played = await edited(played, edits, armature.name)
    await _key(armature, played, base)


async def _key(armature: bpy.types.Object, played: Played, base: bpy.types.Action) -> None:
    await start_changing()
    keys = Keys(armature, played.name, cyclic=played.is_loop)
    await key_motion(armature, played.motion, played.frames, keys)
    if played.face:
        await key_face_properties(armature, played.face, played.frames, keys)
    if played.speed is not None:
        keys.action[SPEED] = played.speed
    remember_edits(keys.action, played.edits, base)
    keys.play()
    await show_frame()


async def _play(armature: bpy.types.Object, action: bpy.types.Action) -> None:
    await start_changing()
    set_action_aside(armature)
    assign(armature.animation_data, action)
    await show_frame()
