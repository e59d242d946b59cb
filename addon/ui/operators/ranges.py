"""The base of the operators that correct a range of the scene's frames."""

from bpy.props import IntProperty
from bpy.types import Context, Event, UILayout

from ....core.base.errors import FootfallError
from ... import api
from ..properties import ONCE
from .bases import Status
from .common import argument, needed_capture, poll_captured
from .modal import InSteps


class OverFrames(InSteps):
    bl_options = {"UNDO"}
    poll = classmethod(poll_captured)

    first: IntProperty(name="First Frame", description="Of the scene; by default the current one", options=ONCE)
    last: IntProperty(name="Last Frame", description="Of the scene; by default the first", options=ONCE)

    def invoke(self, context: Context, event: Event) -> Status:
        scene = context.scene
        self.first = scene.frame_preview_start if scene.use_preview_range else scene.frame_current
        self.last = scene.frame_preview_end if scene.use_preview_range else scene.frame_current
        self.prepare(context)
        return context.window_manager.invoke_props_dialog(self)

    def prepare(self, context: Context) -> None:
        """Set what else the dialog starts with."""

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        column = self.layout.column(align=True)
        column.prop(self, "first")
        column.prop(self, "last")
        self.draw_choices(context, self.layout)

    def draw_choices(self, context: Context, layout: UILayout) -> None:
        """The rest of the dialog."""

    def footage_frames(self, context: Context) -> tuple[int, int]:
        armature = needed_capture(context)
        first = argument(self, "first", context.scene.frame_current)
        last = argument(self, "last", first)
        if last < first:
            raise FootfallError(f"the last frame, {last}, is before the first, {first}")
        return api.footage_frame(armature, first), api.footage_frame(armature, last)
