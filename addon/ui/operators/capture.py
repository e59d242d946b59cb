"""Capturing."""

from dataclasses import replace

from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Operator

from ....core.base.errors import FootfallError
from ... import api
from ..properties import ONCE, PATH
from ..properties.capture import OPTIONS, SETTINGS, FootfallProperties, panel_values
from ..properties.declared import given_arguments, with_properties
from .areas import look_through_the_camera
from .bases import Status
from .common import argument, finished, needed_capture, object_argument
from .modal import WithAWorker


@with_properties(SETTINGS | OPTIONS)
class FOOTFALL_OT_capture(WithAWorker, Operator):
    """Capture the person in the footage as a new keyed armature"""

    bl_idname = "footfall.capture"
    bl_label = "Capture"
    bl_options = {"UNDO"}

    filepath: StringProperty(
        name="Footage",
        description="A video, or an image sequence's first file",
        subtype="FILE_PATH",
        options=ONCE | PATH,
    )
    camera: StringProperty(name="Camera", description="A camera object's name; empty to estimate one", options=ONCE)
    views: StringProperty(name="Views", description="More videos of the same performance, one a line", options=ONCE)
    calibration: StringProperty(
        name="Calibration", description="A TOML file of all views' cameras", subtype="FILE_PATH", options=ONCE | PATH
    )
    person: StringProperty(name="Person", description="A number, where 1 is the main performer, or all", options=ONCE)

    async def work(self, context: Context) -> Status:
        panel = panel_values(context)
        filepath = argument(self, "filepath", panel.filepath)
        if not filepath:
            raise FootfallError("Choose the footage first")
        capture = await api.start_capture.steps(
            filepath,
            camera=object_argument(self, "camera", panel.camera),
            settings=replace(panel.settings(), **given_arguments(self, SETTINGS)),
            views=self._views(panel, filepath),
            calibration=argument(self, "calibration", panel.calibration),
            person=argument(self, "person", panel.person),
            performer=panel.performer,
            **panel.choices() | given_arguments(self, OPTIONS),
        )
        result = await capture.finishing()
        look_through_the_camera(context)
        return finished(self, result)

    def _views(self, panel: FootfallProperties, filepath: str) -> list["api.OtherView"]:
        """The panel's are for the panel's footage alone."""
        if self.properties.is_property_set("views") or filepath != panel.filepath:
            return [api.OtherView(line.strip()) for line in self.views.splitlines() if line.strip()]
        return [view.other_view() for view in panel.views if view.filepath]


class FOOTFALL_OT_add_person(WithAWorker, Operator):
    """Capture this person too, through the same camera"""

    bl_idname = "footfall.add_person"
    bl_label = "Capture"
    bl_options = {"UNDO"}

    person: IntProperty(name="Person", description="Their number in the list", min=1, default=2)

    async def work(self, context: Context) -> Status:
        gallery = panel_values(context).gait.naming_gallery()
        capture = await api.start_adding_person.steps(needed_capture(context), self.person, gallery)
        result = await capture.finishing()
        return finished(self, result)
