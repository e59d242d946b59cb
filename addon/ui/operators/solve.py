"""Solving a capture again."""

from dataclasses import asdict, replace

from bpy.props import StringProperty
from bpy.types import Context, Event, Operator

from ..panels.layout import draw_motion, draw_optional
from ..properties.capture import SettingsProperties
from .common import ONCE, captured_armature, finished, load_api, object_argument, poll_captured, reporting


class FOOTFALL_OT_solve(Operator, SettingsProperties):
    """Solve the selected capture again with other settings, without its footage. Its old action is kept"""

    bl_idname, bl_label, bl_options = "footfall.solve", "Solve Again", {"UNDO"}
    poll = classmethod(poll_captured)

    performer: StringProperty(name="Skeleton", description="Another capture, whose skeleton to use", options=ONCE)

    def invoke(self, context: Context, event: Event) -> set[str]:
        return self._ask(context)

    def draw(self, context: Context) -> None:
        draw_optional(self.layout, self, "use_height", "height")
        draw_motion(self.layout, self)
        self.layout.prop_search(self, "performer", context.scene, "objects")

    @reporting
    def execute(self, context: Context) -> set[str]:
        """A setting that is not given stays as the take has it."""
        api, armature, given = load_api(), captured_armature(context), self.properties.is_property_set
        old = api.stored_take(armature).settings
        settings = replace(old, **{name: getattr(self, name) for name in asdict(old) if given(name)})
        if given("use_height") and not self.use_height:
            settings = replace(settings, height=None)
        return finished(self, api.solve_again(armature, settings, object_argument(self, "performer", None)))

    @reporting
    def _ask(self, context: Context) -> set[str]:
        settings = load_api().stored_take(captured_armature(context)).settings
        self.use_height = settings.height is not None
        for name, value in asdict(settings).items():
            if value is not None:
                setattr(self, name, value)
        return context.window_manager.invoke_props_dialog(self)
