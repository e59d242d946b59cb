"""Takes, cameras and mappings, to and from their files."""

from dataclasses import replace
from pathlib import Path

import bpy

from ...core.editing.retarget import mappings
from ...core.editing.retarget.roles import Mapping
from ...core.footage import open_clip
from ...core.formats.camera_json import read_camera, write_camera
from ...core.formats.outputs import write_output
from ...core.formats.takefile import read_take
from ..blender.cameras import frame_aspect, new_camera_object, read_camera_object, write_camera_object
from ..blender.paths import full_path
from ..blender.timing import Timing, plan_timing, scene_fps
from ..scene.records import stored_take
from .staging import Result, stage_takes


def import_take(filepath: Path | str) -> Result:
    take, scene = read_take(full_path(filepath)), bpy.context.scene
    return stage_takes(scene, [take], plan_timing(scene, take.motion.fps, None, take.clip.path), None)


def export_take(armature: bpy.types.Object, filepath: Path | str) -> None:
    """Write the take as it was solved, without any later edits to its keys."""
    write_output(stored_take(armature), full_path(filepath))


def import_camera(filepath: Path | str, footage: Path | str = "") -> bpy.types.Object:
    """Add a camera from JSON. With `footage`, it is checked against it and keyed in time with a capture of it."""
    path, scene = full_path(filepath), bpy.context.scene
    camera, fps = read_camera(path), scene_fps(scene)
    if footage:
        clip = open_clip(full_path(footage), scene_fps(scene))
        camera, fps = camera.fitted_to(clip, path), clip.fps
    timing = plan_timing(scene, fps, None, None)
    if timing.adopts:
        scene.render.resolution_x, scene.render.resolution_y = camera.width, camera.height
    ob = new_camera_object(path.name.partition(".")[0], scene.collection)
    write_camera_object(ob, camera, replace(timing, start=scene.frame_start), frame_aspect(scene))
    return ob


def export_camera(camera: bpy.types.Object, filepath: Path | str, footage: Path | str = "") -> None:
    """Write a camera as JSON: for `footage` as a capture would use it, else for the scene's resolution and range."""
    scene = bpy.context.scene
    if footage:
        clip = open_clip(full_path(footage), scene_fps(scene))
        size, count, timing = (
            (clip.width, clip.height),
            clip.frame_count,
            plan_timing(scene, clip.fps, camera, clip.path),
        )
    else:
        size, count = (scene.render.resolution_x, scene.render.resolution_y), scene.frame_end + 1 - scene.frame_start
        timing = Timing(scene.frame_start, 1, adopts=False)
    write_camera(read_camera_object(scene, camera, size, count, timing), full_path(filepath))


def read_mapping(filepath: Path | str) -> Mapping:
    return mappings.read_mapping(full_path(filepath))


def write_mapping(mapping: Mapping, filepath: Path | str) -> None:
    mappings.write_mapping(mapping, full_path(filepath))
