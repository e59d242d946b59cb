"""Operators. Each only calls `api`, which is heavy to import, and reports."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

import bpy
from bpy.props import FloatProperty, StringProperty
from bpy.types import Context, Event, Operator
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..core.errors import FootfallError
from .properties import PATH, RECORD

if TYPE_CHECKING:
    from .capturing import Capture
    from .staging import Result

_ONCE = {"SKIP_SAVE"}  # an argument that is left out takes the panel's value, not the last call's


def _api() -> ModuleType:
    from . import api

    return api


def _reporting(method: Callable[..., set[str]]) -> Callable[[Operator, Context], set[str]]:
    @wraps(method)
    def execute(self: Operator, context: Context) -> set[str]:
        try:
            return method(self, context)
        except FootfallError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}

    return execute


def _finished(operator: Operator, result: "Result") -> set[str]:
    summary = "; ".join([f"{result.armature.name}: {result.take.clip.frame_count} frames", *result.remarks])
    operator.report({"WARNING" if result.remarks else "INFO"}, summary)
    return {"FINISHED"}


def _object(operator: Operator, argument: str, default: bpy.types.Object | None) -> bpy.types.Object | None:
    if not operator.properties.is_property_set(argument):
        return default
    name = getattr(operator, argument)
    if name and name not in bpy.data.objects:
        raise FootfallError(f"{name}: there is no object of that name")
    return bpy.data.objects.get(name)


def captured_armature(context: Context) -> bpy.types.Object | None:
    """The active one, or the one whose body is active."""
    active = context.view_layer.objects.active
    return next((ob for ob in (active, active and active.parent) if ob and RECORD in ob), None)


def _poll_captured(cls: Any, context: Context) -> bool:
    cls.poll_message_set("Select an armature that Footfall captured")
    return captured_armature(context) is not None


class FOOTFALL_OT_capture(Operator):
    """Capture the person in the footage as a new keyed armature"""

    bl_idname, bl_label, bl_options = "footfall.capture", "Capture", {"UNDO"}
    running = cast("Capture | None", None)  # no annotation, as Blender reads those as properties

    filepath: StringProperty(name="Footage", subtype="FILE_PATH", options=_ONCE | PATH)
    camera: StringProperty(name="Camera", description="A camera object's name; empty to estimate one", options=_ONCE)
    height: FloatProperty(name="Height", description="In metres; 0 if unknown", options=_ONCE)

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("A capture is running")
        return cls.running is None

    @_reporting
    def execute(self, context: Context) -> set[str]:
        return _finished(self, self._start(context).finish())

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
        camera = _object(self, "camera", panel.camera)
        return _api().start_capture(filepath, camera, settings, frames=panel.frames(), performer=panel.performer)

    @_reporting
    def _watch(self, context: Context) -> set[str]:
        FOOTFALL_OT_capture.running = self._start(context)
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    @_reporting
    def _show(self, context: Context) -> set[str]:
        assert self.running
        result = self.running.finish()
        if context.space_data and context.space_data.type == "VIEW_3D":
            context.space_data.region_3d.view_perspective = "CAMERA"
        return _finished(self, result)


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


class FOOTFALL_OT_solve(Operator):
    """Solve the selected capture again with the panel's height and motion settings. Its old action is kept"""

    bl_idname, bl_label, bl_options = "footfall.solve", "Re-solve", {"UNDO"}
    poll = classmethod(_poll_captured)

    @_reporting
    def execute(self, context: Context) -> set[str]:
        panel = context.scene.footfall
        return _finished(self, _api().solve_again(captured_armature(context), panel.settings(), panel.performer))


class FOOTFALL_OT_import_take(Operator, ImportHelper):
    """Add a .take file to the scene, with its camera and footage"""

    bl_idname, bl_label, bl_options = "footfall.import_take", "Import Take", {"UNDO"}
    filter_glob: StringProperty(default="*.take", options={"HIDDEN"})

    @_reporting
    def execute(self, context: Context) -> set[str]:
        return _finished(self, _api().import_take(self.filepath))


class FOOTFALL_OT_export_take(Operator, ExportHelper):
    """Write the selected capture as a .take file, as it was solved"""

    bl_idname, bl_label, filename_ext = "footfall.export_take", "Export Take", ".take"
    filter_glob: StringProperty(default="*.take", options={"HIDDEN"})
    poll = classmethod(_poll_captured)

    @_reporting
    def execute(self, context: Context) -> set[str]:
        _api().export_take(captured_armature(context), self.filepath)
        return {"FINISHED"}


class FOOTFALL_OT_import_camera(Operator, ImportHelper):
    """Add a camera from a JSON file, and choose it for the next capture"""

    bl_idname, bl_label, bl_options = "footfall.import_camera", "Import Camera", {"UNDO"}
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    @_reporting
    def execute(self, context: Context) -> set[str]:
        panel = context.scene.footfall
        panel.camera = _api().import_camera(self.filepath, panel.filepath)
        return {"FINISHED"}


class FOOTFALL_OT_export_camera(Operator, ExportHelper):
    """Write the chosen camera, or else the scene's active one, as a JSON file"""

    bl_idname, bl_label, filename_ext = "footfall.export_camera", "Export Camera", ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})
    camera: StringProperty(name="Camera", options=_ONCE | {"HIDDEN"})

    @_reporting
    def execute(self, context: Context) -> set[str]:
        panel = context.scene.footfall
        if not (camera := _object(self, "camera", panel.camera or context.scene.camera)):
            raise FootfallError("Choose a camera first")
        _api().export_camera(camera, self.filepath, panel.filepath)
        return {"FINISHED"}
