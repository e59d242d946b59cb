"""A capture under way. The scene is not touched until it is finished, and the worker starts before heavy imports."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy

from ...core.jobs.job import CaptureJob
from ...core.settings import Settings
from ..blender.paths import full_path
from ..blender.timing import plan_timing, scene_fps

if TYPE_CHECKING:
    from .staging import Result


class Capture:
    """It keeps names and no references to Blender's data, which an undo would invalidate while it runs."""

    def __init__(self, job: CaptureJob, camera: str = "", beside: str = "") -> None:
        self.job, self._camera, self._beside = job, camera, beside

    def finish(self) -> "Result":
        """Wait for the worker, and add its takes to the current scene."""
        from ..scene.records import recorded_camera, recorded_timing
        from .staging import stage_takes

        takes, scene = self.job.result(), bpy.context.scene
        if beside := scene.objects.get(self._beside):
            return stage_takes(scene, takes, recorded_timing(beside, takes[0]), recorded_camera(scene, beside), beside)
        camera = scene.objects.get(self._camera)  # if it has gone meanwhile, the take brings a copy
        return stage_takes(scene, takes, plan_timing(scene, takes[0].motion.fps, camera, takes[0].clip.path), camera)


def capture(
    filepath: Path | str, camera: bpy.types.Object | None = None, settings: Settings | None = None, **options: Any
) -> "Result":
    """Capture people in footage. The options are those of `start_capture`."""
    return start_capture(filepath, camera, settings, **options).finish()


def start_capture(
    filepath: Path | str,
    camera: bpy.types.Object | None = None,
    settings: Settings | None = None,
    *,
    person: int | str = 1,
    engine: str = "auto",
    gait_model: Path | str = "",
    gallery: Path | str = "",
    frames: tuple[int, int] | None = None,
    performer: bpy.types.Object | None = None,
) -> Capture:
    """`capture` without waiting. End it with its `finish()` or `job.cancel()`.

    `person` is a number, or "all". `performer` is an earlier capture's armature, whose skeleton is used again.
    """
    video, settings, scene, given, earlier = full_path(filepath), settings or Settings(), bpy.context.scene, None, None
    if camera:
        from ...core.footage import open_clip
        from ..blender.cameras import read_camera_object

        clip = open_clip(video, scene_fps(scene))
        timing = plan_timing(scene, clip.fps * settings.slow_motion, camera, video)
        given = read_camera_object(scene, camera, (clip.width, clip.height), clip.frame_count, timing)
    if performer:
        from ..scene.records import stored_take

        earlier = stored_take(performer)
    options = asdict(settings) | {
        "person": str(person),
        "engine": engine,
        "fps": scene_fps(scene),
        "frames": frames and tuple(frames),
    }
    options |= {name: path and full_path(path) for name, path in (("gait_model", gait_model), ("gallery", gallery))}
    return Capture(CaptureJob(video, given, earlier, options), camera.name if camera else "")


def start_adding_person(armature: bpy.types.Object, person: int, gallery: Path | str = "") -> Capture:
    """Capture another of the people in an armature's footage, through the same camera."""
    from ..scene.records import stored_take

    take = stored_take(armature)
    options = asdict(replace(take.settings, height=None)) | {
        "person": str(person),
        "engine": "landmarks",
        "fps": take.clip.fps,
    }
    options |= {"frames": take.frames, "gallery": gallery and full_path(gallery)}
    return Capture(CaptureJob(take.clip.path, take.camera, None, options), beside=armature.name)
