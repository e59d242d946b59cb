"""A capture under way in a scene. The scene is not touched until it is finished."""

from pathlib import Path

import bpy

from ..core.footage import open_clip
from ..core.job import CaptureJob
from ..core.settings import Settings
from .cameras import read_camera_object
from .staging import Result, stage_take, stored_take
from .timing import plan_timing


class Capture:
    """It keeps names and no references to Blender's data, which an undo would invalidate while it runs."""

    def __init__(
        self,
        video: Path,
        camera: bpy.types.Object | None,
        settings: Settings,
        frames: tuple[int, int] | None,
        performer: bpy.types.Object | None,
        looking: dict[str, str],
    ) -> None:
        scene, clip, given = bpy.context.scene, open_clip(video), None
        self._camera_name = camera.name if camera else ""
        if camera:
            timing = plan_timing(scene, clip.fps * settings.slow_motion, camera)
            given = read_camera_object(scene, camera, (clip.width, clip.height), clip.frame_count, timing)
        self.job = CaptureJob(
            clip.path, given, settings, clip.frame_range(frames), performer and stored_take(performer), looking
        )

    def finish(self) -> Result:
        """Wait for the worker, and add its take to the current scene."""
        take, scene = self.job.result(), bpy.context.scene
        camera = scene.objects.get(self._camera_name)  # if it has gone meanwhile, the take brings a copy
        return stage_take(scene, take, plan_timing(scene, take.motion.fps, camera), camera)
