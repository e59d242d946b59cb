"""Takes, cameras and mappings, to and from their files."""

from dataclasses import replace
from pathlib import Path

import bpy

from ...core.base.files import backup_of, check_writable, protecting, replacing
from ...core.editing.retarget import mappings
from ...core.editing.retarget.roles import Mapping
from ...core.footage import open_clip
from ...core.formats.camera_json import read_camera, write_camera
from ...core.formats.outputs import write_output
from ...core.formats.takefile import read_take
from ...core.pipeline.reconstruct import reconstruct
from ..blender.cameras import frame_aspect, new_camera_object, read_camera_object, write_camera_object
from ..blender.paths import full_path
from ..blender.timing import Timing, plan_timing, scene_fps
from ..scene.records import stored_take
from ..scene.saving import watch_files
from .staging import Result, stage_takes


def import_take(filepath: Path | str) -> Result:
    scene = bpy.context.scene
    take = read_take(full_path(filepath))
    watch_files()  # also for a script that has not registered the add-on
    return stage_takes(scene, [take], plan_timing(scene, take.motion.fps, None, take.clip.path), None)


def export_take(armature: bpy.types.Object, filepath: Path | str) -> None:
    """Write the take as it was solved, without any later edits to its keys, in the format that the ending picks."""
    write_output(stored_take(armature), full_path(filepath), reconstruct)


def import_camera(filepath: Path | str, footage: Path | str = "") -> bpy.types.Object:
    """Add a camera from JSON. With `footage`, it is checked against it and keyed in time with a capture of it."""
    scene = bpy.context.scene
    path = full_path(filepath)
    camera = read_camera(path)
    fps = scene_fps(scene)
    if footage:
        clip = open_clip(full_path(footage), fps)
        camera = camera.fitted_to(clip, path)
        fps = clip.fps
    timing = plan_timing(scene, fps, None, None)
    if timing.adopts:
        scene.render.resolution_x = camera.width
        scene.render.resolution_y = camera.height
    ob = new_camera_object(path.name.partition(".")[0], scene.collection)
    write_camera_object(ob, camera, replace(timing, start=scene.frame_start), frame_aspect(scene))
    return ob


def export_camera(camera: bpy.types.Object, filepath: Path | str, footage: Path | str = "") -> None:
    """Write a camera as JSON: for `footage` as a capture would use it, else for the scene's resolution and range."""
    scene = bpy.context.scene
    if footage:
        clip = open_clip(full_path(footage), scene_fps(scene))
        size = clip.width, clip.height
        frame_count = clip.frame_count
        timing = plan_timing(scene, clip.fps, camera, clip.path)
    else:
        size = scene.render.resolution_x, scene.render.resolution_y
        frame_count = scene.frame_end + 1 - scene.frame_start
        timing = Timing(scene.frame_start, step=1, adopts=False)
    with protecting([full_path(footage)] if footage else []):
        write_camera(read_camera_object(scene, camera, size, frame_count, timing), full_path(filepath))


def read_mapping(filepath: Path | str) -> Mapping:
    return mappings.read_mapping(full_path(filepath))


def write_mapping(mapping: Mapping, filepath: Path | str) -> Path | None:
    """Another mapping that is there may have been corrected by hand. Returns where it is kept."""
    path = full_path(filepath)
    check_writable(path)
    with replacing(path, backup=True) as scratch:
        mappings.write_mapping(mapping, scratch)
        differs = path.exists() and path.read_bytes() != scratch.read_bytes()
    return backup_of(path) if differs else None
