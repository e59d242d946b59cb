"""Solving a capture again: with other settings, or around corrections. Neither needs the footage."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import bpy

from ...core.base.errors import FootfallError
from ...core.model.corrections import Correction, Corrections
from ...core.model.take import Take
from ...core.pipeline.corrections import correct as correcting
from ...core.pipeline.corrections.apply_edits import unmet_goals
from ...core.pipeline.corrections.checks import check_corrections
from ...core.pipeline.corrections.solve_again import solved_again
from ...core.settings import Settings
from ..blender.steps import Blocking, in_thread
from ..blender.timing import plan_timing
from ..scene.holders import following_holders, forget_unused_holders
from ..scene.markers import dragged_markers
from ..scene.records import Record, check_editable, recorded_camera, stored_take
from .staging import Result, rekey_take, restage_take


@Blocking
async def solve_again(
    armature: bpy.types.Object, settings: Settings, performer: bpy.types.Object | None = None
) -> Result:
    """Solve an armature's take with other settings. It gets a new action; the old one stays in the file."""
    scene = bpy.context.scene
    record = Record(armature)
    if not armature.visible_get() or armature.library:
        raise FootfallError(f"{armature.name}: it must be visible and editable to be solved again")
    old = await record.read_take()
    old = replace(old, observations=replace(old.observations, corrections=await _with_new(armature, old, ())))
    skeleton = (await stored_take.steps(performer)).motion.skeleton if performer else old.performer
    take = await in_thread("Solving", solved_again, old, settings, skeleton)
    # The armature's own keys count as animation, so the scene keeps the format that the user may have changed since.
    # Only a new true speed lets an otherwise still scene take on a new rate.
    ignored = [armature] if take.motion.fps != old.motion.fps else []
    timing = plan_timing(scene, take.motion.fps, recorded_camera(scene, armature), None, ignored)
    result = await restage_take(scene, armature, take, replace(timing, start=record.start))
    return await _back_on_holders(result)


@Blocking
async def correct(armature: bpy.types.Object, *corrections: Correction) -> Result:
    """Add these corrections and any markers that have been dragged, and solve the take again around them.

    Without corrections, it also takes hands and feet to where the objects that hold them now are.
    """
    take = await stored_take.steps(armature)
    if corrections:
        return await add_corrections(armature, take, corrections)
    own = await _with_new(armature, take, ())
    followed = await following_holders(armature, own)
    check_corrections(take, set(followed.holds) - set(own.holds))
    return await _corrected(armature, take, followed)


async def add_corrections(armature: bpy.types.Object, take: Take, corrections: Sequence[Correction]) -> Result:
    """`take` is the one that the armature holds."""
    all_corrections = await _with_new(armature, take, corrections)
    return await _corrected(armature, take, all_corrections)


@Blocking
async def remove_corrections(
    armature: bpy.types.Object, frames: tuple[int, int] | None = None, only: Collection[Correction] | None = None
) -> Result:
    """Those that touch these frames of the footage, or all. With `only`, no others than those."""
    take = await stored_take.steps(armature)
    first, last = frames or (1, take.clip.frame_count)
    own = await _with_new(armature, take, ())
    spared = own.outside(first, last).all
    kept = (one for one in own.all if one in spared or (only is not None and one not in only))
    return await _corrected(armature, take, Corrections.of(kept))


def footage_frame(armature: bpy.types.Object, scene_frame: int) -> int:
    """The frame of a capture's footage, from 1, that plays on this frame of the scene."""
    return round(exact_footage_frame(armature, scene_frame) - 1) + 1


def exact_footage_frame(armature: bpy.types.Object, scene_frame: float) -> float:
    """As `footage_frame`, with the fraction that it has if the scene's rate is another than the footage's."""
    timing = Record(armature).timing
    return (scene_frame - timing.start) / timing.step + 1


async def _with_new(armature: bpy.types.Object, take: Take, corrections: Sequence[Correction]) -> Corrections:
    """The take's corrections, with the dragged markers and these."""
    new = *await dragged_markers(armature, take), *corrections
    check_corrections(take, new)
    return take.observations.corrections.plus(*new)


async def _corrected(armature: bpy.types.Object, take: Take, corrections: Corrections) -> Result:
    scene = bpy.context.scene
    check_editable(armature)
    if corrections == take.observations.corrections:
        return Result(armature, recorded_camera(scene, armature), take, ["no correction has changed"])
    corrected = await in_thread("Solving", correcting.correct, take, corrections)
    unmet = await in_thread("Solving", unmet_goals, corrected)
    result = await rekey_take(scene, armature, corrected)
    forget_unused_holders(armature, corrections)
    return replace(result, remarks=unmet + result.remarks)


async def _back_on_holders(result: Result) -> Result:
    """A new solve carries places along with the body, but objects stay. They may ride on the new motion's bones."""
    own = result.take.observations.corrections
    followed = await following_holders(result.armature, own)
    if followed == own:
        return result
    try:
        check_corrections(result.take, set(followed.holds) - set(own.holds))
    except FootfallError as error:
        return replace(result, remarks=[f"a hand or foot has left its object: {error}", *result.remarks])
    again = await _corrected(result.armature, result.take, followed)
    return replace(again, remarks=list(dict.fromkeys(again.remarks + result.remarks)))
