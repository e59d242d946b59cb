"""What the command line runs in a worker that has the bpy module."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import bpy

from ..core.base.errors import FootfallError
from ..core.base.worker import report_refusal, report_remark
from ..core.formats.export_options import ExportOptions
from ..core.formats.takefile import read_take
from ..core.model.take import Take
from . import api
from .api.exporting import write_through
from .api.retargeting import check_mapping
from .api.staging import stage_takes
from .blender.actions import add_strip, needed_action
from .blender.open_files import open_character, open_file
from .blender.timing import plan_timing
from .scene.records import recorded_timing


def main(arguments: list[str]) -> int:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    try:
        _JOBS[arguments[0]](**json.loads(arguments[1]))
    except FootfallError as error:
        return report_refusal(error)
    return 0


def _write(takes: list[str], outputs: list[str], recipe: dict) -> None:
    plan = ExportOptions(retargeting=api.Retargeting(**recipe.pop("retargeting")), **recipe)
    character = open_character(Path(plan.rig), plan.armature) if plan.rig else None
    mapping = character and check_mapping(character, plan.mapping)
    results = _staged([read_take(Path(path)) for path in takes], plan.as_clips)
    armatures, clips = [result.armature for result in results], []
    player = character or (armatures[0] if plan.as_clips else None)
    for armature in armatures:
        if plan.loop:
            report_remark(api.make_loop(armature, plan.loop == "in_place").describe())
        if player and player != armature:
            options = replace(plan.retargeting, as_strip=False)
            api.retarget(armature, player, options, mapping)
        if plan.reduce:
            report_remark(api.reduce_action(player or armature, plan.reduce).describe())
        clips.append(needed_action(player or armature))
        if (namesake := bpy.data.actions.get(armature.name)) not in (None, *clips):
            namesake.name += " as captured"
        clips[-1].name = armature.name
    if player and (len(clips) > 1 or plan.retargeting.as_strip):
        _lay_out(player, clips)

    scene, count = bpy.context.scene, results[0].take.clip.frame_count
    spans_the_clip = not (plan.loop or plan.trimmed or plan.retargeting.start is not None or len(clips) > 1 and player)
    timing = recorded_timing(armatures[0], results[0].take)
    frames = (timing.start, round(timing.start + timing.step * (count - 1))) if spans_the_clip else None
    if not character and (plan.loop or plan.trimmed):
        scene.frame_start, scene.frame_end = map(round, clips[0].frame_range)
    for path in map(Path, outputs):
        if path.suffix.lower() == ".blend":
            write_through(partial(_save, through_the_camera=not plan.loop), path)
        else:
            camera = results[0].camera if plan.with_camera and path.suffix.lower() != ".bvh" else None
            api.export([player] if player else armatures, path, camera, bool(player and len(clips) > 1), frames)


def _staged(takes: list[Take], apart: bool) -> list[api.Result]:
    scene, results = bpy.context.scene, []
    for group in [[take] for take in takes] if apart else [takes]:
        result = stage_takes(scene, group, plan_timing(scene, group[0].motion.fps, None, None), None)
        results += [result, *result.others]
    return results


def _lay_out(armature: bpy.types.Object, clips: list[bpy.types.Action]) -> None:
    """On an NLA track each, with the first on top."""
    armature.animation_data.action = None
    for action in reversed(clips):
        add_strip(armature, action)


def _save(path: str, through_the_camera: bool) -> None:
    for area in (area for screen in bpy.data.screens for area in screen.areas if through_the_camera):
        if area.type == "VIEW_3D":
            area.spaces[0].region_3d.view_perspective = "CAMERA"
    bpy.ops.wm.save_as_mainfile(filepath=path, compress=True, relative_remap=False, copy=True)


def _mapping(rig: str, armature: str, output: str) -> None:
    mapping = api.propose_mapping(open_character(Path(rig), armature))
    api.write_mapping(mapping, Path(output))
    report_remark(f"{output}: {len(mapping.bones)} bones of a {mapping.kind} rig")
    if mapping.doubts:
        report_remark(f"check these, which are in doubt or missing: {', '.join(mapping.doubts)}")


def _check(rig: str, armature: str, mapping: str | None) -> None:
    check_mapping(open_character(Path(rig), armature), mapping)


def _learn(blend: str, source: str, output: str) -> None:
    open_file(Path(blend))
    rigs = [ob for ob in bpy.context.scene.objects if ob.type == "ARMATURE" and ob.animation_data]
    found = [block for block in (*rigs, *bpy.data.movieclips) if block.name == source] if source else rigs
    found = found or [clip for clip in bpy.data.movieclips if clip.tracking.tracks and not source]
    if len(found) != 1:
        names = ", ".join(block.name for block in (*rigs, *bpy.data.movieclips)) or "it has none"
        raise FootfallError(f"{blend}: name one animated armature or tracked movie clip with --source ({names})")
    api.learn_gait(found[0], output)


_JOBS: dict[str, Callable[..., None]] = {"write": _write, "mapping": _mapping, "check": _check, "learn": _learn}
