"""Capturing."""

from dataclasses import replace
from typing import TYPE_CHECKING

import bpy
from bpy.props import FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Operator

from ....core.base.errors import FootfallError
from ..properties import PATH
from .common import ONCE, argument, finished, needed_capture, object_argument
from .modal import InTheBackground

if TYPE_CHECKING:
    from ...api.capturing import Capture
    from ...api.staging import Result


class FOOTFALL_OT_capture(InTheBackground, Operator):
    """Capture the person in the footage as a new keyed armature"""

    bl_idname, bl_label, bl_options = "footfall.capture", "Capture", {"UNDO"}

    filepath: StringProperty(
        name="Footage",
        description="A video, or an image sequence's first file",
        subtype="FILE_PATH",
        options=ONCE | PATH,
    )
    camera: StringProperty(name="Camera", description="A camera object's name; empty to estimate one", options=ONCE)
    height: FloatProperty(name="Height", description="In metres; 0 if unknown", options=ONCE)
    person: StringProperty(name="Person", description="A number, where 1 is the main performer, or all", options=ONCE)

    def start(self, context: Context) -> "Capture":
        from ...api.capturing import start_capture  # not through `api`, whose imports would delay the worker

        panel = context.scene.footfall
        if not (filepath := argument(self, "filepath", panel.filepath)):
            raise FootfallError("Choose the footage first")
        settings = replace(panel.settings(), height=argument(self, "height", panel.settings().height) or None)
        options = {
            "frames": panel.frames(),
            "performer": panel.performer,
            "gallery": panel.gait.naming_gallery(),
            **panel.looking(),
        }
        camera = object_argument(self, "camera", panel.camera)
        return start_capture(filepath, camera, settings, person=argument(self, "person", panel.person), **options)

    def show(self, context: Context, result: "Result") -> set[str]:
        if context.space_data and context.space_data.type == "VIEW_3D":
            context.space_data.region_3d.view_perspective = "CAMERA"
            with context.temp_override(region=next(r for r in context.area.regions if r.type == "WINDOW")):
                bpy.ops.view3d.view_center_camera()
        return finished(self, result)


class FOOTFALL_OT_add_person(InTheBackground, Operator):
    """Capture this person too, through the same camera"""

    bl_idname, bl_label, bl_options = "footfall.add_person", "Capture", {"UNDO"}

    person: IntProperty(name="Person", description="Their number in the list", min=1, default=2)

    def start(self, context: Context) -> "Capture":
        from ...api.capturing import start_adding_person

        return start_adding_person(needed_capture(context), self.person, context.scene.footfall.gait.naming_gallery())

    def show(self, context: Context, result: "Result") -> set[str]:
        return finished(self, result)
