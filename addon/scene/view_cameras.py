"""A camera for each view after a take's first, with its own footage behind it."""

import bpy

from ...core.model.take import Take
from ..blender.cameras import frame_aspect, new_camera_object, write_camera_object
from ..blender.movie_tracking import shown_background
from ..blender.steps import pause
from ..blender.timing import Timing
from .footage_background import remove_unused, show_footage, view_timing
from .record_summary import ListedView
from .records import Record, ViewObjects


def new_view_cameras(take: Take, collection: bpy.types.Collection) -> list[ViewObjects]:
    """They are placed by `stage_other_views`."""
    names = (f"{view.clip.path.stem} camera" for view in take.observations.views[1:])
    return [ViewObjects(new_camera_object(name, collection), footage=None) for name in names]


async def stage_other_views(scene: bpy.types.Scene, record: Record, take: Take, timing: Timing) -> list[str]:
    """Of those whose cameras are still in the scene. Gives what the user should know."""
    remarks = []
    earlier = record.other_views
    staged = []
    for view, objects in enumerate(earlier, 1):
        await pause("Opening the footage")
        camera = objects.camera
        if camera and scene in camera.users_scene:
            write_camera_object(camera, take.cameras[view], view_timing(take, view, timing), frame_aspect(scene))
            remarks += show_footage(scene, camera, take, timing, view)
            shown = shown_background(camera, take.observations.views[view].clip.path)
            objects = ViewObjects(camera, shown or objects.footage)
        staged.append(objects)
    record.other_views = staged
    remove_unused(*(objects.footage for objects in earlier))
    return remarks


def list_views(record: Record, take: Take) -> None:
    """For the panel."""
    listed = []
    for index, (view, report) in enumerate(zip(take.observations.views, take.view_reports)):
        timing = view_timing(take, index, record.timing)
        listed.append(
            ListedView(
                name=view.clip.path.name,
                offset=view.time_offset,
                first=timing.start,
                last=timing.last_frame(view.clip.frame_count),
                pixel_error=report.pixel_error,
                angle=report.angle,
                shows_depth=report.shows_depth,
            )
        )
    record.write_views(listed)
