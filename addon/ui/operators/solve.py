"""Solving a capture again."""

from dataclasses import replace

from bpy.props import StringProperty
from bpy.types import Context, Event, Object, Operator

from ....core.settings import Settings
from ... import api
from ...scene.record_summary import listed_settings
from ..properties import ONCE
from ..properties.capture import FACE_DETAILS, SETTINGS
from ..properties.declared import draw_values, given_arguments, with_properties, write_values
from .bases import Status
from .common import finished, needed_capture, object_argument, poll_captured, reporting
from .modal import InSteps


@with_properties(SETTINGS)
class FOOTFALL_OT_solve(InSteps, Operator):
    """Solve the selected capture again with other settings, without its footage. Its old action is kept"""

    bl_idname = "footfall.solve"
    bl_label = "Solve Again"
    bl_options = {"UNDO"}
    poll = classmethod(poll_captured)

    performer: StringProperty(name="Skeleton", description="Another capture, whose skeleton to use", options=ONCE)

    def invoke(self, context: Context, event: Event) -> Status:
        return self._ask(context)

    def draw(self, context: Context) -> None:
        draw_values(self.layout, self, {name: one for name, one in SETTINGS.items() if name not in FACE_DETAILS})
        if self.properties.face:
            draw_values(self.layout.box(), self, FACE_DETAILS)
        self.layout.prop_search(self, "performer", context.scene, "objects")

    async def work(self, context: Context) -> Status:
        """A setting that is not given stays as the take has it."""
        armature = needed_capture(context)
        settings = replace(_settings_of(armature), **given_arguments(self, SETTINGS))
        return finished(self, await api.solve_again.steps(armature, settings, object_argument(self, "performer", None)))

    @reporting
    def _ask(self, context: Context) -> Status:
        write_values(self, SETTINGS, _settings_of(needed_capture(context)))
        return context.window_manager.invoke_props_dialog(self)


def _settings_of(armature: Object) -> Settings:
    return listed_settings(armature) or api.stored_take(armature).settings
