"""Capturing: in the background when a button starts it, and to the end when a script does."""

from dataclasses import replace
from typing import TYPE_CHECKING, cast

import bpy
from bpy.props import FloatProperty, StringProperty
from bpy.types import Context, Event, Operator

from ...core.errors import FootfallError
from ..properties import PATH
from .common import ONCE, finished, load_api, object_argument, reporting

if TYPE_CHECKING:
    from ..capturing import Capture


class FOOTFALL_OT_capture(Operator):
    """Capture the person in the footage as a new keyed armature"""

    bl_idname, bl_label, bl_options = "footfall.capture", "Capture", {"UNDO"}
    running = cast("Capture | None", None)  # no annotation, as Blender reads those as properties

    filepath: StringProperty(name="Footage", subtype="FILE_PATH", options=ONCE | PATH)
    camera: StringProperty(name="Camera", description="A camera object's name; empty to estimate one", options=ONCE)
    height: FloatProperty(name="Height", description="In metres; 0 if unknown", options=ONCE)

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("A capture is running")
        return cls.running is None

    @reporting
    def execute(self, context: Context) -> set[str]:
        return finished(self, self._start(context).finish())

    def invoke(self, context: Context, event: Event) -> set[str]:
        return self._watch(context)

    def modal(self, context: Context, event: Event) -> set[str]:
        capture = FOOTFALL_OT_capture.running
        if capture is None or (event.type, event.value) == ("ESC", "PRESS"):
            self.cancel(context)
            self.report({"INFO"}, "Capture cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        _redraw(context)
        # Objects cannot be added in the middle of a drag or a stroke.
        if capture.job.worker.running or _is_transforming(context):
            return {"PASS_THROUGH"}
        try:
            return self._show(context)
        finally:
            self.cancel(context)

    def cancel(self, context: Context) -> None:
        stop_capture()
        context.window_manager.event_timer_remove(self._timer)
        _redraw(context)

    def _start(self, context: Context) -> "Capture":
        panel, given = context.scene.footfall, self.properties.is_property_set
        filepath, settings = self.filepath if given("filepath") else panel.filepath, panel.settings()
        if not filepath:
            raise FootfallError("Choose the footage first")
        settings = replace(settings, height=self.height or None) if given("height") else settings
        camera = object_argument(self, "camera", panel.camera)
        options = {"frames": panel.frames(), "performer": panel.performer, **panel.looking()}
        return load_api().start_capture(filepath, camera, settings, **options)

    @reporting
    def _watch(self, context: Context) -> set[str]:
        FOOTFALL_OT_capture.running = self._start(context)
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    @reporting
    def _show(self, context: Context) -> set[str]:
        assert self.running
        result = self.running.finish()
        if context.space_data and context.space_data.type == "VIEW_3D":
            context.space_data.region_3d.view_perspective = "CAMERA"
            with context.temp_override(region=next(r for r in context.area.regions if r.type == "WINDOW")):
                bpy.ops.view3d.view_center_camera()
        return finished(self, result)


def stop_capture() -> None:
    if capture := FOOTFALL_OT_capture.running:
        FOOTFALL_OT_capture.running = None
        capture.job.cancel()


def _redraw(context: Context) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()


def _is_transforming(context: Context) -> bool:
    busy = ("TRANSFORM_OT", "SCULPT_OT", "PAINT_OT", "MESH_OT")
    return any(
        op.bl_idname.startswith(busy) for window in context.window_manager.windows for op in window.modal_operators
    )


class FOOTFALL_OT_cancel(Operator):
    """End the running capture and leave the scene as it was"""

    bl_idname, bl_label = "footfall.cancel", "Cancel"

    def execute(self, context: Context) -> set[str]:
        stop_capture()
        return {"FINISHED"}
