"""Takes and cameras, to and from their files."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import bpy

from ...core.footage import open_clip
from ...core.formats.camera_json import read_camera, write_camera
from ...core.formats.given_cameras import read_camera_of
from ...core.formats.outputs import write_output
from ...core.formats.takefile import read_take
from ...core.model.turned_cameras import unturned_camera
from ...core.pipeline.reconstruct import reconstruct
from ..blender.cameras import frame_aspect, new_camera_object, read_camera_object, write_camera_object
from ..blender.paths import full_path
from ..blender.steps import Blocking, in_thread, start_changing, writing
from ..blender.timing import Timing, plan_timing, scene_fps
from ..scene.record_summary import is_capture
from ..scene.records import Record, stored_take
from ..scene.saving import watch_files
from .staging import Result, stage_takes


@Blocking
async def import_take(filepath: Path | str) -> Result:
    scene = bpy.context.scene
    take = await in_thread("Reading the take", read_take, full_path(filepath))
    watch_files()  # also for a script that has not registered the add-on
    return await stage_takes(scene, [take], plan_timing(scene, take.motion.fps, None, take.clip.path), None)


@Blocking
async def export_take(armature: bpy.types.Object, filepath: Path | str) -> None:
    """Write the take as it was solved, without any later edits to its keys, in the format that the ending picks."""
    take = await stored_take.steps(armature)
    inputs = [Path(bpy.data.filepath)] if bpy.data.filepath else []
    await writing(inputs, partial(write_output, take, full_path(filepath), reconstruct))


@Blocking
async def import_camera(filepath: Path | str, footage: Path | str = "") -> bpy.types.Object:
    """Add a camera from JSON. With `footage`, it is checked against it and keyed in time with a capture of it.

    Of a calibration in TOML, it adds the camera that filmed `footage`.
    """
    scene = bpy.context.scene
    path = full_path(filepath)
    fps = scene_fps(scene)
    if footage:
        clip = await in_thread("Opening the footage", open_clip, full_path(footage), fps)
        as_written = await in_thread("Reading the camera", read_camera_of, path, clip)
        camera = as_written.fitted_to(clip, path)
        fps = clip.fps
    else:
        camera = await in_thread("Reading the camera", read_camera, path)
    await start_changing()
    timing = plan_timing(scene, fps, None, None)
    if timing.adopts:
        scene.render.resolution_x = camera.width
        scene.render.resolution_y = camera.height
    ob = new_camera_object(path.name.partition(".")[0], scene.collection)
    write_camera_object(ob, camera, replace(timing, start=scene.frame_start), frame_aspect(scene))
    return ob


@Blocking
async def export_camera(camera: bpy.types.Object, filepath: Path | str, footage: Path | str = "") -> None:
    """Write a camera as JSON: for `footage` as a capture would use it, else for the scene's resolution and range."""
    scene = bpy.context.scene
    path = full_path(filepath)
    if not footage:
        size = scene.render.resolution_x, scene.render.resolution_y
        timing = Timing(scene.frame_start, step=1, adopts=False)
        sampled = await read_camera_object(scene, camera, size, scene.frame_end + 1 - scene.frame_start, timing)
        await writing([], partial(write_camera, sampled, path))
        return
    clip = await in_thread("Opening the footage", open_clip, full_path(footage), scene_fps(scene))
    clip = clip.rotated(await _rotation_seen_through(camera, clip.path))
    timing = plan_timing(scene, clip.fps, camera, clip.path)
    turned = await read_camera_object(scene, camera, (clip.width, clip.height), clip.frame_count, timing)
    await writing([clip.path], partial(write_camera, unturned_camera(turned, clip), path))


async def _rotation_seen_through(camera: bpy.types.Object, footage: Path) -> int:
    """The degrees by which a capture of the footage with this camera has turned it."""
    records = [Record(ob) for ob in bpy.context.scene.objects if is_capture(ob)]
    clips = [(await record.read_take()).clip for record in records if record.camera == camera]
    return next((clip.rotate for clip in clips if clip.path.resolve() == footage.resolve()), 0)
