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
from ..scene import RECORD
from ..scene.markers import dragged_markers
from ..scene.records import check_editable, recorded_camera, recorded_timing, stored_take
from .staging import Result, rekey_take, restage_take


def solve_again(armature: bpy.types.Object, settings: Settings, performer: bpy.types.Object | None = None) -> Result:
    """Solve an armature's take with other settings. It gets a new action; the old one stays in the file."""
    old, scene = stored_take(armature), bpy.context.scene
    if not armature.visible_get() or armature.library:
        raise FootfallError(f"{armature.name}: it must be visible and editable to be solved again")
    seen = replace(old.observations, corrections=_with_new(armature, old, ()))
    take = reconstruct(seen, settings, stored_take(performer).motion.skeleton if performer else old.performer)
    # The scene's format is the user's by now. The armature counts as animation, unless the true speed has changed.
    own = [armature] if take.motion.fps != old.motion.fps else []
    timing = plan_timing(scene, take.motion.fps, recorded_camera(scene, armature), None, own)
    return restage_take(scene, armature, take, replace(timing, start=armature[RECORD]["start"]))


def correct(armature: bpy.types.Object, *corrections: Correction) -> Result:
    """Add these corrections and any markers that have been dragged, and solve the take again around them."""
    take = stored_take(armature)
    return _corrected(armature, take, _with_new(armature, take, corrections))


def remove_corrections(armature: bpy.types.Object, frames: tuple[int, int] | None = None) -> Result:
    """Those that touch these frames of the footage, or all."""
    take = stored_take(armature)
    return _corrected(armature, take, _with_new(armature, take, ()).outside(*frames or (1, take.clip.frame_count)))


def _with_new(armature: bpy.types.Object, take: Take, corrections: tuple[Correction, ...]) -> Corrections:
    new = *dragged_markers(armature, take), *corrections
    correcting.check_corrections(take, new)
    return take.observations.corrections.plus(*new)


def _corrected(armature: bpy.types.Object, take: Take, corrections: Corrections) -> Result:
    check_editable(armature)
    if corrections == take.observations.corrections:
        return Result(armature, recorded_camera(bpy.context.scene, armature), take, ["no correction has changed"])
    return rekey_take(
        bpy.context.scene,
        armature,
        correcting.correct(take, corrections),
        recorded_timing(armature, take),
        keep_old=False,
    )
