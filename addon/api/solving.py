"""Solving a capture again: with other settings, or around corrections. Neither needs the footage."""

from dataclasses import replace

import bpy

from ...core.base.errors import FootfallError
from ...core.model.corrections import Correction, Corrections
from ...core.model.take import Take
from ...core.pipeline import correct as correcting
from ...core.pipeline.reconstruct import reconstruct
from ...core.settings import Settings
from ..blender.timing import plan_timing
from ..scene.markers import dragged_markers
from ..scene.records import Record, check_editable, recorded_camera, stored_take
from .staging import Result, rekey_take, restage_take


def solve_again(armature: bpy.types.Object, settings: Settings, performer: bpy.types.Object | None = None) -> Result:
    """Solve an armature's take with other settings. It gets a new action; the old one stays in the file."""
    scene = bpy.context.scene
    record = Record(armature)
    if not armature.visible_get() or armature.library:
        raise FootfallError(f"{armature.name}: it must be visible and editable to be solved again")
    old = record.read_take()
    observations = replace(old.observations, corrections=_with_new(armature, old, ()))
    skeleton = stored_take(performer).motion.skeleton if performer else old.performer
    take = reconstruct(observations, settings, skeleton)
    # The armature's own keys count as animation, so the scene keeps the format that the user may have changed since.
    # Only a new true speed lets an otherwise still scene take on a new rate.
    ignored = [armature] if take.motion.fps != old.motion.fps else []
    timing = plan_timing(scene, take.motion.fps, recorded_camera(scene, armature), None, ignored)
    return restage_take(scene, armature, take, replace(timing, start=record.start))


def correct(armature: bpy.types.Object, *corrections: Correction) -> Result:
    """Add these corrections and any markers that have been dragged, and solve the take again around them."""
    take = stored_take(armature)
    return _corrected(armature, take, _with_new(armature, take, corrections))


def remove_corrections(armature: bpy.types.Object, frames: tuple[int, int] | None = None) -> Result:
    """Those that touch these frames of the footage, or all."""
    take = stored_take(armature)
    first, last = frames or (1, take.clip.frame_count)
    return _corrected(armature, take, _with_new(armature, take, ()).outside(first, last))


def footage_frame(armature: bpy.types.Object, scene_frame: int) -> int:
    """The frame of a capture's footage, from 1, that plays on this frame of the scene."""
    timing = Record(armature).timing
    return round((scene_frame - timing.start) / timing.step) + 1


def _with_new(armature: bpy.types.Object, take: Take, corrections: tuple[Correction, ...]) -> Corrections:
    """The take's corrections, with the dragged markers and these."""
    new = *dragged_markers(armature, take), *corrections
    correcting.check_corrections(take, new)
    return take.observations.corrections.plus(*new)


def _corrected(armature: bpy.types.Object, take: Take, corrections: Corrections) -> Result:
    scene = bpy.context.scene
    check_editable(armature)
    if corrections == take.observations.corrections:
        return Result(armature, recorded_camera(scene, armature), take, ["no correction has changed"])
    return rekey_take(scene, armature, correcting.correct(take, corrections))
