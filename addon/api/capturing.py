"""A capture under way. The scene is not touched until it is finished, and the worker starts before heavy imports."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy

from ...core.base.declarations import declarations
from ...core.base.errors import FootfallError
from ...core.jobs.job import CaptureJob
from ...core.settings import CaptureOptions, Settings
from ..blender.paths import full_path
from ..blender.steps import Blocking, in_thread, job_result, run, started_job
from ..blender.timing import plan_timing, scene_fps
from ..scene.saving import watch_files
from .other_views import OtherView

if TYPE_CHECKING:
    from ...core.model import view
    from ...core.model.camera import Camera
    from .staging import Result


class Capture:
    """It keeps names and no references to Blender's data, which an undo would invalidate while it runs."""

    def __init__(self, job: CaptureJob, options: CaptureOptions, camera: str = "", beside: str = "") -> None:
        """`camera` is the object that filmed the footage. `beside` is an earlier capture of the same footage."""
        self.job = job
        self._options = options
        self._camera = camera
        self._beside = beside

    def finish(self) -> "Result":
        """Wait for the worker, and add its takes to the current scene."""
        return run(self.finishing())

    async def finishing(self) -> "Result":
        """`finish`, in steps."""
        from ..scene.records import Record, recorded_camera
        from .staging import stage_takes

        takes = await job_result(self.job, self.job.result)
        scene = bpy.context.scene
        beside = scene.objects.get(self._beside)
        if beside:
            camera = recorded_camera(scene, beside)
            timing = Record(beside).timing
        else:
            camera = scene.objects.get(self._camera)  # if it has gone meanwhile, the take brings a copy
            timing = plan_timing(scene, takes[0].motion.fps, camera, takes[0].clip.path)
        result = await stage_takes(scene, takes, timing, camera, beside)
        for staged in (result, *result.others):
            Record(staged.armature).quality = self._options.quality
        watch_files()  # also for a script that has not registered the add-on
        return result


def capture(
    filepath: Path | str,
    camera: bpy.types.Object | None = None,
    settings: Settings | None = None,
    *,
    views: Sequence[Path | str | OtherView] = (),
    calibration: Path | str = "",
    person: int | str = 1,
    performer: bpy.types.Object | None = None,
    **choices: Any,
) -> "Result":
    """Capture people in footage.

    `views` are more videos of the same performance. `calibration` is a TOML file of the cameras of them all.
    `person` is a number, or "all". `performer` is an earlier capture's armature, whose skeleton is used again.
    `choices` are the fields of `CaptureOptions`, such as `frames`, `engine`, `quality` and `rotate`.
    """
    return start_capture(
        filepath, camera, settings, views=views, calibration=calibration, person=person, performer=performer, **choices
    ).finish()


@Blocking
async def start_capture(
    filepath: Path | str,
    camera: bpy.types.Object | None = None,
    settings: Settings | None = None,
    *,
    views: Sequence[Path | str | OtherView] = (),
    calibration: Path | str = "",
    person: int | str = 1,
    performer: bpy.types.Object | None = None,
    **choices: Any,
) -> Capture:
    """`capture` without waiting. End it with its `finish()` or `job.cancel()`."""
    video = full_path(filepath)
    settings = settings or Settings()
    options = _options({"fps": scene_fps(bpy.context.scene)} | choices)
    if camera and calibration:
        raise FootfallError(f"{camera.name}: the calibration has the footage's camera too; choose one of the two")
    if isinstance(views, Path | str | OtherView):
        views = [views]
    other_views = [await _for_the_job(one, settings, options) for one in views]
    given_camera = await _read_camera(camera, video, settings, options) if camera else None
    earlier_take = None
    if performer:
        from ..scene.records import stored_take

        earlier_take = await stored_take.steps(performer)
    job_options = _job_options(person, settings, options)
    if calibration:
        job_options["camera"] = full_path(calibration)
    is_kept = given_camera and given_camera.levelled  # otherwise the take's own is stood on the floor
    camera_name = camera.name if camera and is_kept else ""
    job = await started_job(partial(CaptureJob, video, given_camera, earlier_take, job_options, other_views))
    return Capture(job, options, camera=camera_name)


@Blocking
async def start_adding_person(armature: bpy.types.Object, person: int, gallery: Path | str = "") -> Capture:
    """Capture another of the people in an armature's footage. It is looked at as before, through the same cameras."""
    from ...core.model import view
    from ...core.model.turned_cameras import unturned_camera
    from ..scene.records import Record

    record = Record(armature)
    take = await record.read_take()
    options = _options(
        {
            "engine": "landmarks",
            "quality": record.quality,
            "rotate": take.clip.rotate,
            "fps": take.clip.fps,
            "frames": take.frames,
            "gallery": gallery,
        }
    )
    settings = replace(take.settings, height=None)
    cameras = take.cameras_for_others
    camera = unturned_camera(cameras[0], take.clip)
    other_views = [
        view.OtherView(one.clip.path, unturned_camera(its_camera, one.clip), one.time_offset, one.clip.rotate)
        for one, its_camera in zip(take.observations.views[1:], cameras[1:])
    ]
    job_options = _job_options(person, settings, options)
    job = await started_job(partial(CaptureJob, take.clip.path, camera, None, job_options, other_views))
    return Capture(job, options, beside=armature.name)


def _options(choices: dict[str, Any]) -> CaptureOptions:
    """Checked, and with full paths. An empty text is no choice."""
    values = {name: value for name, value in choices.items() if value is not None and str(value)}
    for name, declaration in declarations(CaptureOptions).items():
        if name in values and declaration.metavar in ("FILE", "FOLDER"):
            values[name] = full_path(values[name])
        elif name in values and declaration.kind is tuple:
            values[name] = tuple(values[name])
    return CaptureOptions(**values)


def _job_options(person: int | str, settings: Settings, options: CaptureOptions) -> dict[str, object]:
    return {"person": str(person), **asdict(settings), **asdict(options)}


async def _for_the_job(other: Path | str | OtherView, settings: Settings, options: CaptureOptions) -> "view.OtherView":
    from ...core.model import view

    if not isinstance(other, OtherView):
        other = OtherView(other)
    video = full_path(other.video)
    own_options = replace(options, rotate=other.rotate)
    camera = await _read_camera(other.camera, video, settings, own_options) if other.camera else None
    return view.OtherView(video, camera, other.time_offset, other.rotate)


async def _read_camera(camera: bpy.types.Object, video: Path, settings: Settings, options: CaptureOptions) -> "Camera":
    """The scene's camera, on each frame of this footage. It matches the background, which `rotate` turns."""
    from ...core.footage import open_clip
    from ...core.model.turned_cameras import unturned_camera
    from ..blender.cameras import read_camera_object

    scene = bpy.context.scene
    as_filmed = await in_thread("Opening the footage", open_clip, video, options.fps)
    clip = as_filmed.rotated(options.rotate or 0)
    timing = plan_timing(scene, clip.fps * settings.slow_motion, camera, video)
    turned = await read_camera_object(scene, camera, (clip.width, clip.height), clip.frame_count, timing)
    return unturned_camera(turned, clip)
